"""What an edit or a refit did to a model's scores."""

from functools import cached_property
from typing import NamedTuple

from apps.rulebases.analysis.decision_rows import decision_rows
from apps.rulebases.analysis.model_analysis import ModelAnalysis, score_title
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.metrics import METRICS
from fuzzyweb.engine.model.editing import set_positive
from fuzzyweb.engine.model.record.reference import Outcomes
from fuzzyweb.engine.model.words import number


class ScoreChange(NamedTuple):
    """A model's headline score beside its original's, on the same rows."""

    part: str
    n_rows: int
    before: str
    after: str
    verdict: str  # "better", "worse", or "" if they read the same

    @property
    def tone(self) -> str:
        return {"better": "text-good", "worse": "text-danger"}.get(self.verdict, "")


class ThresholdMove(NamedTuple):
    """What the model's rules find at its original's threshold, and at its own."""

    caption: str
    columns: list[tuple[str, Outcomes]]


class Comparison:
    """The model in `document` against its `original`, both on the rows of `stored`."""

    def __init__(self, stored: StoredModel, document: str, original: StoredModel) -> None:
        self.stored, self.document = stored, document
        self.before = ModelAnalysis.of(stored, original.document)
        self.after = ModelAnalysis.of(stored, document)
        old, new, metric = self.before.model, self.after.model, self.after.metric
        self.decides_otherwise = bool(new.positive_class) and old.decision != new.decision
        # A threshold trades one error for the other, which no score calls better or worse.
        is_unfair = self.decides_otherwise and not metric.judges_chances
        self.metric = METRICS["auc"] if is_unfair else metric
        self.title = score_title(self.metric)

    @cached_property
    def scores(self) -> list[ScoreChange]:
        metric, changes = self.metric, []
        for part, result in self.after.results.items():
            if not (earlier := self.before.results.get(part)):
                continue
            old, new = earlier.scores[metric.name], result.scores[metric.name]
            before, after = metric.format(old), metric.format(new)
            if before != after:
                verdict = "better" if metric.sign * (new - old) > 0 else "worse"
                changes.append(ScoreChange(part, result.n_rows, before, after, verdict))
            elif not self.decides_otherwise:
                changes.append(ScoreChange(part, result.n_rows, before, after, ""))
        return changes

    @cached_property
    def threshold_move(self) -> ThresholdMove | None:
        model = self.after.model
        rows = self.decides_otherwise and decision_rows(self.stored, self.document, model)
        if not rows:
            return None
        original = set_positive(self.before.model, model.positive_class or "")
        thresholds = dict.fromkeys([original.deciding_chance, model.deciding_chance])
        columns = [(f"At {number(100 * each)}%", rows.trade_off.at(each)) for each in thresholds]
        return ThresholdMove(f"On {rows.trade_off.n_rows:,} {rows.name}", columns)
