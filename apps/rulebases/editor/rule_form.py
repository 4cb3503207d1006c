"""The form for one rule: its conditions, however they are nested, and its conclusion."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.editor import condition_tree
from apps.rulebases.editor.antecedents import AntecedentBuilder
from apps.rulebases.editor.condition_tree import COLUMN, JOINS, RAMPS, ROOT, VERBS, Group, Row
from apps.rulebases.editor.forms import EditForm
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import MAX_DEPTH
from fuzzyweb.engine.model.variables.input import Input

MOST_SLOPES = 200  # that are offered beside those that the rule has
MOST_ROWS = 100  # A rule of more conditions keeps them, and only its conclusion can be changed.
FEW_TERMS = 7  # With more, only the runs that reach an end are offered.


class RuleForm(EditForm):
    """For the rule at `index`, or for a new one that starts with the conditions in `query`."""

    template = "rulebases/editor/rule.html"
    joins, verbs = JOINS, VERBS

    def __init__(
        self, analysis: ModelAnalysis, data: QueryDict | None, index: int | None, query: QueryDict
    ) -> None:
        super().__init__(analysis, data)
        model, self.index = self.model, index
        self.rule = None if index is None else model.rules[index]
        self.is_too_long = bool(self.rule and len(self.rule.antecedent.conditions) > MOST_ROWS)
        self.entries = model.wording.entries(self.rule)
        unset = [each for each in self.entries if each.is_optional and each.value is None]
        self.add_entries(each for each in self.entries if each not in unset[MOST_SLOPES:])
        if self.rule:
            self.fields["enabled"] = forms.BooleanField(
                label="The rule is switched on", required=False, initial=self.rule.enabled
            )
        self.first_tree = (
            self._asked(query) if index is None else condition_tree.TreeOf(model).rule(index)
        )
        is_posted = data is not None and f"{ROOT}-join" in data
        self.tree = condition_tree.posted(data) if data and is_posted else self.first_tree
        if data and self.action not in (
            "apply",
            "delete",
        ):  # Show it again, with no complaints yet.
            self.tree.rearrange(self.action)
            self.is_bound, self.initial = False, data.dict() | {"enabled": "enabled" in data}
        self.builder = AntecedentBuilder(analysis, self.tree)

    @property
    def subject(self) -> object:
        """The rule, and all that gives a meaning to the positions in its fields."""
        return self.rule, self.model.choices, [each.term_names for each in self.model.inputs]

    def _asked(self, query: QueryDict) -> Group:
        """`t3=1` asks for the second term of the fourth input."""
        rows: list[Row | Group] = [
            Row(str(index), categories=[term]) if variable.labels else Row(str(index), run=term)
            for index, variable in enumerate(self.model.inputs)
            if (term := query.get(f"t{index}"))
        ]
        return Group("and", rows or [Row()])

    def full_clean(self) -> None:
        if self.rule and self.action == "delete":  # Whatever else was typed no longer matters.
            self.fields = {}
        super().full_clean()

    def apply(self, changed: dict[str, Any]) -> RuleBase:
        if self.index is None:
            antecedent, model = self.builder.build(), self.builder.model
            return editing.add_rule(model, antecedent, *self._conclusion(changed))
        if self.action == "delete":
            return editing.delete_rule(self.model, self.index)
        changes = {"enabled": self.cleaned_data["enabled"]}
        if changed.keys() - {"enabled"}:
            changes["consequent"], changes["weight"] = self._conclusion(changed)
        if self.tree == self.first_tree:
            return editing.change_rule(self.model, self.index, **changes)
        changes["antecedent"] = self.builder.build()
        return self._without_stray_ramps(
            editing.change_rule(self.builder.model, self.index, **changes)
        )

    def _conclusion(self, changed: dict[str, Any]) -> tuple[Any, float]:
        entered = {entry.name: entry.value for entry in self.entries} | changed
        return self.model.wording.concluded(entered)

    def _without_stray_ramps(self, model: RuleBase) -> RuleBase:
        """A ramp with no name goes with the last rule that used it."""
        assert self.rule is not None
        for condition in self.rule.antecedent.conditions:
            index = condition.input
            if condition.terms and (scale := self.model.inputs[index].scale):
                term = scale.terms[condition.terms[0]]
                terms = editing.scale_of(model, index).terms
                is_stray = condition_tree.is_bare_ramp(term) and term in terms
                if is_stray and not editing.rules_using(model, index, terms.index(term)):
                    model = editing.remove_term(model, index, terms.index(term))
        return model

    # For the template

    @property
    def root(self) -> dict[str, Any]:
        return self._shown(self.tree, ROOT)

    def _shown(self, node: Row | Group, path: str) -> dict[str, Any]:
        if isinstance(node, Group):
            parts = [self._shown(part, f"{path}-{at}") for at, part in enumerate(node.parts)]
            may_nest = path.count("-") < MAX_DEPTH // 2 - 1
            return {"path": path, "group": node, "parts": parts, "may_nest": may_nest}
        shown = {"path": path, "row": node, "problem": self.builder.problems.get(node.input)}
        if (variable := self.builder.variable(node)) and "missing" not in node.verb:
            if variable.scale:
                runs = dict(_runs(variable, node.run)) | RAMPS
                chosen = node.run if node.run in runs else next(iter(runs))
                shown |= {"runs": runs, "run": chosen, "is_ramp": chosen in RAMPS}
                shown["range"] = " to ".join(map(variable.cell_words, variable.span))
            else:
                ticked, names = set(node.categories), enumerate(variable.labels)
                shown["categories"] = [(at, name, str(at) in ticked) for at, name in names]
        return shown | {"variable": variable}

    @cached_property
    def input_choices(self) -> list[tuple[str, str]]:
        return [(str(index), variable.name) for index, variable in enumerate(self.model.inputs)]

    @cached_property
    def column_choices(self) -> list[tuple[str, str]]:
        return [(COLUMN + name, name) for name in self.analysis.other_columns]

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [self[each.name] for each in self.entries if not each.is_optional]

    @property
    def slope_fields(self) -> list[forms.BoundField]:
        return [self[e.name] for e in self.entries if e.is_optional and e.name in self.fields]

    @property
    def has_slopes(self) -> bool:
        return any(field.value() for field in self.slope_fields)


def _runs(variable: Input, current: str) -> Iterator[tuple[str, str]]:
    """Each term of a number, and the runs of them that are worth offering, in words."""
    every = range(len(variable.term_names))
    runs = [every[first : last + 1] for first in every for last in every[first:]]
    for run in sorted(runs, key=len):
        name = condition_tree.run_name(run)
        is_usual = len(every) <= FEW_TERMS or run[0] == 0 or run[-1] == every[-1]
        is_offered = variable.is_partitioned and is_usual and len(run) < len(every)
        if len(run) == 1 or is_offered or name == current:
            try:
                variable.check_terms(run)
            except ValueError:
                continue
            yield name, variable.phrase(run).text().removeprefix(f"{variable.name} is ")
