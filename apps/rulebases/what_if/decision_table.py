"""The decision table over two inputs, with the other inputs as in a case."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.colors import NEUTRAL, answer_color, push_color
from apps.rulebases.display.rules import displays, entry
from apps.rulebases.what_if.question import Question, position_in
from fuzzyweb.engine.analysis import decision_table
from fuzzyweb.engine.analysis.decision_table import Level, Place
from fuzzyweb.engine.analysis.what_if import vary
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.explaining.explanation import firings_of
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.reasoning.base import Competing
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.wording.records import Firing
from fuzzyweb.engine.model.words import percent

MOST_LEVELS = 25  # along an axis
MOST_ENTRIES = 3  # in a cell
LABEL_LETTERS = 8  # of a class, beside its chance in a cell
VIEWS = ("rules", "answers", "list")
NO_RULE = SafeString('<span class="visually-hidden">no rule</span>')


class Label(NamedTuple):
    """What stands over a column or beside a row."""

    name: str
    values: str = ""
    meaning: str = ""


class TableAxis(NamedTuple):
    input: int
    variable: Input
    levels: list[Level]
    labels: list[Label]
    n_left_out: int
    of_case: int | None  # the position of the case's own level, if it was given a value


@dataclass
class TableCell:
    key: str  # its row and column: "2-0"
    place: Place
    html: str = ""
    classes: str = ""
    rules: Sequence[int] = ()
    reach: str = ""  # how much of it other rules reach, if it has no active rule of its own


@dataclass
class DecisionTable:
    """Its views of rules and of answers show the same slice."""

    analysis: ModelAnalysis
    query: QueryDict
    question: Question
    marks_case: bool = False  # whether the case has a row and a column of its own

    views = VIEWS

    def __post_init__(self) -> None:
        self.selected_key = self.query.get("cell")
        if self.query.get("was", self.axes_key) != self.axes_key:
            self._keep_case()

    @property
    def axes_key(self) -> str:
        """The page sends it back as `was`, to say which axes its cell is counted along."""
        return _key(self.inputs)

    def _keep_case(self) -> None:
        """The axes have changed, so select the cell that has the case of the one selected."""
        earlier = self.query.copy()
        for name, index in zip(("down", "across"), earlier.pop("was")[-1].split("-"), strict=False):
            earlier[name] = index
        before, self.selected_key = replace(self, query=earlier), None
        if not before.selected:
            return
        case = before.case_at(before.selected)
        cells = {index: case.values[index] for index in (*before.inputs, *self.inputs)}
        if self.analysis.grid:  # Else the table would move to its fullest slice.
            cells |= {index: case.values[index] for index in before.held}
        self.question.change(cells)
        self.selected_key = _key([axis.of_case for axis in self.axes])

    @cached_property
    def show(self) -> str:
        """Rules that add up or branch say little one at a time, so their tables open on answers."""
        if self.marks_case:
            return "answers"
        if (asked := self.query.get("show")) in VIEWS:
            return str(asked)
        compete = isinstance(self.analysis.model.reasoning, Competing)
        return "rules" if compete and self.analysis.is_plain else "answers"

    @cached_property
    def inputs(self) -> list[int]:
        """The input down the side, if there are two, and the one along the top."""
        analysis, n_inputs = self.analysis, len(self.analysis.model.inputs)
        asked = [position_in(self.query.get(name), n_inputs) for name in ("down", "across")]
        usual = sorted(analysis.ranked_inputs[:2]) if analysis.grid else ()
        return analysis.first_inputs([*asked, *usual])

    @cached_property
    def case(self) -> Case:
        """The values of the other inputs. A grid opens on the slice that has the most rules."""
        grid, question = self.analysis.grid, self.question
        case = question.case._replace(exposure=1.0)  # The cells hold rates.
        if not grid or self.marks_case or question.picked:
            return case
        inputs, fullest = self.analysis.model.inputs, grid.fullest_slice(self.inputs)
        centres = {
            at: float(inputs[at].as_shown(inputs[at].centres[term])) for at, term in fullest.items()
        }
        return case.changed(centres | question.changed)._replace(exposure=1.0)

    @cached_property
    def held(self) -> dict[int, Level]:
        model, is_grid = self.analysis.model, bool(self.analysis.grid)
        return {
            index: decision_table.level_of(model, index, self.case.values[index], is_grid)
            for index in self.analysis.ranked_inputs
            if index not in self.inputs
        }

    @property
    def shows_every_slice(self) -> bool:
        """Whether a cell lists its rules whatever they ask of the other inputs."""
        return bool(self.query.get("every"))

    @cached_property
    def axes(self) -> list[TableAxis]:
        return [self._axis(index) for index in self.inputs]

    def _axis(self, index: int) -> TableAxis:
        variable, own = self.analysis.model.inputs[index], self.case.values[index]
        every = decision_table.levels(self.analysis.model, index, bool(self.analysis.grid))
        if variable.labels and len(every) > MOST_LEVELS:
            every = decision_table.joined(self.analysis.model, index, every)
        levels, of_case = every[:MOST_LEVELS], None
        n_left_out = len(every) - len(levels)
        if self.marks_case or index in self.question.changed:
            cells = [level.cell for level in levels]
            if not self.marks_case:
                own = float(variable.as_shown(own))
            words = [variable.value_words(cell) for cell in cells]
            if variable.value_words(own) in words:
                of_case = words.index(variable.value_words(own))
                levels[of_case] = levels[of_case]._replace(cell=own)
            else:
                of_case = sum(c < own for c in cells) if variable.is_known(own) else len(cells)
                levels.insert(of_case, Level(own))
        labels = [_label(variable, level) for level in levels]
        return TableAxis(index, variable, levels, labels, n_left_out, of_case)

    @cached_property
    def cells(self) -> list[TableCell]:
        places = decision_table.places({axis.input: axis.levels for axis in self.axes})
        positions = product(*(range(len(axis.levels)) for axis in self.axes))
        cells = list(map(TableCell, map(_key, positions), places))
        if self.show == "answers":
            self._fill_with_answers(cells)
        elif self.analysis.model.attribution:
            self._fill_with_effects(cells)
        else:
            self._fill_with_rules(cells)
        for cell in cells:
            if self.marks_case and cell.key == _key([axis.of_case for axis in self.axes]):
                cell.classes += " case"
        return cells

    @cached_property
    def centres(self) -> Prediction:
        """The answer at the centre of each cell."""
        steps = {axis.input: np.array([level.cell for level in axis.levels]) for axis in self.axes}
        return vary(self.analysis.model, self.case, steps)

    def _fill_with_answers(self, cells: list[TableCell]) -> None:
        model, found = self.analysis.model, self.centres
        low, high = found.answers.min(), found.answers.max()
        answered = model.reasoning.answered(found.covered)
        for at, (cell, answer) in enumerate(zip(cells, found.answers, strict=True)):
            is_known = answered[at]
            shade, details = 1.0, ""
            if found.chances is not None:
                shade = found.chances[at, answer]
                chance = found.chances[at, model.positive if model.positive_class else answer]
                details = percent(round(chance, 3)) if is_known else ""
                if details and model.positive_class and answer != model.positive:
                    # Under the other class's name, a bare percentage would read as its chance.
                    details += f" {Truncator(model.positive_class).chars(LABEL_LETTERS)}"
            color = answer_color(model, answer, low, high)
            cell.html = entry(model.answer_words(answer), details, color, shade)
            cell.classes = "answers" if is_known else "answers uncovered"

    def _fill_with_effects(self, cells: list[TableCell]) -> None:
        """Where rules add up, a cell has those that fire for its case, with what they add there."""
        model = self.analysis.model
        columns = list(np.transpose([self.case_at(cell).values for cell in cells]))
        every = firings_of(model, columns, self.centres.answers.tolist())
        largest = max((abs(each.gain) for firings in every for each in firings), default=0) or 1
        elsewhere: Iterable[Sequence[int]] = [()] * len(cells)
        if self.shows_every_slice:
            elsewhere = decision_table.rules_in(model, [cell.place for cell in cells], {})
        for cell, firings, others in zip(cells, every, elsewhere, strict=True):
            by_rule = {each.rule: each for each in sorted(firings, key=self._reads_no_axis)}
            cell.rules = list(dict.fromkeys([*by_rule, *others]))
            entries = [
                self._effect_entry(index, by_rule.get(index), largest)
                for index in cell.rules[:MOST_ENTRIES]
            ]
            cell.html = _stacked(entries, len(cell.rules))
            if not cell.rules:
                cell.classes, cell.html = "blank", NO_RULE

    def _reads_no_axis(self, firing: Firing) -> bool:
        return self.analysis.model.rules[firing.rule].inputs.isdisjoint(self.inputs)

    def _effect_entry(self, index: int, firing: Firing | None, largest: float) -> str:
        model = self.analysis.model
        conclusion = model.wording.conclusion_parts(model.rules[index])
        details = f"{conclusion.label} {self._marks(index)}"
        if not firing:
            return entry(f"({conclusion.words})", details, NEUTRAL, 0, model.rules[index].enabled)
        words = model.wording.gain_words(firing)
        return entry(words, details, push_color(firing.gain), abs(firing.gain) / largest)

    def _fill_with_rules(self, cells: list[TableCell]) -> None:
        model, held = self.analysis.model, {} if self.shows_every_slice else self.held
        found = decision_table.rules_in(model, [cell.place for cell in cells], held)
        ranks = {index: self._rank(index) for index in set().union(*found)}
        for cell, rules in zip(cells, found, strict=True):
            cell.rules = sorted(rules, key=ranks.__getitem__)
        shown = {index for cell in cells for index in cell.rules[:MOST_ENTRIES]}
        shown_rules = {display.index: display for display in displays(self.analysis, shown)}
        values = [
            {i: shown_rules[i].value_in(self.case_at(cell)) for i in cell.rules[:MOST_ENTRIES]}
            for cell in cells
        ]
        every = [value for in_cell in values for value in in_cell.values()]
        scale = min(every, default=0), max(every, default=0)
        for cell, in_cell in zip(cells, values, strict=True):
            entries = [
                shown_rules[index].entry(self._marks(index), value, scale)
                for index, value in in_cell.items()
            ]
            cell.html = _stacked(entries, len(cell.rules))
        self._show_reach(cells)

    def _show_reach(self, cells: list[TableCell]) -> None:
        """For a cell with no active rule: how much of it others reach, and its centre's answer."""
        model = self.analysis.model
        empty = [
            at
            for at, cell in enumerate(cells)
            if not any(model.rules[index].is_active for index in cell.rules)
        ]
        shares = decision_table.reach(model, self.case, [cells[at].place for at in empty])
        for at, share in zip(empty, shares.tolist(), strict=True):
            cell, is_covered = cells[at], self.centres.covered[at]
            if share or is_covered:
                answer = model.answer_words(self.centres.answers[at])
                cell.classes, cell.reach = "reached", _share_words(share, is_covered)
                note = format_html(
                    '<span class="reach">{} reached <small>centre: {}</small></span>',
                    cell.reach,
                    answer if is_covered else "no rule",
                )
                cell.html = format_html("{}{}", cell.html, note)
            elif not cell.rules:
                cell.classes, cell.html = "blank", NO_RULE

    def _rank(self, index: int) -> tuple[bool, int, bool, float]:
        rule = self.analysis.model.rules[index]
        n_axes = len(rule.inputs.intersection(self.inputs))
        return not rule.enabled, -n_axes, rule.secondary, -self.analysis.sizes[index]

    def _marks(self, index: int) -> str:
        """Arrows along the axes that a rule ignores, and a plus if the slice hides a condition."""
        read = {each.input for each in self.analysis.model.rules[index].antecedent.conditions}
        arrows = zip("↔↕", reversed(self.inputs), strict=False)
        marks = "".join(arrow for arrow, axis in arrows if axis not in read)
        return f"{marks} +" if self.shows_every_slice and read - set(self.inputs) else marks

    @property
    def rows(self) -> list[tuple[Label | None, list[TableCell]]]:
        width = len(self.axes[-1].levels)
        labels: Sequence[Label | None] = self.axes[0].labels if len(self.axes) > 1 else [None]
        return [(label, self.cells[at * width :][:width]) for at, label in enumerate(labels)]

    @cached_property
    def legend(self) -> set[str]:
        """The kinds of cell that the legend has to explain."""
        return {kind for cell in self.cells for kind in cell.classes.split()}

    @cached_property
    def selected(self) -> TableCell | None:
        return next((cell for cell in self.cells if cell.key == self.selected_key), None)

    def case_at(self, cell: TableCell) -> Case:
        return self.case.changed({index: level.cell for index, level in cell.place.items()})


def _key(positions: Sequence[int | None]) -> str:
    return "-".join(map(str, positions))


def _stacked(entries: list[str], n_rules: int) -> str:
    """The first entries of a cell. The last gives way to a count if there are more rules."""
    if (n_more := n_rules - MOST_ENTRIES + 1) > 1:
        entries = [*entries[:-1], format_html('<span class="more">{} more</span>', n_more)]
    return format_html_join("", "{}", zip(entries))


def _label(variable: Input, level: Level) -> Label:
    if level.term is None:
        return Label(variable.value_words(level.cell))
    if level.n_alike:
        others = f"and {level.n_alike:,} more"
        return Label(variable.term_names[level.term], others, "No rule tells these apart.")
    name, meaning = variable.term_names[level.term], variable.phrase([level.term]).numbers
    return Label(name, variable.term_values(level.term), meaning)


def _share_words(share: float, has_centre: bool) -> str:
    """The share is measured on 64 points, none of which is the centre."""
    if share == 1:
        return "all" if has_centre else "nearly all"
    return percent(round(share, 2)) if share else "a little"
