"""What the wording of every kind of reasoning can be asked."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.consequents import AnyConsequent, Consequent, Linear, consequent_of
from fuzzyweb.engine.model.reasoning.base import Limited, Reasoning
from fuzzyweb.engine.model.rules import Leaf, Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.wording.records import Conclusion, Entered, Entry, Firing, Total, Working
from fuzzyweb.engine.model.wording.slopes import Slope
from fuzzyweb.engine.model.words import Phrase, number, percent

R = TypeVar("R", bound=Reasoning)


class Wording(Generic[R]):
    """One model's reasoning in words and form fields. What does not apply to it is empty."""

    description: str  # how the rules give the answer, in a sentence or two
    start = ""  # what every case starts with
    exact_starts: Mapping[str, float] = {}  # the same in numbers: by class, or under ""
    otherwise = ""  # the answer where no rule applies, if there is no start
    limits = ""  # what the answer never is: "below 0"
    common_claim = ""  # what all rules give evidence about: "deny is yes"
    layers: Sequence[tuple[str, str]] = ()  # the titles and notes of its drawing as a network

    chance_title = "share"  # only "chance" is fitted to be a probability
    chance_note = "Its shares are not fitted to be chances."
    conclusion_title: str  # over the `conclusion_parts` of all rules
    default_title: str  # of what a case gets from no rule
    size_title: str  # of `Reasoning.size`
    weight_title = ""  # of a rule's weight, if that is shown beside its conclusion
    weight_help: str
    effect_title: str  # of what a rule does in one case
    last_step = ""  # how the rules' totals become the answer, as a heading
    last_step_note = ""
    no_reason: str  # in place of the reasons of a case that has none
    rows_title: str  # of the share of rows for which a rule holds
    importance_note: str  # what an input's importance is a share of
    cell_note: str  # what a cell of the decision table shows
    empty_cell: str  # why a cell shows nothing
    idle_rule_note = ""  # on a rule that a cell lists though it does nothing there

    def __init__(self, model: Vocabulary, reasoning: R) -> None:
        self.model = model
        self.reasoning = reasoning
        if exposure := model.exposure:
            self.description += f" That gives a rate, which is multiplied by {exposure.name}."

    # A rule

    def sentence(self, rule: Rule, with_numbers: bool, most_labels: int | None = None) -> str:
        return f"{self.premise(rule, with_numbers, most_labels)} THEN {self.conclusion(rule)}"

    def premise(self, rule: Rule, with_numbers: bool, most_labels: int | None = None) -> str:
        """A rule's sentence up to its conclusion. Lists of categories are cut to `most_labels`."""
        if slope := self.slope(rule):
            return slope.text()
        return f"IF {self.conditions(rule, with_numbers, most_labels)}"

    def conditions(self, rule: Rule, with_numbers: bool, most_labels: int | None = None) -> str:
        """Where a rule holds."""
        return rule.antecedent.words(
            lambda each: self.phrase(rule, each).shortened(most_labels).text(with_numbers)
        )

    def phrase(self, rule: Rule, condition: Leaf) -> Phrase:
        """One of a rule's conditions, as it reads in that rule."""
        return condition.phrase(self.model.inputs[condition.input])

    def slope(self, rule: Rule) -> Slope | None:
        """The rule as a piece of a curve or as a trend, if it reads so and not as IF and THEN."""
        return None

    def conclusion(self, rule: Rule) -> str:
        """What follows THEN."""
        raise NotImplementedError

    def conclusion_parts(self, rule: Rule) -> Conclusion:
        raise NotImplementedError

    def exact_conclusion(self, rule: Rule) -> tuple[str | float, float]:
        """What a rule concludes and its weight, for a table. A plain number is not rounded."""
        if self.model.choices or rule.consequent.inputs:
            return rule.consequent.words(self.model), rule.weight
        return rule.consequent.typical_answer(self.model), rule.weight

    def consequent_numbers(self, consequent: Consequent) -> str:
        """What a consequent's words stand for, if they are an output term's name."""
        model = self.model
        if not model.output:
            return ""
        meant = self.stands_for(consequent)
        if not model.classes:
            return "" if consequent.words(model) == f"about {meant}" else f"stands for {meant}"
        return "" if meant == consequent.words(model) else f"class {meant}"

    def stands_for(self, term: Consequent) -> str:
        """The answer that a full match of an output term alone gives."""
        model = self.model
        assert model.output is not None
        if term.choice in self.reasoning.idle_terms(model):
            return "nothing, as it has no area"
        answer = self.reasoning.lone_answer(model, term)
        return model.answer_words(answer) if model.classes else model.output.cell_words(answer)

    def is_at_least(self, rule: Rule, size: float) -> bool:
        """Whether the figure that is shown for a rule's `size_title` reaches this one."""
        return round(rule.weight, 2) >= size

    # A case

    def working(self, firings: list[Firing], evidence: Sequence[float], answer: float) -> Working:
        """Work a case by hand. Each firing comes with what it put into its bin."""
        return Working(firings)

    def _at_limit(self, working: Working, unlimited: float, answer: float) -> Working:
        """With the step from what the rules come to, to the limit that is the answer."""
        side = "above" if unlimited > answer else "below"
        limit = f"never {side} {number(answer)}{self.model.per_exposure}"
        return working._replace(
            further=(Total("Limit", answer, f"{self.model.target} is {limit}"),),
            note=f"The rules come to {number(unlimited)}, but the answer is {limit}.",
        )

    def effect(self, firings: Sequence[Firing]) -> float:
        """What these rules together do in one case, on the scale on which they are worded."""
        return math.fsum(firing.contribution for firing in firings)

    def effect_words(self, effect: float, layout: str) -> str:
        """An `effect`, where `layout` is the format of an answer."""
        return format(effect, layout)

    def gain_words(self, firing: Firing) -> str:
        """What a rule does in one case, where rules add up, as briefly as its conclusion."""
        raise NotImplementedError

    def match_words(self, rule: Rule, firing: Firing) -> str:
        """How much of a rule applies to one case."""
        return percent(firing.degree)

    def effect_note(self, rule: Rule, firing: Firing) -> str:
        """How a rule's effect arises, unless it is simply its amount times its match."""
        return ""

    # An input's push from the average row, where rules add up

    origin_remark = ""  # why that row's answer is not the mean of the answers

    def moved(self, label: int) -> str:
        """What pushes move, given the class that they are about: "price", "odds of bad"."""
        raise NotImplementedError

    def push_figures(self, pushes: Floats) -> Floats:
        """The rounded amounts or factors that people read."""
        raise NotImplementedError

    def figure_words(self, figure: float) -> str:
        """One of the `push_figures`, with its sign or operator."""
        raise NotImplementedError

    def push_words(self, push: float) -> str:
        return self.figure_words(self.push_figures(np.array(push)).item())

    def level_title(self, label: int) -> str:
        """What `level_words` give: "price", "chance of bad"."""
        return self.moved(label)

    def level_words(self, level: float) -> str:
        """The answer before any limit, or the chance, at a place on the `Line`."""
        raise NotImplementedError

    def limit_at(self, level: float) -> str:
        """The limit that the answer is held to at a place on the `Line`, if any."""
        return ""

    # Forms

    def entries(self, rule: Rule | None) -> list[Entry]:
        """What a person enters for a rule's conclusion, with that rule's values if it exists."""
        value, slopes = rule.consequent.coefficients if rule else (None, {})
        weight = rule.weight if rule else 1.0
        entries = [
            Entry("consequent", "answer", value, self.model.choices),
            Entry("weight", self.weight_title.lower() or "weight", weight, help=self.weight_help),
        ]
        if Linear in self.reasoning.consequents and not self.model.choices:
            entries += [
                Entry(f"slope-{at}", f"slope of {each.name}", slopes.get(at), is_optional=True)
                for at, each in enumerate(self.model.inputs)
                if each.takes_slope
            ]
        return entries

    def concluded(self, entered: Entered) -> tuple[AnyConsequent, float]:
        """The consequent and the weight that values for the `entries` give."""
        value = entered["consequent"]
        slopes = tuple(
            (index, slope)
            for index in range(len(self.model.inputs))
            if (slope := entered.get(f"slope-{index}"))
        )
        consequent = Linear(value, slopes) if slopes else consequent_of(self.model, value)
        return consequent, entered.get("weight", 1.0)

    def subject(self, rule: Rule) -> Hashable:
        """A second rule with the same conditions and the same subject would say nothing new."""
        return rule.consequent

    def default_entries(self) -> list[Entry]:
        """What a person enters for the answer that a case gets from no rule."""
        raise NotImplementedError

    def with_default(self, entered: Entered) -> Any:
        """The same reasoning, with these values for its `default_entries`."""
        return replace(self.reasoning, **entered)  # type: ignore[type-var]


def limit_words(model: Vocabulary, reasoning: Limited) -> str:
    """Where there is an exposure, it is the rate that is limited."""
    ends = {"below": reasoning.lowest, "above": reasoning.highest}
    words = " or ".join(f"{side} {number(at)}" for side, at in ends.items() if at is not None)
    return words and words + model.per_exposure


def limit_entries(reasoning: Limited) -> list[Entry]:
    return [
        Entry("lowest", "lowest answer", reasoning.lowest, is_optional=True),
        Entry("highest", "highest answer", reasoning.highest, is_optional=True),
    ]
