"""The wording of rules that each give an answer of their own."""

import math
from collections.abc import Sequence
from typing import TypeVar

from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.base import Competing
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.reasoning.winner import Poll, SingleWinner
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.wording.base import Wording, limit_entries, limit_words
from fuzzyweb.engine.model.wording.records import Conclusion, Entry, Firing, Total, Working

C = TypeVar("C", bound=Competing)


class CompetingWording(Wording[C]):
    default_title = "default"
    size_title = "weight"
    weight_title = "Weight"
    weight_help = "From 0 to 1: how much say the rule has beside others that apply."
    effect_title = "Strength"
    no_reason = "No rule speaks for this class, which lies between those of the rules that match"
    rows_title = "Covers"
    importance_note = "how far the answers move when its values are shuffled"
    cell_note = "the rules that hold there"
    empty_cell = "No rule reaches it"

    def __init__(self, model: Vocabulary, reasoning: C) -> None:
        super().__init__(model, reasoning)
        self.otherwise = model.answer_words(reasoning.otherwise)
        self.conclusion_title = f"Then {model.target} is"

    def conclusion(self, rule: Rule) -> str:
        weight = f" (weight {rule.weight:.3g})" if rule.weight != 1 else ""
        return f"{self.model.target} is {rule.consequent.words(self.model)}{weight}"

    def conclusion_parts(self, rule: Rule) -> Conclusion:
        consequent = rule.consequent
        return Conclusion(consequent.words(self.model), self.consequent_numbers(consequent))

    def default_entries(self) -> list[Entry]:
        title = "answer where no rule applies"
        return [Entry("otherwise", title, self.reasoning.otherwise, self.model.classes)]


class AverageWording(CompetingWording[Average]):
    description = (
        "The answer is an average of what the matching rules say (Sugeno). A closer match gives a"
        " rule more say, and so does a larger weight."
    )
    effect_title = "Adds"

    def __init__(self, model: Vocabulary, reasoning: Average) -> None:
        super().__init__(model, reasoning)
        self.limits = limit_words(model, reasoning)

    def default_entries(self) -> list[Entry]:
        return [*super().default_entries(), *limit_entries(self.reasoning)]

    def working(self, firings: list[Firing], evidence: Sequence[float], answer: float) -> Working:
        strength = math.fsum(firing.strength for firing in firings)
        firings = [each._replace(contribution=each.contribution / strength) for each in firings]
        mean = math.fsum(firing.contribution for firing in firings)
        together = Total("Together", answer, "each rule adds its say times its value")
        if not firings or self.reasoning.limited(mean) == mean:
            return Working(firings, start=0.0 if firings else answer, last=together)
        working = Working(firings, start=answer - mean, last=together._replace(amount=mean))
        return self._at_limit(working, mean, answer)


class WinnerWording(CompetingWording[SingleWinner]):
    description = (
        "One rule decides (single winner): the one that the case matches best, after each match is"
        " multiplied by the rule’s certainty. If rules for several classes tie, the earlier class"
        " wins."
    )
    weight_title = "Certainty"
    weight_help = "From 0 to 1. The best match times certainty wins."
    last_step = "Each class is as strong as its best rule"

    def working(self, firings: list[Firing], evidence: Sequence[float], answer: float) -> Working:
        winners = (each for each in firings if each.stance > 0)
        return Working(firings, winner=next(winners, None))


class PollWording(CompetingWording[Poll]):
    description = (
        "Every rule that the case matches counts for its class, by its match times its"
        " certainty. The class with the largest total wins, and in a tie the earlier one."
    )
    weight_title = "Certainty"
    weight_help = "From 0 to 1. A rule counts for its match times its certainty."
    last_step = "Each class adds up its rules"


class MamdaniWording(CompetingWording[Mamdani]):
    last_step = "The shape balances at the answer"
    layers = (
        ("Inputs", "the values"),
        ("Terms", "how true each word is (membership)"),
        ("Rules", "how well each matches (firing strength)"),
        ("Output terms", "how far each is raised"),
        ("Answer", "the balance point (centroid)"),
    )

    def __init__(self, model: Vocabulary, reasoning: Mamdani) -> None:
        super().__init__(model, reasoning)
        how = "cut off at" if reasoning.implication == "minimum" else "scaled by"
        joined = "added up" if reasoning.aggregation == "sum" else "laid over each other"
        nearest = "the class nearest to " if model.classes else ""
        self.description = (
            f"Each matching rule’s output term is {how} the rule’s strength, and these shapes are"
            f" {joined}. The answer is {nearest}the point where the whole balances"
            " (Mamdani’s centroid)."
        )
