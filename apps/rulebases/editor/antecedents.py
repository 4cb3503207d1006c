"""From the rule form's tree to an antecedent, adding to the model whatever that needs."""

import math
from typing import Any

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.editor.condition_tree import COLUMN, RAMPS, Group, Row
from apps.rulebases.editor.forms import LARGEST, with_column
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.rules import Antecedent, Condition, IsMissing, Join, Not
from fuzzyweb.engine.model.terms.shapes import AnyTerm, Triangle
from fuzzyweb.engine.model.variables.input import Input


class AntecedentBuilder:
    """`model` grows by the columns and the ramps that the tree names."""

    def __init__(self, analysis: ModelAnalysis, tree: Group) -> None:
        self.model, self.tree = analysis.model, tree
        self.problems: dict[str, str] = {}  # by a row's input
        self._positions = {str(index): index for index in range(len(self.model.inputs))}
        for key in dict.fromkeys(row.input for row in tree.rows if row.input.startswith(COLUMN)):
            try:
                self.model = with_column(analysis, self.model, key.removeprefix(COLUMN))
                self._positions[key] = len(self.model.inputs) - 1
            except InputError as error:
                self.problems[key] = str(error)
        self._shown = self.model  # whose terms the rows refer to by position

    def variable(self, row: Row) -> Input | None:
        """The input of a row, as the form shows it."""
        return (
            self._shown.inputs[self._positions[row.input]] if row.input in self._positions else None
        )

    def build(self) -> Antecedent:
        """A row in which no input is chosen is left out."""
        for problem in self.problems.values():
            raise InputError(problem)
        for row in self.tree.rows:
            if row.run in RAMPS and "missing" not in row.verb and self.variable(row):
                index, ramp = self._positions[row.input], self._ramp(row)
                if self._position(index, ramp) is None:
                    self.model = editing.add_term(self.model, index, ramp)
        if not (antecedent := self._group(self.tree)):
            raise InputError("A rule needs at least one condition.")
        return antecedent

    def _group(self, group: Group) -> Antecedent | None:
        built = (self._group(p) if isinstance(p, Group) else self._row(p) for p in group.parts)
        if not (parts := tuple(filter(None, built))):
            return None
        operator: Any = group.join.removeprefix("not ")
        joined = parts[0] if len(parts) == 1 else Join(operator, parts)
        return Not(joined) if group.join.startswith("not") else joined

    def _row(self, row: Row) -> Antecedent | None:
        if not (variable := self.variable(row)):
            return None
        index, is_negated = self._positions[row.input], "not" in row.verb
        condition: Antecedent
        if "missing" in row.verb:
            condition = IsMissing(index)
        elif variable.scale:
            condition = Condition(index, self._run(row, index))
        else:
            every = range(len(variable.labels))
            ticked = set(row.categories)
            terms = tuple(at for at in every if (str(at) in ticked) != is_negated)
            if not (ticked and terms):
                raise InputError(f"Tick some of the categories of “{variable.name}”.")
            return Condition(index, terms)
        return Not(condition) if is_negated else condition

    def _run(self, row: Row, index: int) -> tuple[int, ...]:
        """Its terms' positions now, which new ramps may have moved."""
        if row.run in RAMPS:
            return (self._position(index, self._ramp(row)) or 0,)
        before, now = (editing.scale_of(each, index).terms for each in (self._shown, self.model))
        terms = {str(at): term for at, term in enumerate(before)}
        first, _, last = row.run.partition("-")
        if first not in terms or (last or first) not in terms:
            raise InputError(f"Choose a term of “{self._shown.inputs[index].name}”.")
        return tuple(range(now.index(terms[first]), now.index(terms[last or first]) + 1))

    def _position(self, index: int, ramp: AnyTerm) -> int | None:
        terms = enumerate(editing.scale_of(self.model, index).terms)
        return next((at for at, t in terms if not t.name and t.outline == ramp.outline), None)

    def _ramp(self, row: Row) -> Triangle:
        name = self._shown.inputs[self._positions[row.input]].name
        try:
            full, start = float(row.full), float(row.start or row.full)
        except ValueError:
            full = start = math.nan
        if not (abs(full) <= LARGEST and abs(start) <= LARGEST):
            raise InputError(f"Enter the number at which the condition on “{name}” holds fully.")
        if row.run == "rising" and start <= full:
            return Triangle("", start, full, None)
        if row.run == "falling" and start >= full:
            return Triangle("", None, full, start)
        side = "below" if row.run == "rising" else "above"
        raise InputError(f"The condition on “{name}” must start to hold {side} {row.full}.")
