"""The wording of rules that add to a number, or multiply it."""

import math
from collections.abc import Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.parts import require
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.product import LARGEST_EXPONENT
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.wording.additive import PUSH_DIGITS, AdditiveWording, change_words
from fuzzyweb.engine.model.wording.base import limit_entries, limit_words
from fuzzyweb.engine.model.wording.records import Conclusion, Entered, Entry, Firing, Total, Working
from fuzzyweb.engine.model.words import factor_words, number, percent, rounded, signed


class SumWording(AdditiveWording[Sum]):
    description = (
        "Every case has the same start. Each rule adds its amount, or a part of it if the case"
        " matches only partly."
    )
    verb = "add to"
    amount_title = "amount"
    amount_help = "What the rule adds where it holds fully. A negative amount subtracts."
    weight_help = "From 0 to 1. The amount is multiplied by it."

    def __init__(self, model: Vocabulary, reasoning: Sum) -> None:
        super().__init__(model, reasoning)
        self.start = f"{model.target} = {number(reasoning.start)}{model.per_exposure}"
        self.exact_starts = {"": reasoning.start}
        self.limits = limit_words(model, reasoning)
        self.conclusion_title = f"Then {self.verb} {model.target}"

    def conclusion(self, rule: Rule) -> str:
        return f"{self.model.target} {self.conclusion_parts(rule).words}"

    def conclusion_parts(self, rule: Rule) -> Conclusion:
        if rule.consequent.inputs:
            weight = f"{rule.weight:.3g} × " if rule.weight != 1 else ""
            return Conclusion(f"+{weight}({rule.consequent.words(self.model)})", push=0.0)
        return super().conclusion_parts(rule)

    def _push_parts(self, rule: Rule, push: float, digits: int | None = None) -> Conclusion:
        return Conclusion(signed(push, digits or 4), push=push)

    def exact_conclusion(self, rule: Rule) -> tuple[str | float, float]:
        """An amount stands as a weight, in the column of the start that it is added to."""
        if rule.consequent.inputs:
            return super().exact_conclusion(rule)
        return "", self.reasoning.push(self.model, rule)

    def _movement(self, rule: Rule) -> str:
        parts = self.conclusion_parts(rule)
        return f"{self.model.target} {change_words(parts, parts.words)}"

    def working(self, firings: list[Firing], evidence: Sequence[float], answer: float) -> Working:
        """Where the sum passes a limit, the rules that push that way share what is left."""
        start = self.reasoning.start
        unlimited = start + math.fsum(firing.contribution for firing in firings)
        working = Working(firings, start, Total("Start", start), Total("Together", unlimited))
        if self.reasoning.limited(unlimited) == unlimited:
            return working
        excess = unlimited - answer
        pushing = math.fsum(f.contribution for f in firings if f.contribution * excess > 0)
        kept = max(1 - excess / pushing, 0.0) if pushing else 0.0
        firings = [
            f._replace(contribution=f.contribution * kept) if f.contribution * excess > 0 else f
            for f in firings
        ]
        if not kept:  # The start itself lies beyond the limit, and gives up the rest.
            start = answer - math.fsum(firing.contribution for firing in firings)
        return self._at_limit(working._replace(firings=firings, start=start), unlimited, answer)

    def moved(self, label: int) -> str:
        return self.model.target + self.model.per_exposure

    def push_figures(self, pushes: Floats) -> Floats:
        return rounded(pushes, PUSH_DIGITS)

    def figure_words(self, figure: float) -> str:
        return signed(figure, PUSH_DIGITS)

    def level_words(self, level: float) -> str:
        answer = self.reasoning.moved(level)
        return "0" if abs(answer) < 1e-12 * abs(level) else number(answer)  # 0, but for rounding

    def limit_at(self, level: float) -> str:
        unlimited = self.reasoning.moved(level)
        answer = self.reasoning.limited(unlimited)
        return number(answer) if answer != unlimited else ""

    def entries(self, rule: Rule | None) -> list[Entry]:
        """A weight says nothing that the amount cannot, so it is offered only if there is one."""
        amount, weight, *slopes = super().entries(rule)
        amount = amount._replace(
            title=self.amount_title, help=self._amount_help(rule, self.amount_help)
        )
        return [amount, *slopes] if weight.value == 1 else [amount, weight, *slopes]

    def default_entries(self) -> list[Entry]:
        return [
            Entry("start", "start", self.reasoning.start, help="The answer where no rule applies."),
            *limit_entries(self.reasoning),
        ]

    def with_default(self, entered: Entered) -> Sum:
        reasoning: Sum = super().with_default(entered)
        is_within = reasoning.limited(reasoning.start) == reasoning.start
        require(is_within or reasoning == self.reasoning, "The start must lie within the limits.")
        return reasoning


class ProductWording(SumWording):
    description = (
        "Every case has the same start. Each rule multiplies it by its factor. If the case matches"
        " only partly, the factor is raised to the power of the match: half a match of × 4 is × 2."
    )
    verb = "multiply"
    amount_title = "factor"
    amount_help = "What the answer is multiplied by where the rule holds fully: 1.2 adds 20%."
    weight_help = "From 0 to 1. The factor is raised to it."
    effect_title = "Multiplies by"
    size_title = "factor"

    def is_at_least(self, rule: Rule, size: float) -> bool:
        """Halving is as strong as doubling."""
        factor = self.push_figures(self._shown_push(rule)).item()
        return bool(max(factor, 1 / max(factor, 1e-300)) >= max(size, 1 / size))

    def _push_parts(self, rule: Rule, push: float, digits: int | None = None) -> Conclusion:
        factor = math.exp(push)
        size = percent(1 - factor) if factor < 0.1 else f"{number(100 * abs(factor - 1), 2)}%"
        change = f"{'-' if push < 0 else '+'}{size}" if factor < 2 else ""
        # The factor of one step is applied many times, so it needs a digit more.
        return Conclusion(
            f"× {factor_words(factor, digits + 1 if digits else 3)}", change, push=push
        )

    def exact_conclusion(self, rule: Rule) -> tuple[str | float, float]:
        return "×", rule.consequent.typical_answer(self.model) ** rule.weight

    def _movement(self, rule: Rule) -> str:
        parts = self.conclusion_parts(rule)
        if parts.numbers:
            return f"{self.model.target} {change_words(parts, parts.numbers)}"
        return f"{self.model.target} rises {'up to ' if parts.is_at_most else ''}{parts.words}"

    def working(self, firings: list[Firing], evidence: Sequence[float], answer: float) -> Working:
        """The change from the start is shared in proportion to the logarithms of the factors.

        This is the log-mean Divisia split (Ang, 2005), which is exact and keeps each sign.
        """
        exponent = min(math.fsum(firing.contribution for firing in firings), LARGEST_EXPONENT)
        rate = self.reasoning.start * (math.expm1(exponent) / exponent if exponent else 1)
        amounts = [firing._replace(contribution=firing.contribution * rate) for firing in firings]
        return super().working(amounts, evidence, answer)

    def effect(self, firings: Sequence[Firing]) -> float:
        return math.exp(min(super().effect(firings), LARGEST_EXPONENT))

    def effect_words(self, effect: float, layout: str) -> str:
        return f"× {number(effect)}"

    def gain_words(self, firing: Firing) -> str:
        return self.push_words(firing.gain)

    def effect_note(self, rule: Rule, firing: Firing) -> str:
        if (power := self._times(rule, firing)) in (0, 1):
            return super().effect_note(rule, firing)
        note = f"{number(math.exp(firing.gain / power))} to the power {number(power)}"
        return "; ".join(filter(None, (super().effect_note(rule, firing), note)))

    origin_remark = (
        "Rules multiply, so the first line is the geometric mean of the rows’ answers, which is"
        " smaller than their ordinary mean."
    )

    def push_figures(self, pushes: Floats) -> Floats:
        return rounded(np.exp(np.minimum(pushes, LARGEST_EXPONENT)), PUSH_DIGITS)

    def figure_words(self, figure: float) -> str:
        return f"× {number(figure, PUSH_DIGITS)}"
