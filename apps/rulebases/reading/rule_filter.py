"""Sorting and filtering the rules of one model."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from apps.rulebases.analysis.model_analysis import ModelAnalysis

MANY_RULES = 100  # A longer list opens on the rules that cover the most rows.


class Order(NamedTuple):
    title: str
    key: Callable[[int], Any]  # of a rule's position


class RuleFilter(forms.Form):
    input = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    answer = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    weight = forms.FloatField(required=False, min_value=0)
    support = forms.IntegerField(label="Minimum rows", required=False, min_value=0)
    sort = forms.ChoiceField(label="Sort by", required=False)

    def __init__(self, analysis: ModelAnalysis, query: QueryDict) -> None:
        self.analysis, model = analysis, analysis.model
        is_long = len(model.rules) > MANY_RULES and analysis.statistics
        self.usual_order = "effect" if analysis.grouping else "support" if is_long else "number"
        super().__init__({"sort": self.usual_order} | query.dict())
        fields: dict[str, Any] = self.fields
        inputs = [(index, model.inputs[index].name) for index in model.used_inputs]
        answers = model.classes or model.choices
        fields["input"].choices = [("", "Any"), *inputs]
        fields["answer"].choices = [("", "Any"), *enumerate(answers)]
        fields["answer"].label = "Class" if model.classes else "Answer"
        fields["sort"].choices = [(name, order.title) for name, order in self._orders().items()]
        fields["weight"].label = f"Minimum {self._size_title}"
        if len(set(analysis.sizes)) < 2:
            del fields["weight"]
        if not answers or model.wording.common_claim:
            del fields["answer"]
        if not analysis.statistics or analysis.grouping:  # An effect's rows depend on its phrasing.
            del fields["support"]

    @property
    def _size_title(self) -> str:
        """As the table's own column has it, if there is one."""
        wording = self.analysis.model.wording
        return wording.weight_title.lower() or wording.size_title

    def _orders(self) -> dict[str, Order]:
        analysis, model, found = self.analysis, self.analysis.model, self.analysis.statistics
        largest = f"Largest {self._size_title}"
        orders = {
            "number": Order("Rule number", int),
            "input": Order("Input", self._named),
            "answer": Order("Answer", lambda at: model.reasoning.claim(model, model.rules[at])),
            "weight": Order(largest, lambda index: -analysis.sizes[index]),
        }
        if analysis.grouping:
            places = {index: place for place, index in enumerate(analysis.grouping.in_order)}
            del orders["input"]
            orders = {"effect": Order("Strongest input", places.__getitem__), **orders}
        elif found:
            orders["support"] = Order("Most rows", lambda index: -found.support[index])
        if found:
            sign = found.metric.sign
            orders["without"] = Order("Most needed", lambda index: sign * found.without[index])
        return orders

    def _named(self, index: int) -> list[tuple]:
        """A rule's conditions, with those on the chosen input first."""
        keys = [each.key for each in self.analysis.model.rules[index].antecedent.conditions]
        return sorted(keys, key=lambda key: (key[0] != self.cleaned_data.get("input"), key))

    @property
    def is_by_input(self) -> bool:
        self.is_valid()
        return (self.cleaned_data.get("sort") or self.usual_order) == "effect"

    def chosen(self) -> list[int]:
        """The positions of the rules that pass, in order. A filter that is not valid is ignored."""
        self.is_valid()
        wanted, analysis = self.cleaned_data, self.analysis
        rules, kept = analysis.model.rules, list(range(len(analysis.model.rules)))
        if (read := wanted.get("input")) is not None:
            kept = [index for index in kept if read in rules[index].inputs]
        if (answer := wanted.get("answer")) is not None:
            if analysis.model.classes:
                kept = [index for index in kept if analysis.lone_answers[index] == answer]
            else:
                kept = [index for index in kept if rules[index].consequent.choice == answer]
        if weight := wanted.get("weight"):
            kept = [
                index for index in kept if analysis.model.wording.is_at_least(rules[index], weight)
            ]
        if analysis.statistics and (support := wanted.get("support")):
            kept = [index for index in kept if round(analysis.statistics.support[index]) >= support]
        return sorted(kept, key=self._orders()[wanted.get("sort") or self.usual_order].key)
