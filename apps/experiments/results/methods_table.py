"""The table of methods on one dataset, in the reader's order."""

from collections.abc import Callable
from typing import Any, NamedTuple

from apps.experiments.results.choices import Choices
from apps.experiments.results.outcomes import ComparedRuns
from fuzzyweb.engine.evaluation.statistics.standings import Standing, Standings, is_real
from fuzzyweb.engine.evaluation.statistics.wording import p_cell, p_text

SCORES = ("test", "unseen", "train")
# Each column's heading, and what it sorts by.
COLUMNS: dict[str, tuple[str, Callable[[Standing], Any]]] = {
    "rank": ("Rank", lambda row: row.rank),
    "method": ("Method", lambda row: (row.contender.method, row.position)),
    "test": ("Test", lambda row: row.test and row.test.mean),
    "p": ("Against the best", lambda row: row.p_value),
    "unseen": ("Unseen inputs", lambda row: row.unseen and row.unseen.mean),
    "train": ("Training", lambda row: row.train and row.train.mean),
    "rules": ("Rules", lambda row: row.rules),
    "conditions": ("Conditions", lambda row: row.conditions),
    "coverage": ("Coverage", lambda row: row.coverage),
    "time": ("Time", lambda row: row.seconds),
    "runs": ("Runs", lambda row: row.done),
}


class Heading(NamedTuple):
    title: str
    query: str  # that sorts by it, or reverses the order
    order: str


class MethodLine(NamedTuple):
    standing: Standing
    scores: dict[str, list[str]]  # each as its mean and any spread
    against_the_best: str
    p: str
    control_p: str
    model: int | None  # the rule base that was fitted on all rows


def methods_table(found: ComparedRuns, dataset: int, choices: Choices) -> dict[str, Any]:
    table = found.comparison.tables[dataset]
    shown = [
        name
        for name, (_, key) in COLUMNS.items()
        if name in ("rank", "test") or any(key(row) is not None for row in table.rows)
    ]
    sort = choices.sort if choices.sort.removeprefix("-") in shown else "rank"
    key, rows = COLUMNS[sort.removeprefix("-")][1], table.rows
    known = sorted((row for row in rows if key(row) is not None), key=key, reverse=sort[0] == "-")
    ordered = known + [row for row in rows if key(row) is None]
    ranking, leaders = found.comparison.ranking, table.leaders
    control_p = {} if ranking.is_across else {p.position: p.control_p for p in ranking.places}
    lines = [
        MethodLine(
            row,
            _scores(row, table),
            _against_the_best(row, table, leaders),
            p_text(row.p_value) if row.p_value is not None and row.beats_guessing else "",
            p_cell(control_p.get(row.position)),
            found.model_to_use(dataset, row.position),
        )
        for row in ordered
    ]
    return {
        "columns": {name: _heading(name, table, sort, choices) for name in shown},
        "lines": lines,
        "has_control": any(p is not None for p in control_p.values()),
        "guess": table.metric.format(table.guess.mean) if table.guess else "",
    }


def _heading(name: str, table: Standings, sort: str, choices: Choices) -> Heading:
    title = COLUMNS[name][0] + (f" {table.metric.title}" if name == "test" else "")
    order = {name: "ascending", f"-{name}": "descending"}.get(sort, "")
    return Heading(title, choices.query(sort=f"-{name}" if sort == name else name), order)


def _against_the_best(row: Standing, table: Standings, leaders: list[Standing]) -> str:
    if not row.test:
        return "has seen the test rows" if row.has_seen_test_rows else ""
    if any(row is each for each in leaders):
        return "best" if len(leaders) == 1 else "tie"
    if not row.beats_guessing:
        is_ahead = table.is_ahead_of_guessing(row)
        return "no clear lead over guessing" if is_ahead else "no better than guessing"
    if row.p_value is None:
        return ""
    return "worse" if is_real(row.p_value) else "no clear difference"


def _scores(row: Standing, table: Standings) -> dict[str, list[str]]:
    scores = {name: getattr(row, name) for name in SCORES}
    return {n: table.metric.rounded(s.mean, s.spread) if s else [] for n, s in scores.items()}
