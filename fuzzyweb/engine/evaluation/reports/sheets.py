"""A comparison as tables of rounded figures, which each format and the page lay out."""

import re
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from fuzzyweb.engine.evaluation.statistics.comparison import Comparison
from fuzzyweb.engine.evaluation.statistics.ranking import Ranking
from fuzzyweb.engine.evaluation.statistics.standings import Score, Standing, Standings
from fuzzyweb.engine.evaluation.statistics.wording import DASH, p_cell, p_text
from fuzzyweb.engine.metrics import Metric
from fuzzyweb.engine.model.words import counted, listed

SELECTED = "* Selected on these folds, as the best of several settings."


class Best(str):
    """The best score of its row, which is set in bold."""

    is_best = True  # for templates


class Sheet(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]
    footer: tuple[list[str], ...] = ()


def sheets(comparison: Comparison) -> Iterator[Sheet]:
    if len(comparison.tables) > 1 and comparison.ranking.places:
        yield datasets_by_methods(comparison)
        yield _ranks(comparison.ranking)
    for table in comparison.tables:
        yield methods_sheet(table, comparison)


def datasets_by_methods(comparison: Comparison) -> Sheet:
    """The table of a paper: each mean test score, with the methods in the order of their ranks."""
    ranking, places = comparison.ranking, comparison.ranking.places
    rows = []
    for name, table in zip(_short_names(comparison.tables), comparison.tables, strict=True):
        scores = {row.position: _mean(table, row) for row in table.compared}
        rows.append([name, *(scores.get(place.position, DASH) for place in places)])
    metrics = list(dict.fromkeys(table.metric for table in comparison.tables))
    reference = ranking.control or places[0]
    footer = []
    if len(metrics) == 1 and metrics[0].task == "classification":  # The others have units.
        footer.append(["Mean", *(metrics[0].format(fmean(place.scores)) for place in places)])
    records = (
        DASH if place is reference else "/".join(map(str, place.record_against(reference)))
        for place in places
    )
    footer += [
        ["Mean rank", *(f"{place.rank:.2f}" for place in places)],
        ["Wins/ties/losses", *records],
    ]
    caption = (
        f"Mean test {listed([metric.title for metric in metrics])} with"
        f" {comparison.definition.validation_in_words}. Wins, ties and losses are each method's"
        f" against {reference.contender.label}."
    )
    header = ["Dataset", *(place.contender.label for place in places)]
    return Sheet(caption, header, rows, tuple(footer))


def _short_names(tables: list[Standings]) -> list[str]:
    """KEEL's "iris-10-fold" is "iris" in a paper, unless that would make two names alike."""
    names = [re.sub(r"(?<=.)-\d+-fold$", "", table.name) for table in tables]
    return names if len(set(names)) == len(names) else [table.name for table in tables]


def _mean(table: Standings, row: Standing) -> str:
    text = table.metric.format(table.score_of(row.position).mean)
    return Best(text) if row.rank == table.rows[0].rank else text


def _ranks(ranking: Ranking) -> Sheet:
    rows = [
        {
            "Method": place.contender.label,
            "Mean rank": f"{place.rank:.2f}",
            "Best on": str(place.wins),
            "p": p_cell(place.p_value),
            "Holm p": p_cell(place.control_p),
            "Rules": _figure(place.rules, ",.1f"),
            "Conditions": _figure(place.conditions, ",.1f"),
        }
        for place in ranking.places
    ]
    sentences = [f"Ranks over {counted(len(ranking.samples), 'dataset')}."]
    if ranking.friedman_p is not None:
        sentences += [
            f"Friedman's test gives {p_text(ranking.friedman_p)}.",
            "p is by Nemenyi's test against the first.",
            f"The critical difference is {ranking.critical_difference:.2f}.",
        ]
    elif ranking.test:
        sentences.append("p is by Wilcoxon's signed-ranks test.")
    return _sheet([*sentences, *_control(ranking)], rows)


def methods_sheet(table: Standings, comparison: Comparison) -> Sheet:
    """Each method's figures on one dataset."""
    ranking = comparison.ranking
    tested = f"on “{comparison.test_file}”" if comparison.test_file else f"with {table.validation}"
    over = "seeds" if len(table.folds) == 1 else "folds"
    spread = f", as mean ± standard deviation over the {over}" if len(table.trials) > 1 else ""
    if table.is_pooled:
        spread = ", scored together, ± how much the folds differ"
    sentences = [f"{table.name}: {table.metric.title} {tested}{spread}."]
    if table.guess:
        sentences.append(f"Guessing gets {table.metric.format(table.guess.mean)}.")
    if any(row.selected for row in table.rows):
        sentences.append(SELECTED)
    control_p = {}
    if not ranking.is_across:
        control_p = {place.position: place.control_p for place in ranking.places}
        sentences += _control(ranking)
    return _sheet(sentences, [_cells(table, r, control_p.get(r.position)) for r in table.rows])


def _control(ranking: Ranking) -> list[str]:
    if not (ranking.control and ranking.test):
        return []
    return [f"Holm p is against the control, {ranking.control.contender.label}."]


def _cells(table: Standings, row: Standing, control_p: float | None) -> dict[str, str]:
    return {
        "Method": row.contender.label + (" *" if row.selected else ""),
        "Rank": _figure(row.rank, "g"),
        "Test": _score(table.metric, row.test),
        "p": p_cell(row.p_value),
        "Holm p": p_cell(control_p),
        "Unseen inputs": _score(table.metric, row.unseen),
        "Training": _score(table.metric, row.train),
        "Rules": _figure(row.rules, ",.1f"),
        "Conditions": _figure(row.conditions, ",.1f"),
        "Coverage": _figure(row.coverage, ".1%"),
        "Seconds": _figure(row.seconds, ",.3f"),
        "Failed": _figure(row.failed or None, ","),
        "Unfinished": _figure(row.unfinished or None, ","),
    }


def _sheet(sentences: list[str], rows: list[dict[str, str]]) -> Sheet:
    """Without the columns that hold only dashes."""
    header = [name for name in rows[0] if any(row[name] != DASH for row in rows)]
    return Sheet(" ".join(sentences), header, [[row[name] for name in header] for row in rows])


def _score(metric: Metric, score: Score | None) -> str:
    return " ± ".join(metric.rounded(score.mean, score.spread)) if score else DASH


def _figure(value: float | None, layout: str) -> str:
    return DASH if value is None else format(value, layout)
