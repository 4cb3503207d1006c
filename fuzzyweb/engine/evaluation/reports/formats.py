"""A comparison as text to take away: for a terminal, a spreadsheet, a wiki or a paper."""

import re
from collections.abc import Callable

from fuzzyweb.engine.evaluation.reports import latex
from fuzzyweb.engine.evaluation.reports.sheets import Best, Sheet, sheets
from fuzzyweb.engine.evaluation.statistics.comparison import Comparison
from fuzzyweb.engine.tables.spreadsheet import spreadsheet_csv

# Shrinks a table that is wider than the text, and leaves a narrower one alone.
FIT_TO_WIDTH = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def as_csv(comparison: Comparison) -> bytes:
    """One row for each dataset and method, with nothing rounded."""
    rows = comparison.as_json()["table"]
    names = [name for name, value in rows[0].items() if not isinstance(value, list | dict)]
    return spreadsheet_csv([names, *([row[name] for name in names] for row in rows)])


def as_text(comparison: Comparison) -> str:
    blocks = ["\n".join(map(_one_line, comparison.verdict.paragraphs))]
    for sheet in sheets(comparison):
        lines = ("  ".join(row) for row in _aligned(sheet, _one_line))
        blocks += [_one_line(sheet.caption), "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"


def as_markdown(comparison: Comparison) -> str:
    blocks = [_markdown(str(comparison.verdict))]
    for sheet in sheets(comparison):
        header, *rows = _aligned(sheet, _markdown, bold="**%s**")
        rule = ["-" * len(header[0]), *("-" * max(len(name) - 1, 1) + ":" for name in header[1:])]
        lines = (f"| {' | '.join(row)} |" for row in [header, rule, *rows])
        blocks += [_markdown(sheet.caption), "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"


def as_latex(comparison: Comparison) -> str:
    needs = r"% Needs \usepackage{booktabs,graphicx}."
    blocks = [f"{needs}\n% {_one_line(str(comparison.verdict))}"]
    for sheet in sheets(comparison):
        cells = _aligned(sheet, lambda text: latex.escape(_one_line(text)), bold=r"\textbf{%s}")
        header, *rows = (" & ".join(row) + r" \\" for row in cells)
        caption = latex.escape(_one_line(sheet.caption))
        if sheet.footer:
            rows.insert(len(sheet.rows), r"\midrule")
        lines = [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize\setlength{\belowcaptionskip}{6pt}",
            *latex.stand_ins(caption + "".join([header, *rows])),
            rf"\caption{{{caption}}}",
            FIT_TO_WIDTH,
            rf"\begin{{tabular}}{{l{'r' * (len(sheet.header) - 1)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


REPORTS: dict[str, Callable[[Comparison], str | bytes]] = {
    "text": as_text,
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": as_latex,
}


def _aligned(sheet: Sheet, escape: Callable[[str], str], bold: str = "%s") -> list[list[str]]:
    """The header, rows and footer, escaped and padded to the width of their columns."""
    rows = [
        [bold % escape(cell) if isinstance(cell, Best) else escape(cell) for cell in row]
        for row in [sheet.header, *sheet.rows, *sheet.footer]
    ]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [[name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in rows]


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~$!]", r"\\\g<0>", _one_line(text))
