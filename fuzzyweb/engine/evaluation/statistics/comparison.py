"""An experiment's results. Pages, the API and the command line all show this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.evaluation.experiments.runs import Record
from fuzzyweb.engine.evaluation.statistics.ranking import Place, Ranking, rank
from fuzzyweb.engine.evaluation.statistics.standings import Score, Standing, Standings, standings
from fuzzyweb.engine.evaluation.statistics.verdict import Verdict, verdict
from fuzzyweb.engine.metrics import metric_for, require_metric
from fuzzyweb.engine.tables.table import Task


@dataclass(frozen=True)
class Comparison:
    definition: Definition
    tables: list[Standings]  # one a dataset
    ranking: Ranking
    verdict: Verdict
    test_file: str = ""

    def as_json(self) -> dict[str, Any]:
        """The keys are listed in docs/results.md."""
        ranking = self.ranking
        return {
            "verdict": str(self.verdict),
            "p_value": ranking.p_value,
            "test": ranking.test,
            "best": _label(next(iter(ranking.leaders), None)),
            "tied": [place.contender.label for place in ranking.tied],
            "smallest": _label(ranking.offered),
            "friedman_p": ranking.friedman_p,
            "critical_difference": ranking.critical_difference,
            "control": _label(ranking.control),
            "validation": self.definition.validation_in_words,
            "reasons": self.definition.remarks,
            "test_file": self.test_file or None,
            "left_out": list(self.definition.left_out),
            "ranking": [_place(place) for place in ranking.places],
            "table": [_row(table, row) for table in self.tables for row in table.rows],
        }

    def to_frame(self) -> Any:
        """A pandas frame with a row for each dataset and method: the "table" of `as_json`."""
        import pandas as pd

        return pd.DataFrame(self.as_json()["table"])

    def __repr__(self) -> str:
        return "\n".join(self.verdict.paragraphs)


def compare(
    definition: Definition,
    datasets: Sequence[tuple[str, Task]],
    records: Iterable[Record],
    metric: str | None = None,
    *,
    control: str | None = None,
    test_file: str = "",
) -> Comparison:
    """Compare the runs that have ended.

    Args:
        definition: The experiment.
        datasets: The name and the task of each of its datasets.
        records: Its finished and failed runs.
        metric: The score to judge by, in place of the experiment's own.
        control: The label of a contender to test each of the others against.
        test_file: The name of the test file, if there is one.
    """
    require_metric(metric, *(task for _, task in datasets), has_exposure=True)
    own: list[list[Record]] = [[] for _ in datasets]
    for record in records:
        own[record.cell.dataset].append(record)
    tables = [
        standings(index, name, metric_for(task, metric, definition.metric), definition, own[index])
        for index, (name, task) in enumerate(datasets)
    ]
    ranking = rank(tables, definition.related, control_position(definition, control))
    words = verdict(definition, tables, ranking, test_file)
    return Comparison(definition, tables, ranking, words, test_file)


def control_position(definition: Definition, label: str | None) -> int | None:
    labels = [contender.label for contender in definition.contenders]
    if label and label not in labels:
        raise InputError(f"The control “{label}” is none of the methods: {'; '.join(labels)}.")
    return labels.index(label) if label else None


def _label(place: Place | None) -> str | None:
    return place.contender.label if place else None


def _place(place: Place) -> dict[str, Any]:
    names = ("rank", "wins", "rules", "conditions", "p_value", "control_p")
    return {"label": place.contender.label, **{name: getattr(place, name) for name in names}}


def _row(table: Standings, row: Standing) -> dict[str, Any]:
    plain = (
        "rules",
        "conditions",
        "coverage",
        "seconds",
        "p_value",
        "selected",
        "has_seen_test_rows",
    )
    return {
        "dataset": table.name,
        "label": row.contender.label,
        "method": row.contender.method,
        "metric": table.metric.name,
        "rank": row.rank,
        **_score("", row.test),
        **_score("train_", row.train),
        **_score("unseen_", row.unseen),
        **{name: getattr(row, name) for name in (*plain, "done", "failed", "unfinished")},
        "guess": table.guess.mean if table.guess else None,
        "beats_guessing": row.beats_guessing if row.test and table.guess else None,
        "version": row.contender.version,
        "settings": row.contender.settings,
        "pooled": table.is_pooled,
        "folds": [fold + 1 for fold in table.folds] if row.test else [],
        "scores": row.test.by_fold.tolist() if row.test else [],
    }


def _score(prefix: str, score: Score | None) -> dict[str, float | None]:
    mean, spread = (score.mean, score.spread) if score else (None, None)
    return {f"{prefix}mean": mean, f"{prefix}spread": spread}
