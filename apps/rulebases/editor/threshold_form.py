"""Choose the threshold by what it finds and misses, or by what the errors cost."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from apps.rulebases.analysis.decision_rows import DecisionRows, decision_rows
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.analysis.reference import with_reference
from apps.rulebases.display.trade_off import Curve, curves
from apps.rulebases.editor.forms import EditForm, number_field
from apps.rulebases.unsaved_edits import UnsavedEdits
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.analysis.checking.measuring import expecting
from fuzzyweb.engine.metrics import METRICS
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.differences import costs_of
from fuzzyweb.engine.model.record.reference import Costs, Outcomes

COSTS = {"miss": "Cost of one miss", "alarm": "Cost of one false alarm"}
DEAREST = 1e15


class ThresholdForm(EditForm):
    """Its actions "turn", for another positive class, and "cheapest" fill in the threshold."""

    template = "rulebases/editor/threshold.html"
    preview = "editor/threshold_figures"
    revisions = ("turn", "cheapest")

    def __init__(
        self, analysis: ModelAnalysis, data: QueryDict | None, edits: UnsavedEdits
    ) -> None:
        super().__init__(analysis, data.copy() if data else None)
        model, self.edits = self.model, edits
        if not model.positive_class:
            raise InputError("Only a model of two classes has a threshold.")
        self.fields["positive"] = forms.TypedChoiceField(
            label="Positive class",
            choices=list(enumerate(model.classes)),
            coerce=int,
            initial=model.positive,
        )
        self.fields["percent"] = number_field("Threshold in percent", 100 * model.deciding_chance)
        costs = costs_of(model)
        values = (costs.miss, costs.false_alarm) if costs else (None, None)
        for (name, label), value in zip(COSTS.items(), values, strict=True):
            self.fields[name] = number_field(label, value, required=False)
        if self.action == "turn":
            self._turn()
        elif self.action == "cheapest" and (costs := self.costs):
            exact = costs.false_alarm / (costs.false_alarm + costs.miss)
            self._fill_in(self.rows.trade_off.cheapest(costs) if self.rows else exact)

    def _turn(self) -> None:
        """A miss of one class is a false alarm of the other."""
        data: Any = self.data
        if data.get("shown_positive") != str(self.turned.positive):
            self._fill_in(1 - self.threshold if self.threshold else self.turned.deciding_chance)
            data["miss"], data["alarm"] = data.get("alarm", ""), data.get("miss", "")

    def _fill_in(self, threshold: float) -> None:
        self.data["percent"] = f"{100 * threshold:.4g}"  # type: ignore[index]

    def _number(self, name: str) -> float | None:
        try:
            return self.fields[name].clean(self[name].value())
        except forms.ValidationError:
            return None

    @property
    def subject(self) -> object:
        return self.model.decision, costs_of(self.model)

    @cached_property
    def turned(self) -> RuleBase:
        """The model with the positive class that the form has."""
        position = self._number("positive")
        chosen = self.model.positive if position is None else int(position)
        return editing.set_positive(self.model, self.model.classes[chosen])

    @cached_property
    def rows(self) -> DecisionRows | None:
        return decision_rows(self.edits.stored, self.edits.document, self.turned)

    @property
    def threshold(self) -> float | None:
        percent = self._number("percent")
        return round(percent / 100, 12) if percent and 0 < percent < 100 else None

    @property
    def costs(self) -> Costs | None:
        miss, false_alarm = (self._number(name) or 0 for name in COSTS)
        are_given = min(miss, false_alarm) > 0 and max(miss, false_alarm) <= DEAREST
        return Costs(miss, false_alarm) if are_given else None

    @property
    def outcomes(self) -> Outcomes | None:
        return self.rows.trade_off.at(self.threshold) if self.rows and self.threshold else None

    @property
    def curves(self) -> list[Curve]:
        return curves(self.rows.trade_off) if self.rows else []

    @property
    def total_costs(self) -> dict[str, float]:
        """At this threshold, and of the two ways to decide without a model."""
        if not ((costs := self.costs) and self.rows and (outcomes := self.outcomes)):
            return {}
        at = self.rows.trade_off.at
        return {"here": costs.of(outcomes), "none": costs.of(at(2)), "all": costs.of(at(-1))}

    def clean_percent(self) -> float:
        if self.threshold is None:
            raise forms.ValidationError("The threshold must lie between 0 and 100 percent.")
        return self.cleaned_data["percent"]

    def clean(self) -> None:
        is_wanted = self.action == "cheapest" or any(self[name].value() for name in COSTS)
        if is_wanted and not self.costs:
            raise forms.ValidationError("Enter both costs, each above zero.")
        super().clean()

    def apply(self, changed: dict[str, Any]) -> RuleBase:
        if not changed:
            return self.model
        # Measured first, so that an older model has a place for the held-out figures too.
        model = with_reference(self.edits.stored, self.model)
        model = editing.set_positive(model, self.turned.positive_class or "")
        if self.threshold != round(model.deciding_chance, 12):
            model = editing.set_threshold(model, self.threshold)
        if not model.reference:
            return model
        rows = self.rows if self.rows and self.rows.is_held_out else None
        figures = {"outcomes": self.outcomes if rows else None, "costs": self.costs}
        reference = replace(model.reference, **figures)  # type: ignore[arg-type]
        model = model.with_reference(reference)
        if rows and not reference.expected:  # A score such as accuracy went with the old threshold.
            pooled = rows.trade_off.auc, rows.trade_off.n_rows
            return expecting(model, METRICS["auc"], *pooled, "its held-out rows, taken together")
        return model
