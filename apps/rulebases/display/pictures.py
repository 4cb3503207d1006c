"""A condition as a small picture: its outline over the histogram, with its rows in colour."""

import numpy as np
from django.utils.html import format_html

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.explaining.histograms import Histogram
from fuzzyweb.engine.model.explaining.pictures import bar_path, bars_path
from fuzzyweb.engine.model.rules import Leaf
from fuzzyweb.engine.model.terms.outline import Outline
from fuzzyweb.engine.model.variables.input import Input

WIDTH, HEIGHT = 128, 20  # of the bars together, in the picture's own units
BLANKS_AT, BLANKS_WIDTH = 137, 6
CURVE_STEPS = 60
MOST_LETTERS = 11

LAYOUT = (
    '<svg class="picture" viewBox="-1 -3 148 34" aria-hidden="true">'
    '<path class="axis" d="M0 20.5h128"/><path class="rows" d="{rows}"/>'
    '<path class="held" d="{held}"/><path class="outline" d="{outline}"/>'
    '<path class="marker" d="{marker}"/><text y="30">{first}</text>'
    '<text x="128" y="30" text-anchor="end">{last}</text>'
    '<text class="{blanks_class}" x="140" y="30" text-anchor="middle">{blanks}</text></svg>'
)


def picture(variable: Input, condition: Leaf, rows: Histogram, cell: float | None = None) -> str:
    """The words say all that it does, so it is hidden from screen readers.

    Blanks have a bar of their own at the right. `cell` is marked as the value of a case.
    """
    outline = condition.outline(variable)
    if outline is None and not rows.counts.any():
        return ""
    with np.errstate(all="ignore"):  # in the branches of a formula that are not taken
        degrees = condition.degree(variable, rows.cells)
    blank_degree = condition.degree_at(variable, np.nan)
    tallest = max(rows.heights().max(), rows.n_blank, 1)
    first, last = (_short(end) for end in rows.ends)
    return format_html(
        LAYOUT,
        rows=_bars(rows.heights() / tallest, rows.n_blank / tallest),
        held=_bars(rows.heights(degrees) / tallest, rows.n_blank * blank_degree / tallest),
        outline=outline_path(outline, rows.window, WIDTH, HEIGHT) if outline else "",
        marker="" if cell is None else _marker(variable, rows, cell),
        first=first,
        last=last,
        blanks_class="matching" if blank_degree else "",
        blanks="?" if rows.n_blank else "",
    )


def outline_path(outline: Outline, window: tuple[float, float], width: float, height: float) -> str:
    """The line of a membership across a window."""
    low, high = window
    if outline.is_straight:
        beside = np.add.outer(outline.knots, np.array([-1e-6, 0, 1e-6]) * (high - low))
        x = np.unique(np.append(beside, window).clip(low, high))  # "beside" for sheer sides
    else:
        x = np.linspace(low, high, max(CURVE_STEPS, int(width) // 4))
    points = zip(
        (x - low) / (high - low) * width, (1 - outline.membership(x)) * height, strict=True
    )
    return "M" + "L".join(dict.fromkeys(f"{across:.1f} {down:.1f}" for across, down in points))


def _bars(shares: Floats, blank_share: float) -> str:
    blanks = bar_path(BLANKS_AT, BLANKS_WIDTH, blank_share and max(blank_share, 0.1), HEIGHT)
    return bars_path(shares, WIDTH, HEIGHT) + blanks


def _marker(variable: Input, rows: Histogram, cell: float) -> str:
    low, high = rows.window
    if not variable.is_known(cell):
        across = BLANKS_AT + BLANKS_WIDTH / 2
    elif variable.scale:
        across = WIDTH * float(np.clip((cell - low) / (high - low), 0, 1))
    else:
        across = WIDTH * (rows.bars[int(cell)] + 0.5) / rows.n_bars
    return f"M{across:.1f} -3v{HEIGHT + 4}"


def _short(label: str) -> str:
    is_plain = len(label) <= MOST_LETTERS or label.endswith(" categories")
    return label if is_plain else label[: MOST_LETTERS - 1] + "…"
