"""A check's result, made ready for the model's page and for its report."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.html import format_html

from apps.core.models import State
from apps.core.viewer import Viewer
from apps.rulebases.models import Check, StoredModel
from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.checking.results import (
    CheckResult,
    InputShift,
    RuleShare,
    Shift,
    most_moved,
)
from fuzzyweb.engine.model.checking.scoring import FEWEST_ROWS
from fuzzyweb.engine.model.explaining.sentences import MOST_LABELS
from fuzzyweb.engine.model.record.reference import Outcomes

MOST_CARDS, MOST_INPUTS, MOST_RULES, MOST_FINDINGS = 9, 40, 25, 12


def visible_checks(stored: StoredModel, viewer: Viewer) -> QuerySet[Check]:
    """The finished ones, newest first. The histograms of a handful of rows would give them away."""
    fewest = 0 if viewer.sees_rows else FEWEST_ROWS
    return stored.checks.filter(state=State.FINISHED, n_rows__gte=fewest).defer("document")


class Card(NamedTuple):
    """Both histograms of one column, with a line for each bin."""

    title: str
    shift: Shift
    has_changed: bool

    @property
    def lines(self) -> list[tuple[str, float, float, float, float]]:
        """Each bin's label, its two shares, and the lengths of their bars."""
        bins = self.shift.bins
        longest = max(max(each.before, each.now) for each in bins)
        return [(b.label, b.before, b.now, b.before / longest, b.now / longest) for b in bins]


@dataclass
class CheckDisplay:
    result: CheckResult
    model: RuleBase

    @property
    def findings(self) -> list[str]:
        sentences = [each.sentence for each in self.result.findings]
        if (more := len(sentences) - MOST_FINDINGS) > 1:
            sentences[MOST_FINDINGS:] = [f"And {more:,} more."]
        return sentences

    @cached_property
    def _changed(self) -> set[str]:
        return {each.subject for each in self.result.findings}

    @property
    def inputs(self) -> list[tuple[InputShift, bool, str]]:
        """Each with whether it has changed, and its small picture."""
        shown = self.result.inputs[:MOST_INPUTS]
        return [(each, each.name in self._changed, paired_bars(each)) for each in shown]

    @property
    def n_more_inputs(self) -> int:
        return max(0, len(self.result.inputs) - MOST_INPUTS)

    @property
    def input_cards(self) -> list[Card]:
        changed = [each for each in self.result.inputs if each.bins and each.name in self._changed]
        return [Card(each.name, each, True) for each in changed[:MOST_CARDS]]

    @property
    def answer_cards(self) -> list[Card]:
        result, model = self.result, self.model
        cards = []
        if result.chances:
            title = f"Its {model.wording.chance_title} of “{model.positive_class}”"
            cards.append(Card(title, result.chances, result.chances.has_shifted))
        if result.answers:
            cards.append(Card("Its answers", result.answers, result.answers.has_shifted))
        if result.target:
            has_changed = any(each.cause == "target" for each in result.findings)
            cards.append(Card(f"The true {model.target}", result.target, has_changed))
        return cards

    @property
    def rules(self) -> list[tuple[RuleShare, str]]:
        """Those that have moved most, in their order, each with its conditions."""
        model = self.model
        return [
            (each, model.wording.conditions(model.rules[each.rule - 1], False, MOST_LABELS))
            for each in most_moved(self.result.rules, MOST_RULES)
        ]

    @property
    def outcomes(self) -> list[tuple[str, Outcomes]]:
        score = self.result.score
        columns = {"Held out": score.expected_outcomes, "New": score.outcomes} if score else {}
        return [(f"{title}: {each.n_rows:,} rows", each) for title, each in columns.items() if each]


def paired_bars(shift: Shift) -> str:
    """The training rows and the new ones side by side in each bin."""
    if not shift.bins:
        return ""
    tallest = max(max(each.before, each.now) for each in shift.bins)

    def path(shares: list[float], offset: int) -> str:
        heights = (max(3, 100 * share / tallest) if share else 0 for share in shares)
        return "".join(f"M{10 * at + offset} 100v-{h:.0f}h4V100z" for at, h in enumerate(heights))

    return format_html(
        '<svg class="paired" viewBox="0 0 {} 100" preserveAspectRatio="none" aria-hidden="true">'
        '<path class="before" d="{}"/><path class="now" d="{}"/></svg>',
        10 * max(len(shift.bins), 10),
        path([each.before for each in shift.bins], 0),
        path([each.now for each in shift.bins], 4),
    )
