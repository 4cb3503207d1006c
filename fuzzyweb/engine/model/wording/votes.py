"""The wording of rules that add evidence for classes."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.consequents import AnyConsequent
from fuzzyweb.engine.model.parts import require
from fuzzyweb.engine.model.reasoning.additive import Vote
from fuzzyweb.engine.model.reasoning.product import LARGEST_EXPONENT
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.wording.additive import PUSH_DIGITS, AdditiveWording, change_words
from fuzzyweb.engine.model.wording.records import Conclusion, Entered, Entry, Firing, Total, Working
from fuzzyweb.engine.model.words import factor_words, listed, number, percent, rounded, signed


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
        return f"the evidence that {claim} {change_words(parts, parts.words)} ({parts.numbers})"

    def working(self, firings: list[Firing], evidence: Sequence[float], answer: float) -> Working:
        if not self.common_claim:
            return Working(firings)
        first = self._log_odds("Start", self.reasoning.start)
        last = self._log_odds("Together", evidence)
        note = f"{last.note}, which is 1 ÷ (1 + e to the power {signed(-last.amount, 3)})"
        return Working(firings, first=first, last=last._replace(note=note))

    origin_remark = (
        "The first line has the rows’ average evidence, so its chance differs from the class’s"
        " share of the rows."
    )

    def moved(self, label: int) -> str:
        return f"odds of “{self.model.classes[label]}”"

    def push_figures(self, pushes: Floats) -> Floats:
        """A divisor is given as a negative number."""
        factors = np.exp(np.minimum(np.abs(pushes), LARGEST_EXPONENT))
        return np.where(pushes < 0, -1, 1) * rounded(factors, PUSH_DIGITS)

    def figure_words(self, figure: float) -> str:
        factor = float(f"{abs(figure):.{PUSH_DIGITS}g}")  # Huge odds are not known to the unit.
        return f"{'÷' if figure < -1 else '×'} {number(factor, PUSH_DIGITS)}"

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
