"""What sums, products and votes word alike: rules that move the answer from a start."""

import math
from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.reasoning.additive import Additive
from fuzzyweb.engine.model.rules import Leaf, Rule
from fuzzyweb.engine.model.wording.base import Wording
from fuzzyweb.engine.model.wording.records import Conclusion, Firing
from fuzzyweb.engine.model.wording.slopes import Slope, slope_of
from fuzzyweb.engine.model.words import Phrase, number, percent, rounded, signed

A = TypeVar("A", bound=Additive)

PUSH_DIGITS = 3


class AdditiveWording(Wording[A]):
    """Such a rule moves the answer gradually along a ramp, and is worded so."""

    default_title = "start"
    size_title = "effect"
    effect_title = "Adds"
    no_reason = "No input moves this case much towards its answer"
    rows_title = "Rows"
    importance_note = "how far the inputs move a row from the average one,"
    cell_note = "what each rule does at its centre"
    empty_cell = "No rule fires there"
    idle_rule_note = "Its full amount, where it does not fire"

    def slope(self, rule: Rule) -> Slope | None:
        return slope_of(rule, self.model.inputs)

    def phrase(self, rule: Rule, condition: Leaf) -> Phrase:
        return self._gradual_phrases(rule).get(condition) or super().phrase(rule, condition)

    def _gradual_phrases(self, rule: Rule) -> dict[Leaf, Phrase]:
        """The ramps of an exception, which reads "IF bmi is above 20 AND … THEN up to …"."""
        conjuncts = () if rule.consequent.inputs else rule.antecedent.conjuncts or ()
        return {
            each: phrase
            for each in conjuncts
            if each.terms and (phrase := self.model.inputs[each.input].gradual_phrase(each.terms))
        }

    def sentence(self, rule: Rule, with_numbers: bool, most_labels: int | None = None) -> str:
        premise = self.premise(rule, with_numbers, most_labels)
        parts = self.conclusion_parts(rule)
        if self.slope(rule):
            step = f" for each {parts.step}" if parts.step else ""
            sentence = f"{premise}, {self._movement(rule)}{step}"
        else:
            conclusion = self._movement(rule) if parts.is_at_most else self.conclusion(rule)
            sentence = f"{premise} THEN {conclusion}"
        return f"{sentence}, {parts.note}" if parts.note else sentence

    def _centring(self, rule: Rule) -> str:
        [variable] = (self.model.inputs[index] for index in rule.inputs)
        return f"counted from the typical {variable.cell_words(variable.fill)}"

    def conclusion_parts(self, rule: Rule) -> Conclusion:
        push = self.reasoning.push(self.model, rule)
        if slope := self.slope(rule):
            parts = self._push_parts(rule, push * slope.share, PUSH_DIGITS if slope.step else None)
            note = self._centring(rule) if slope.passes_typical else ""
            return parts._replace(step=slope.step, note=note)
        if rule.neutral_degree(self.model.inputs):
            return self._push_parts(rule, push)._replace(note=self._centring(rule))
        return self._push_parts(rule, push)._replace(is_at_most=bool(self._gradual_phrases(rule)))

    def _push_parts(self, rule: Rule, push: float, digits: int | None = None) -> Conclusion:
        """A push in words. That of one step of a trend comes with its `digits`."""
        raise NotImplementedError

    def _movement(self, rule: Rule) -> str:
        """The conclusion of a rule with a ramp, as a clause: "price rises by 20"."""
        raise NotImplementedError

    def effect(self, firings: Sequence[Firing]) -> float:
        return math.fsum(firing.gain for firing in firings)

    def effect_words(self, effect: float, layout: str) -> str:
        return format(effect, f"+{layout}")

    def gain_words(self, firing: Firing) -> str:
        return signed(firing.gain, PUSH_DIGITS)

    def match_words(self, rule: Rule, firing: Firing) -> str:
        if not (slope := self.slope(rule)):
            return super().match_words(rule, firing)
        times = self._times(rule, firing)
        if not slope.step:
            return percent(times)
        count = number(times, PUSH_DIGITS)
        return f"{count} step" if count in ("1", "-1") else f"{count} steps"

    def _times(self, rule: Rule, firing: Firing) -> float:
        """How many times a case gets the push that a rule's words state."""
        slope = self.slope(rule)
        return (firing.degree - firing.neutral) / (slope.share if slope else 1) + 0.0

    def effect_note(self, rule: Rule, firing: Firing) -> str:
        slope = self.slope(rule)
        if not firing.neutral or (slope and slope.step):
            return ""
        if slope:
            return f"{percent(firing.degree)} less the typical {percent(firing.neutral)}"
        return f"counted from a match of {percent(firing.neutral)}"

    def _amount_help(self, rule: Rule | None, usual: str) -> str:
        """A trend is worded for one step, but entered as a whole."""
        slope = self.slope(rule) if rule else None
        if not (rule and (rule.is_centred or (slope and slope.step))):
            return usual
        whole = "For the whole way from no match to a full one."
        return f"{whole} A typical case stays at the start." if rule.is_centred else whole

    def is_at_least(self, rule: Rule, size: float) -> bool:
        digits = PUSH_DIGITS if self.model.classes else 4
        return bool(rounded(np.abs(self._shown_push(rule)), digits) >= size)

    def _shown_push(self, rule: Rule) -> Floats:
        """A formula shows none, and goes by its push in the typical case."""
        return np.array(self.conclusion_parts(rule).push or self.reasoning.push(self.model, rule))

    def subject(self, rule: Rule) -> Hashable:
        """Amounts on one scale simply add up."""
        return self.reasoning.claim(self.model, rule).label


def change_words(parts: Conclusion, change: str) -> str:
    """A change with its sign, such as "-20%", as a verb and an amount: "falls by 20%"."""
    verb = "falls" if change.startswith("-") else "rises"
    return f"{verb} by {'up to ' if parts.is_at_most else ''}{change[1:]}"
