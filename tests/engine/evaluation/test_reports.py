import csv
import subprocess

import pytest

from fuzzyweb.engine.evaluation.reports import formats as reports
from fuzzyweb.engine.evaluation.reports.sheets import datasets_by_methods
from tests.engine.evaluation.made_up import FAILED, compared
from tests.processes import program

SCORES = {"a_b": [1 / 3, 0.4, 0.5], "c": [2, 3, 4], "lost": [FAILED] * 3}


def test_csv_is_unrounded_and_safe_in_a_spreadsheet():
    text = reports.as_csv(compared(SCORES, name="=1+1")).decode("utf-8-sig")
    best, _, lost = csv.DictReader(text.splitlines())
    assert best["dataset"] == "'=1+1"
    assert float(best["mean"]) == pytest.approx((1 / 3 + 0.9) / 3, rel=1e-15)
    assert (lost["mean"], lost["failed"]) == ("", "3")


def test_markdown_keeps_names_as_text():
    text = reports.as_markdown(compared(SCORES, name="x|<b>\n# y"))
    assert r"x\|\<b\> \# y: RMSE" in text
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert len(rows) == 5
    assert len({row.count("|") for row in rows}) == 1
    assert "0.4111 ± 0.0839" in rows[2]


def test_latex_keeps_names_as_text():
    text = reports.as_latex(compared(SCORES, SCORES, name="5% & \\input{x}\n$"))
    assert r"5\% \& \textbackslash{}input\{x\} \$" in text
    assert r"a\_b" in text
    assert text.count(r"\begin{tabular}") == 4
    assert text.isascii()


ACROSS = [{"a": [0.9], "b": [0.8], "c": [0.7]}] * 5 + [{"a": [0.6], "b": [0.6], "c": [0.7]}]


def test_the_table_for_a_paper_has_the_best_in_bold_with_ranks_and_wins():
    text = reports.as_markdown(compared(*ACROSS, metric="accuracy", control="b"))
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]
    assert ["data", "**90.0%**", "80.0%", "70.0%"] in rows
    assert ["data", "60.0%", "60.0%", "**70.0%**"] in rows
    assert ["Mean rank", "1.25", "2.08", "2.67"] in rows
    assert ["Wins/ties/losses", "5/1/0", "–", "1/0/5"] in rows
    assert "Holm p" in text


def test_the_table_for_a_paper_drops_the_folds_from_names_that_stay_distinct():
    comparison = compared(*ACROSS[:2], metric="accuracy")
    for other, shown in (("wine-10-fold", "iris"), ("iris-5-fold", "iris-10-fold")):
        comparison.tables[0].name, comparison.tables[1].name = "iris-10-fold", other
        assert datasets_by_methods(comparison).rows[0][0] == shown


def test_the_latex_compiles_and_fits_the_page(tmp_path):
    wide = [{f"method_{m} (x={m})": [m + d / 7] for m in range(1, 13)} for d in range(12)]
    tables = [
        reports.as_latex(compared(*wide, control="method_2 (x=2)", name="[5%] & señor_\\x^2")),
        reports.as_latex(compared(SCORES, metric="r2", name="*")),
        reports.as_latex(compared(SCORES, SCORES, name="β ≥ 2 µg CO₂ «Łódź» ę é́ 水 ж 🙂")),
    ]
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text("\n".join([preamble, *tables, r"\end{document}"]), "utf-8")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull \\hbox" not in done.stdout
