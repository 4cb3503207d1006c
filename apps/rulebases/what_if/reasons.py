"""An explanation, laid out so that a reader can follow the sum by hand."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.utils.safestring import SafeString

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.charts import centroid_figure
from apps.rulebases.display.colors import answer_color
from apps.rulebases.display.conditions import condition_chip
from apps.rulebases.display.rules import RuleDisplay, displays
from apps.ui.charts import Figure
from fuzzyweb.engine.model.explaining.explanation import Explanation
from fuzzyweb.engine.model.explaining.pictures import waterfall_table
from fuzzyweb.engine.model.explaining.sentences import shows_numbers_inline
from fuzzyweb.engine.model.explaining.waterfall import origin_notes, origin_words
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Condition
from fuzzyweb.engine.model.wording.records import Firing, Total
from fuzzyweb.engine.model.words import number, percent

MOST_RULES, MOST_CONDITIONS = 20, 200
MOST_CLASSES = 10
FAINTEST = 0.005
LARGEST_POWER = 700  # of e, in a float


class FiringLine(NamedTuple):
    """A rule that fired."""

    display: RuleDisplay
    match: str
    say: float  # its share of all the rules' strength
    size: float  # its effect against the largest
    amount: str
    note: str  # how the amount arises
    wins: bool


@dataclass
class Reasons:
    analysis: ModelAnalysis
    explanation: Explanation
    with_pictures: bool = True

    @property
    def model(self) -> RuleBase:
        return self.analysis.model

    # The answer

    @property
    def answer(self) -> str:
        classes, answer = self.model.classes, self.explanation.total
        return classes[int(answer)] if classes else format(answer, self._layout)

    @property
    def color(self) -> str:
        return answer_color(self.model, self.explanation.answer)

    @property
    def certainty(self) -> str:
        """The chance of the class, or the interval around the number, if the model has one."""
        model, found = self.model, self.explanation
        if model.calibration:
            ends = (format(end, self._layout) for end in model.bounds(found.total, USUAL_LEVEL))
            return f"{USUAL_LEVEL:.0%} interval: {' to '.join(ends)}"
        if model.positive_class:
            chance, title = percent(found.chances[model.positive]), model.wording.chance_title
            return f"The {title} of “{model.positive_class}” is {chance}"
        if model.classes and model.wording.exact_starts:
            return f"with a chance of {percent(found.chances[int(found.answer)])}"
        return ""

    @property
    def main_reasons(self) -> list[tuple[str, list[str]]]:
        """Under a title each, the reasons for the answer and the strongest one against it."""
        found = self.explanation
        reasons = [reason.text for reason in found.reasons]
        if self.model.used_inputs and self.model.reasoning.answered(np.array(found.covered)):
            reasons = reasons or [self.model.wording.no_reason]
        sides = {
            "The main reasons" if reasons[1:] else "The main reason": reasons,
            "Pulling the other way": [reason.text for reason in found.objections[:1]],
        }
        return [(title, texts) for title, texts in sides.items() if texts]

    @property
    def waterfall(self) -> str:
        waterfall = self.explanation.waterfall if self.model.used_inputs else None
        return SafeString(waterfall_table(waterfall)) if waterfall else ""

    @property
    def origin(self) -> str:
        return origin_words(self.explanation.model)

    @property
    def origin_notes(self) -> list[str]:
        return origin_notes(self.explanation.model)

    # The steps to it

    @cached_property
    def readings(self) -> list[dict[str, Any]]:
        """Each value in words, where the rules share the same few. Others show it in each rule."""
        if shows_numbers_inline(self.model) and not self.analysis.grid:
            return []
        by_input = {reading.input: reading for reading in self.explanation.readings}
        rows = []
        for index in (each for each in self.analysis.ranked_inputs if each in by_input):
            variable, reading = self.model.inputs[index], by_input[index]
            terms = [
                (condition_chip(variable, Condition(index, (term,))), percent(round(degree, 2)))
                for term, degree in reading.terms.items()
                if degree >= FAINTEST and variable.scale
            ]
            value = variable.value_words(self.explanation.case.values[index])
            rows.append(
                {"variable": variable, "value": value, "terms": terms, "note": reading.note}
            )
        return rows

    @cached_property
    def _noticeable(self) -> list[Firing]:
        """All but the rules that match so faintly that they would read as 0%."""
        firings = self.explanation.firings
        least = FAINTEST * max((abs(each.contribution) for each in firings), default=0)
        return [f for f in firings if f.degree >= FAINTEST or abs(f.contribution) >= least]

    @property
    def n_matching(self) -> int:
        return len(self._noticeable)

    @cached_property
    def lines(self) -> list[FiringLine]:
        model, firings = self.model, self.explanation.firings
        total = sum(abs(firing.strength) for firing in firings) or 1
        largest = max((abs(firing.contribution) for firing in firings), default=0) or 1
        most = MOST_CONDITIONS * len(model.rules) // (model.n_conditions or 1)
        listed = self._noticeable[: min(max(most, 1), MOST_RULES)]
        case = None if self.readings else self.explanation.case
        shown = displays(self.analysis, (f.rule for f in listed), case, self.with_pictures)
        return [
            FiringLine(
                display,
                model.wording.match_words(display.rule, firing),
                firing.strength / total,
                abs(firing.contribution) / largest,
                self._effect([firing]),
                model.wording.effect_note(display.rule, firing),
                firing == self.explanation.working.winner,
            )
            for firing, display in zip(listed, shown, strict=True)
        ]

    @property
    def rest(self) -> dict[str, Any] | None:
        """The rules too weak to list, together."""
        listed = {line.display.index for line in self.lines}
        if not (firings := [f for f in self.explanation.firings if f.rule not in listed]):
            return None
        amount = self._effect(firings) if self.end else ""
        return {"count": len(firings), "amount": amount}

    @property
    def shows_say(self) -> bool:
        """Whether the rules share out the answer among them."""
        return bool(self.end and not self.start)

    @property
    def n_columns(self) -> int:
        """Between a rule's number and what it adds."""
        return 3 + self.analysis.is_weighted + self.shows_say

    @cached_property
    def start(self) -> dict[str, str] | None:
        return self._written(self.explanation.working.first)

    @cached_property
    def end(self) -> dict[str, str] | None:
        return self._written(self.explanation.working.last)

    @property
    def further(self) -> list[dict[str, str] | None]:
        return [self._written(total) for total in self.explanation.working.further]

    @property
    def classes(self) -> list[dict[str, Any]]:
        """The leading classes with their evidence, unless a sum or a chart shows the outcome."""
        model, found = self.model, self.explanation
        if self.end or self.figure:
            return []
        rows = []
        leading = sorted(range(len(found.chances)), key=lambda at: -found.chances[at])
        for at in leading[:MOST_CLASSES]:
            row = {"name": model.classes[at], "chance": found.chances[at]}
            row |= {"color": answer_color(model, at), "is_answer": at == found.answer}
            row["total"] = self._amount(found.evidence[at])
            if (start := model.wording.exact_starts.get(model.classes[at])) is not None:
                row["start"] = self._amount(start)
                row["added"] = self._amount(found.evidence[at] - start)
                row["power"] = number(math.exp(min(found.evidence[at], LARGEST_POWER)), 3)
            rows.append(row)
        return rows

    @cached_property
    def figure(self) -> Figure | None:
        return None if self.explanation.centroid is None else centroid_figure(self.explanation)

    # Numbers

    def _effect(self, firings: list[Firing]) -> str:
        return self._amount(self.model.wording.effect(firings))

    def _amount(self, effect: float) -> str:
        layout = self._layout if self.end or self.model.classes else ".2f"  # a strength
        return self.model.wording.effect_words(effect, layout)

    def _written(self, total: Total | None) -> dict[str, str] | None:
        return {**total._asdict(), "amount": format(total.amount, self._layout)} if total else None

    @cached_property
    def _layout(self) -> str:
        """A format that gives the same decimals all down a column."""
        found = self.explanation
        if self.model.classes:
            return "z,.2f"
        parts = [firing.contribution for firing in found.firings if found.working.last]
        if output := self.model.output:
            parts.append((output.high - output.low) / 10)
        largest = max(map(abs, (found.answer, found.start, *parts)))
        if not 1e-5 < largest < 1e15:
            return ".4g"
        return f"z,.{max(0, 3 - math.floor(math.log10(largest)))}f"
