"""The form for the terms of one number, and the picture on which their corners are dragged."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from django import forms
from django.http import QueryDict

from apps.rulebases.analysis.model_analysis import ModelAnalysis, cells_of
from apps.rulebases.display.colors import term_color
from apps.rulebases.display.pictures import outline_path
from apps.rulebases.editor.forms import DayField, EditForm, number_field
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.explaining.histograms import Histogram, number_histogram, round_step
from fuzzyweb.engine.model.explaining.pictures import bars_path
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.terms.shapes import PARAMETER_TITLES, WIDTHS
from fuzzyweb.engine.model.terms.starters import STARTERS

WIDTH, HEIGHT = 600, 100  # of the picture, in its own units
TICKS, KEY_STEPS = 6, 250  # at most, across the picture

Changes = dict[int, dict[str, Any]]  # by term, its new name or parameters


class Handle(NamedTuple):
    """What the script needs to know of a parameter that can be dragged."""

    field: forms.BoundField
    term: int
    color: str
    height: float  # the degree at which it sits
    group: int | None  # of the corners that lie in the same place
    origin: str = ""  # for a width: the id of the field that it is measured from
    direction: int = 0


class TermsForm(EditForm):
    """For the input at `index`, or for the output if that is None."""

    template = "rulebases/editor/terms.html"

    together = forms.BooleanField(
        label="Move shared corners together", required=False, initial=True
    )
    shape = forms.ChoiceField(
        label="Shape of a new term",
        choices=[(name, starter.title) for name, starter in STARTERS.items()],
        initial="triangle",
        required=False,
    )
    place = number_field("Where it lies", None, required=False)

    def __init__(self, analysis: ModelAnalysis, data: QueryDict | None, index: int | None) -> None:
        super().__init__(analysis, data)
        self.index, self.scale = index, editing.scale_of(self.model, index)
        self.name = self.model.target if index is None else self.model.inputs[index].name
        if self.scale.calendar:
            self.fields["place"] = DayField("Where it lies", None, self.scale.calendar)
        self.fields["place"].widget.attrs["placeholder"] = "at…"
        for at, (term, label) in enumerate(
            zip(self.scale.terms, self.scale.term_names, strict=True)
        ):
            self.fields[f"name-{at}"] = forms.CharField(
                label=f"Name of {label}", initial=term.name, max_length=60, required=False
            )
            self.fields[f"name-{at}"].widget.attrs["placeholder"] = "no name"
            for parameter, value in term.parameters.items():
                title = f"{PARAMETER_TITLES[parameter].capitalize()} of {label}"
                self.fields[f"{parameter}-{at}"] = self._field(
                    title, value, parameter in term.corners
                )

    def _field(self, title: str, value: float, is_corner: bool) -> forms.Field:
        if not is_corner:
            return number_field(title, value)
        if self.scale.calendar:
            return DayField(title, value, self.scale.calendar)
        return number_field(title, float(self.scale.cell_words(value).replace(",", "")), 15)

    @property
    def subject(self) -> object:
        return self.scale.terms

    def apply(self, changed: dict[str, Any]) -> RuleBase:
        verb, _, position = self.action.partition(":")
        changes = self._changes(changed)
        model = editing.change_terms(self.model, self.index, changes)
        if verb == "remove" and position in map(str, range(len(self.scale.terms))):
            term = self.scale.with_changes(changes).terms[int(position)]  # It may have moved.
            now = editing.scale_of(model, self.index).terms.index(term)
            return editing.remove_term(model, self.index, now)
        if verb == "add":
            low, high = self.histogram.window
            step = round_step((high - low) / 20)
            taken = editing.scale_of(model, self.index).term_names
            names = (f"term {count}" for count in range(len(taken) + 1, 2 * len(taken) + 2))
            name = next(each for each in names if each not in taken)
            make = STARTERS[self.cleaned_data["shape"] or "triangle"].make
            if (place := self.cleaned_data["place"]) is None:
                place = round(self._roomiest_place() / step) * step
            return editing.add_term(model, self.index, make(name, place, step))
        return model

    def _roomiest_place(self) -> float:
        """The middle of the widest gap between the terms."""
        low, high = self.scale.low, self.scale.high
        points = np.sort([low, high, *self.scale.centres.clip(low, high)])
        widest = np.diff(points).argmax()
        return float(points[widest : widest + 2].mean())

    @cached_property
    def shared_corners(self) -> list[list[tuple[int, str]]]:
        """A named term that only happens to touch another has no side in common, and stays free."""
        groups = self.scale.shared_corners
        group_of = {corner: number for number, group in enumerate(groups) for corner in group}
        by_side = defaultdict(set)
        for at, term in enumerate(self.scale.terms):
            for side in pairwise(group_of.get((at, corner)) for corner in term.corners):
                if None not in side:
                    by_side[side].add(at)
        joined = {at for terms in by_side.values() if len(terms) > 1 for at in terms}
        joined |= {at for at, term in enumerate(self.scale.terms) if not term.name}
        kept = ([corner for corner in group if corner[0] in joined] for group in groups)
        return [group for group in kept if len({at for at, _ in group}) > 1]

    def _changes(self, changed: dict[str, Any]) -> Changes:
        """A shared corner that is entered once moves in all its terms."""
        changes: Changes = defaultdict(dict)
        for name, value in changed.items():
            parameter, _, term = name.partition("-")
            if term:
                changes[int(term)][parameter] = value
        for group in self.shared_corners if self.cleaned_data["together"] else ():
            entered = [changes[at][corner] for at, corner in group if corner in changes[at]]
            for at, corner in group if entered else ():
                changes[at].setdefault(corner, entered[0])
        return changes

    # For the template

    @cached_property
    def histogram(self) -> Histogram:
        cells, weights = cells_of(self.model, self.analysis.training_sample(), self.index)
        return number_histogram(self.scale, cells, weights, all_corners=True)

    @property
    def axis(self) -> dict[str, Any]:
        (low, high), counts = self.histogram.window, self.histogram.heights()
        step = round_step((high - low) / TICKS)
        values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
        key_step = 10.0 ** math.ceil(math.log10((high - low) / KEY_STEPS))
        ticks = {x: self.scale.cell_words(x) for x in values.tolist()}
        if self.scale.calendar:
            ticks = self.scale.calendar.ticks(low, high)
        return {
            "low": repr(low),
            "high": repr(high),
            "step": repr(max(key_step, 1.0) if self.scale.calendar else key_step),
            "ticks": [(f"{(x - low) / (high - low):.2%}", label) for x, label in ticks.items()],
            "bars": bars_path(0.9 * counts / (counts.max() or 1), WIDTH, HEIGHT),
        }

    @property
    def curves(self) -> list[tuple[str, str]]:
        """The path and the colour of each term, as far as what has been typed makes one."""
        typed = getattr(self, "cleaned_data", {})
        changed = {name: typed[name] for name in self.changed_data if name in typed}
        changes, curves = self._changes(changed) if typed else {}, []
        for at, term in enumerate(self.scale.terms):
            try:
                with editing.refusing():
                    outline = replace(term, **changes.get(at, {})).outline
            except InputError:
                continue
            path = outline_path(outline, self.histogram.window, WIDTH, HEIGHT)
            curves.append((path, term_color(self.scale, [at])))
        return curves

    @property
    def rows(self) -> list[dict[str, Any]]:
        joined = {at for group in self.shared_corners for at, _ in group}
        return [
            {
                "position": at,
                "label": self.scale.term_names[at],
                "color": term_color(self.scale, [at]),
                "name": self[f"name-{at}"],
                "numbers": [
                    (PARAMETER_TITLES[p], self[f"{p}-{at}"])
                    for p in self.scale.terms[at].parameters
                ],
                "is_free": at not in joined,
            }
            for at in self.scale.in_order
        ]

    @property
    def handles(self) -> list[Handle]:
        shared = self.shared_corners
        groups = {corner: number for number, group in enumerate(shared) for corner in group}
        handles = []
        for at, term in enumerate(self.scale.terms):
            color = term_color(self.scale, [at])
            for parameter, value in term.parameters.items():
                field = self[f"{parameter}-{at}"]
                if parameter in term.corners:
                    height = {"left": 0, "right": 0, "middle": 0.5}.get(parameter, 1)
                    handles.append(Handle(field, at, color, height, groups.get((at, parameter))))
                elif parameter in WIDTHS:
                    corner, direction = WIDTHS[parameter]
                    place = np.array(term.parameters[corner] + direction * value)
                    height = round(float(term.outline.membership(place)), 2)
                    origin = self[f"{corner}-{at}"].auto_id
                    handles.append(Handle(field, at, color, height, None, origin, direction))
        return handles
