"""The wording of rules that move the answer from a start."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.consequents import AnyConsequent
from fuzzyweb.engine.model.parts import require
from fuzzyweb.engine.model.reasoning.additive import Additive, Sum, Vote
from fuzzyweb.engine.model.reasoning.product import LARGEST_EXPONENT
from fuzzyweb.engine.model.rules import Leaf, Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.wording.base import Wording, limit_entries, limit_words
from fuzzyweb.engine.model.wording.records import Conclusion, Entered, Entry, Firing, Total, Working
from fuzzyweb.engine.model.wording.slopes import Slope, slope_of
from fuzzyweb.engine.model.words import (
    Phrase,
    factor_words,
    listed,
    number,
    percent,
    rounded,
    signed,
)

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
        if self.slope(rule) or not firing.neutral:
            return ""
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
        self.limits = limit_words(reasoning)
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
        return f"{self.model.target} {_by(parts, parts.words)}"

    def working(self, firings: list[Firing], evidence: Sequence[float], answer: float) -> Working:
        """Where the sum passes a limit, the rules that push that way share what is left."""
        start = self.reasoning.start
        unlimited = start + math.fsum(firing.contribution for firing in firings)
        working = Working(firings, start, Total("Start", start), Total("Together", unlimited))
        excess = unlimited - answer
        pushing = math.fsum(f.contribution for f in firings if f.contribution * excess > 0)
        if self.reasoning.limited(unlimited) == unlimited or not pushing:
            return working
        kept = 1 - excess / pushing
        scaled = [
            f._replace(contribution=f.contribution * kept) if f.contribution * excess > 0 else f
            for f in firings
        ]
        limit = f"never {'above' if excess > 0 else 'below'} {number(answer)}"
        note = f"The rules come to {number(unlimited)}, but the answer is {limit}."
        further = (Total("Limit", answer, f"{self.model.target} is {limit}"),)
        return working._replace(firings=scaled, further=further, note=note)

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
            return f"{self.model.target} {_by(parts, parts.numbers)}"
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
        return ", ".join(filter(None, (note, super().effect_note(rule, firing))))

    def push_figures(self, pushes: Floats) -> Floats:
        return rounded(np.exp(np.minimum(pushes, LARGEST_EXPONENT)), PUSH_DIGITS)

    def figure_words(self, figure: float) -> str:
        return f"× {number(figure, PUSH_DIGITS)}"


class VoteWording(AdditiveWording[Vote]):
    """With two classes, all evidence is worded as log odds of the positive one."""

    description = (
        "Every case starts with the same chances. Each rule adds evidence for a class, or takes"
        " some away, and a part of that if the case matches only partly."
    )
    conclusion_title = "Then evidence"
    chance_title = "chance"
    chance_note = ""
    size_title = "evidence"
    weight_help = "Against the class if negative. 0.7 doubles its odds."
    last_step = "The evidence becomes chances"
    last_step_note = (
        "Each class gets e (2.718) to the power of its evidence, and its chance is its share of"
        " the sum of these (the softmax)."
    )

    def __init__(self, model: Vocabulary, reasoning: Vote) -> None:
        super().__init__(model, reasoning)
        if model.positive_class:
            self.common_claim = self._claim(model.positive)
            self.conclusion_title = f"Then evidence that {self.common_claim}"
            self.description = (
                "Every case starts with the same chance. Each rule adds evidence that"
                f" {self.common_claim}, or takes some away, and a part of that if"
                " the case matches only partly. Evidence of +0.7 doubles the odds."
            )
        self.start = self._chance_words(reasoning.start)
        self.exact_starts = dict(zip(model.classes, reasoning.start, strict=True))

    def conclusion(self, rule: Rule) -> str:
        parts = self.conclusion_parts(rule)
        claim = self._claim(self.reasoning.spoken_class(self.model, rule))
        return f"evidence {parts.words} that {claim} ({parts.numbers})"

    def _push_parts(self, rule: Rule, push: float, digits: int | None = None) -> Conclusion:
        spoken = self.reasoning.spoken_class(self.model, rule)
        odds = math.exp(min(abs(push), 700))
        factor = factor_words(float(f"{odds:.2g}") if odds >= 100 else odds, 2)
        label = "" if self.common_claim else self.model.classes[spoken]
        return Conclusion(
            signed(push, 3), f"odds {'×' if push >= 0 else '÷'} {factor}", label, push
        )

    def _movement(self, rule: Rule) -> str:
        parts = self.conclusion_parts(rule)
        claim = self._claim(self.reasoning.spoken_class(self.model, rule))
        return f"the evidence that {claim} {_by(parts, parts.words)} ({parts.numbers})"

    def working(self, firings: list[Firing], evidence: Sequence[float], answer: float) -> Working:
        if not self.common_claim:
            return Working(firings)
        first = self._log_odds("Start", self.reasoning.start)
        last = self._log_odds("Together", evidence)
        note = f"{last.note}, which is 1 ÷ (1 + e to the power {signed(-last.amount, 3)})"
        return Working(firings, first=first, last=last._replace(note=note))

    def moved(self, label: int) -> str:
        return f"odds of “{self.model.classes[label]}”"

    def push_figures(self, pushes: Floats) -> Floats:
        """A divisor is given as a negative number."""
        factors = np.exp(np.minimum(np.abs(pushes), LARGEST_EXPONENT))
        return np.where(pushes < 0, -1, 1) * rounded(factors, PUSH_DIGITS)

    def figure_words(self, figure: float) -> str:
        return f"{'÷' if figure < -1 else '×'} {number(abs(figure), PUSH_DIGITS)}"

    def level_title(self, label: int) -> str:
        return f"chance of “{self.model.classes[label]}”"

    def level_words(self, level: float) -> str:
        return percent(self.reasoning.chances([level, 0.0])[0])

    def entries(self, rule: Rule | None) -> list[Entry]:
        push = self.reasoning.push(self.model, rule) if rule else None
        evidence = Entry("weight", "evidence", push, help=self._amount_help(rule, self.weight_help))
        if self.common_claim:
            return [evidence._replace(title=f"evidence that {self.common_claim}")]
        return [super().entries(rule)[0]._replace(title="class"), evidence]

    def concluded(self, entered: Entered) -> tuple[AnyConsequent, float]:
        return super().concluded({"consequent": self.model.positive, **entered})

    def default_entries(self) -> list[Entry]:
        labels = self.model.classes
        chances = self.reasoning.chances(self.reasoning.start)
        title = "starting chance of “{}” in percent"
        return [
            Entry(f"chance-{at}", title.format(labels[at]), 100 * float(chances[at]))
            for at in ([self.model.positive] if self.common_claim else range(len(labels)))
        ]

    def with_default(self, entered: Entered) -> Vote:
        """Among many classes, the chances are scaled so that they add up to 100."""
        rest = 100 - sum(entered.values())
        chances = [entered.get(f"chance-{at}", rest) for at in range(len(self.model.classes))]
        require(min(chances) > 0, "A chance must lie between 0 and 100 percent.")
        start = tuple(math.log(each / sum(chances)) for each in chances)
        return replace(self.reasoning, start=start)

    def _claim(self, position: int) -> str:
        return f"{self.model.target} is {self.model.classes[position]}"

    def _log_odds(self, title: str, evidence: Sequence[float]) -> Total:
        positive = self.model.positive
        return Total(
            title, evidence[positive] - evidence[1 - positive], self._chance_words(evidence)
        )

    def _chance_words(self, evidence: Sequence[float]) -> str:
        chances = [
            percent(chance) if chance >= 1e-6 else "under 0.0001%"
            for chance in self.reasoning.chances(evidence)
        ]
        if self.common_claim:
            return f"a chance of {chances[self.model.positive]} that {self.common_claim}"
        pairs = zip(chances, self.model.classes, strict=True)
        return f"chances of {listed([f'{chance} for {label}' for chance, label in pairs])}"


def _by(parts: Conclusion, change: str) -> str:
    """A change with its sign, such as "-20%", as a verb and an amount: "falls by 20%"."""
    verb = "falls" if change.startswith("-") else "rises"
    return f"{verb} by {'up to ' if parts.is_at_most else ''}{change[1:]}"
