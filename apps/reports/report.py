"""What the report of a saved model holds. A link holder gets only what the link opens."""

from functools import cached_property
from typing import NamedTuple

from apps.core.viewer import Viewer
from apps.datasets.models import DatasetVersion
from apps.experiments.models import Run
from apps.experiments.results.outcomes import outcomes
from apps.reports.terms import TermCard, term_cards
from apps.rulebases.analysis.decision_rows import DecisionRows, decision_rows
from apps.rulebases.checks.display import visible_checks
from apps.rulebases.display.trade_off import Curve, curves
from apps.rulebases.model_page import ModelPage
from apps.rulebases.models import Check, StoredModel
from fuzzyweb.engine.evaluation.reports.sheets import Sheet, methods_sheet
from fuzzyweb.engine.evaluation.statistics.verdict import Verdict
from fuzzyweb.engine.model.explaining.sentences import reading
from fuzzyweb.engine.model.record.reference import Outcomes
from fuzzyweb.engine.model.words import number
from fuzzyweb.engine.tables.validation.folds import Validation

MOST_DRAWN_RULES, MOST_DRAWN_CONDITIONS = 100, 400
MOST_COLUMNS, MOST_CHECKS = 60, 24
ROLES = {
    "input": "input, in no rule",
    "target": "the target",
    "weight": "the weight of each row",
    "exposure": "the exposure",
    "unused": "not used",
}


class ColumnLine(NamedTuple):
    name: str
    kind: str
    role: str
    missing: int
    reading: str  # how the model reads its cells


class Compared(NamedTuple):
    run: Run
    verdict: Verdict
    sheet: Sheet


class Report(ModelPage):
    @cached_property
    def viewer(self) -> Viewer:
        return self.request.viewer.of_document()

    @cached_property
    def history(self) -> list[StoredModel]:
        """The model and those that it was made from, the oldest first."""
        return [each for each in self.stored.lineage() if self.viewer.opens(each)][::-1]

    @property
    def is_edited(self) -> bool:
        return any(each.changes for each in self.stored.lineage())

    # The data

    @cached_property
    def dataset(self) -> DatasetVersion | None:
        return DatasetVersion.objects.filter(pk=self.stored.dataset_id or 0).first()

    @cached_property
    def columns(self) -> list[ColumnLine]:
        """The target and the inputs of the rules first. Only members see the other columns."""
        model, profile = self.model, self.dataset.profile if self.dataset else []
        formats = {model.inputs[at].name: model.inputs[at].format for at in model.used_inputs}
        formats[model.target] = model.target_format
        left_out, lines = self.stored.validation.get("left_out", ()), []
        for column in sorted(profile, key=lambda each: each["name"] not in formats):
            name, role, reading = column["name"], ROLES[column["role"]], []
            if format := formats.get(name):
                role = role if name == model.target else "input"
                marks = ", ".join(f"“{mark}”" for mark in format.missing if self.viewer.sees_team)
                reading = [format.unit and f"in {format.unit}", marks and f"{marks} is missing"]
                reading.append(format.date_column and f"from “{format.date_column}”")
            elif not self.viewer.sees_team:
                continue
            elif name in left_out:
                role = "left out"
            elif self.validation and name in self.validation.columns:
                role = "decides the folds"
            elif column["reason"]:
                role += f": {column['reason']}"
            words = "; ".join(filter(None, reading))
            lines.append(ColumnLine(name, column["kind"], role, column["missing"], words))
        return lines

    @property
    def shown_columns(self) -> list[ColumnLine]:
        return self.columns[:MOST_COLUMNS]

    @property
    def n_more_columns(self) -> int:
        return max(0, len(self.columns) - MOST_COLUMNS)

    @property
    def class_counts(self) -> list[tuple[str, int]]:
        outline = self.dataset.outline if self.dataset else None
        return list(zip(outline.classes, outline.class_counts, strict=True)) if outline else []

    # The validation and the comparison

    @cached_property
    def validation(self) -> Validation | None:
        fields = {name: v for name, v in self.stored.validation.items() if name != "left_out"}
        return Validation(**fields) if fields else None

    @cached_property
    def compared(self) -> Compared | None:
        run = Run.objects.filter(rule_base=self.stored.root).first()
        if not (run and self.viewer.opens(run)):
            return None
        comparison = outcomes(run.experiment).comparison
        sheet = methods_sheet(comparison.tables[run.dataset], comparison)
        return Compared(run, comparison.verdict, sheet)

    # The rules and terms

    @property
    def draws_rules(self) -> bool:
        model = self.model
        return len(model.rules) <= MOST_DRAWN_RULES and model.n_conditions <= MOST_DRAWN_CONDITIONS

    @property
    def sentences(self) -> list[str]:
        return reading(self.analysis.averaged)

    @property
    def terms(self) -> list[TermCard]:
        return term_cards(self.analysis)

    # The threshold or the interval

    @property
    def threshold(self) -> str:
        return f"{number(100 * self.model.deciding_chance)}%"

    @cached_property
    def decision_rows(self) -> DecisionRows | None:
        if not self.model.positive_class:
            return None
        return decision_rows(self.stored, self.stored.document, self.model)

    @property
    def outcomes(self) -> tuple[Outcomes, str] | None:
        """Of its threshold, with the rows that they are counted on."""
        if (reference := self.model.reference) and reference.outcomes:
            return reference.outcomes, "held-out rows"
        rows = self.decision_rows
        return (rows.trade_off.at(self.model.deciding_chance), rows.name) if rows else None

    @property
    def curves(self) -> list[Curve]:
        rows, counted = self.decision_rows, self.outcomes
        return curves(rows.trade_off) if rows and counted and counted[1] == rows.name else []

    @property
    def intervals(self) -> list[list[str]]:
        """Some answers from low to high, each with its two bounds."""
        assert self.model.calibration
        answers = dict.fromkeys(float(f"{each:.3g}") for each in self.model.calibration.answers)
        return list(map(self.analysis.interval_words, answers))

    # The checks

    @cached_property
    def checks(self) -> list[Check]:
        return list(visible_checks(self.stored, self.viewer)[:MOST_CHECKS])
