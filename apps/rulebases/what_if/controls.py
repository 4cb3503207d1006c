"""The fields with which a reader changes a case."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.cells import numerals

SLIDER_STEPS = 200
NEW_CATEGORY = "new"  # in an address, for one that the training rows did not have


def in_address(variable: Input, cell: float) -> str:
    """A cell as the address of a page gives it."""
    if variable.calendar and variable.is_known(cell):
        return variable.cell_words(cell)
    return NEW_CATEGORY if variable.is_unseen(cell) else numerals.spell(cell)


class Option(NamedTuple):
    value: str
    label: str
    is_selected: bool


@dataclass
class Control:
    """The field for one input. It is sent only once changed, so a row's values stay out of URLs."""

    index: int
    variable: Input
    value: float
    is_changed: bool
    unseen: str
    term: int | None = None  # for a number that is chosen by its terms, the one that it stands for

    @property
    def options(self) -> list[Option]:
        """What there is to choose from. There is nothing for a number that is typed."""
        variable, names = self.variable, self.variable.term_names
        if variable.labels:
            blank = Option("", "(missing)", math.isnan(self.value))
            is_new = bool(variable.is_unseen(self.value))
            new = Option(NEW_CATEGORY, self.unseen or "(a new category)", is_new)
            known = [Option(str(at), name, at == self.value) for at, name in enumerate(names)]
            return [blank, *known, new] if math.isnan(variable.blank) else [*known, new]
        if self.term is None:
            return []
        centres = variable.centres.tolist()
        options = [Option(repr(x), name, False) for x, name in zip(centres, names, strict=True)]
        label = names[self.term]
        if self.value != centres[self.term]:
            label += f" (at {variable.cell_words(self.value)})"
        options[self.term] = Option(repr(self.value), label, True)
        return options

    @property
    def text(self) -> str:
        """Without the noise in the last digits of a number that was stored in single precision."""
        if self.variable.calendar and self.variable.is_known(self.value):
            return self.variable.cell_words(self.value)
        value, short = self.value, float(f"{self.value:.7g}")
        is_close = abs(short - value) < 10.0**-self._decimals / 100
        return numerals.spell(short if is_close and not self.is_changed else value)

    @property
    def slider(self) -> dict[str, str]:
        """Round steps that cover the training range, and where the knob stands."""
        decimals, (low, high) = self._decimals, self.variable.span
        step = 10.0**-decimals
        counts = {"min": math.floor(low / step), "max": math.ceil(high / step), "step": 1}
        knob = self.value if self.variable.is_known(self.value) else self.variable.fill
        numbers = {name: round(count * step, decimals) for name, count in counts.items()}
        return {name: repr(number) for name, number in (numbers | {"value": knob}).items()}

    @property
    def _decimals(self) -> int:
        low, high = self.variable.span
        step = high / SLIDER_STEPS - low / SLIDER_STEPS
        decimals = -math.floor(math.log10(max(step, 1e-300)))
        return min(decimals, 0) if self.variable.is_whole else decimals
