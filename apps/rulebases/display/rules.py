"""One rule with its words, colour and figures, for templates."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.utils.html import format_html

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.colors import answer_color, push_color, term_color
from apps.rulebases.display.conditions import ConditionWriter, Listing
from apps.ui.graphics import chip
from fuzzyweb.engine.analysis.rule_statistics import RuleStatistics
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.wording.records import Conclusion
from fuzzyweb.engine.model.words import counted, number, number_within, percent

FEWEST_ROWS = 3  # behind an outcome that the holder of a link may see
UNNOTICED = 0.0005  # a change of a score, or of an error by this share, that is not worth a figure


class RuleFigures(NamedTuple):
    """What a rule does on the training rows."""

    support: float
    rows: str
    share: str
    inside: str
    outside: str
    without: str
    change: str
    are_private: bool  # whether the outcomes are of so few rows that they give their cells away


def fingerprint(*parts: object) -> str:
    """What a page sends back with an edit, to show that it is about what the model has now."""
    return f"{zlib.crc32(repr(parts).encode()):08x}"


def entry(answer: str, details: str, color: str, shade: float, enabled: bool = True) -> str:
    """An answer or a rule as it stands in a cell of the decision table."""
    return format_html(
        '<span class="entry{}" style="--color: {}; --shade: {}"><b>{}</b> <span>{}</span></span>',
        "" if enabled else " off",
        color,
        f"{shade:.2f}",
        answer,
        details,
    )


def displays(
    analysis: ModelAnalysis,
    rules: Iterable[int],
    case: Case | None = None,
    with_pictures: bool = True,
    listing: Listing = "folded",
) -> list["RuleDisplay"]:
    """The rules at these positions. With a `case`, their conditions show how it matches."""
    rules = list(rules)
    writer = ConditionWriter(analysis, rules, case, with_pictures, listing)
    return [RuleDisplay(analysis, index, writer) for index in rules]


@dataclass
class RuleDisplay:
    analysis: ModelAnalysis
    index: int
    writer: ConditionWriter

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def rule(self) -> Rule:
        return self.analysis.model.rules[self.index]

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.rule.antecedent, self.rule.consequent)

    @property
    def conditions(self) -> str:
        return self.writer.write(self.rule)

    @cached_property
    def conclusion(self) -> Conclusion:
        return self.analysis.model.wording.conclusion_parts(self.rule)

    @property
    def bound(self) -> str:
        """What stands before the most of a push that grows gradually."""
        return "down to" if (self.conclusion.push or 0) < 0 else "up to"

    @cached_property
    def color(self) -> str:
        model, answers = self.analysis.model, self.analysis.lone_answers
        if self.conclusion.push is not None:
            return push_color(self.conclusion.push)
        if model.output and not model.classes:
            return term_color(model.output, [self.rule.consequent.choice or 0])
        return answer_color(model, answers[self.index], answers.min(), answers.max())

    @property
    def answer_chip(self) -> str:
        return chip(self.conclusion.words, self.color)

    @property
    def label_chip(self) -> str:
        """The class that its evidence is for, where there are many."""
        color = answer_color(self.analysis.model, self.analysis.lone_answers[self.index])
        return chip(self.conclusion.label, color) if self.conclusion.label else ""

    @property
    def size(self) -> float:
        """From 0 to 1: its push, or its weight, against the largest."""
        sizes = self.analysis.sizes
        return float(sizes[self.index] / (sizes.max() or 1))

    @property
    def role(self) -> str:
        return self.analysis.roles.get(self.index, "")

    def value_in(self, case: Case) -> float:
        """The number, or the position of the class, that it gives for a case."""
        if self.rule.consequent.inputs:
            return float(self.rule.consequent.value(self.analysis.model, case.values))
        return self.analysis.lone_answers[self.index]

    def entry(
        self, marks: str = "", value: float | None = None, scale: tuple[float, float] = (0, 0)
    ) -> str:
        """A formula is too long for a cell, so there it is shown by its `value`.

        A number's colour is then its place on the `scale` of all the values in the table.
        """
        model, words, color = self.analysis.model, self.conclusion.words, self.color
        if value is not None and not model.choices:
            color = answer_color(model, value, *scale)
            words = f"≈ {number(value)}" if self.rule.consequent.inputs else words
        elif self.conclusion.is_at_most:
            words = f"{self.bound} {words}"
        details = self.conclusion.label
        if step := self.conclusion.step:
            details = f"{details} for each {step}".strip()
        if self.analysis.is_weighted:  # In brackets beside a class, which may be a number too.
            details = ("({:.2f})" if model.classes else "{:.2f}").format(self.rule.weight)
        role = format_html(' <i class="role {0}" role="img" aria-label="{0}"></i>', self.role)
        details = format_html("{}{} {}", details, role if self.role else "", marks)
        return entry(words, details, color, self.size, self.rule.enabled)

    @cached_property
    def figures(self) -> RuleFigures | None:
        if not (found := self.analysis.statistics):
            return None
        support, without = float(found.support[self.index]), float(found.without[self.index])
        inside, outside = (
            self._outcome(each[self.index]) for each in (found.inside, found.outside)
        )
        share = _rounded(support / found.n_cases)
        rows = counted(round(support), "row") if support >= 0.5 or not support else "under 1 row"
        score, change = found.metric.format(without), _change(found, without)
        are_private = found.fewest[self.index] < FEWEST_ROWS
        return RuleFigures(support, rows, share, inside, outside, score, change, are_private)

    def _outcome(self, value: float) -> str:
        if np.isnan(value):
            return "–"
        if self.analysis.model.classes:
            return _rounded(value)
        found = self.analysis.statistics
        assert found is not None
        # Finer than the model's error tells nothing, and a nearly exact model has almost none.
        apart = float(np.fmax.reduce(np.abs(found.inside - found.outside), initial=0))
        error = 0 if self.analysis.model.exposure else found.score
        return number_within(value, max(error, apart / 10) or abs(value) or 1, least=3)


def _rounded(share: float) -> str:
    """Whole percents, and decimals only for what is rare or nearly certain."""
    if 0 < share < 0.001:
        return percent(share) if share >= 1e-6 else "under 0.0001%"
    return percent(round(share, 2 if 0.095 <= share <= 0.99 else 3))


def _change(found: RuleStatistics, without: float) -> str:
    """How the score would move if the rule were switched off."""
    metric, change = found.metric, without - found.score
    if metric.is_error:
        change = change / found.score if found.score else change
    if not abs(change) >= UNNOTICED:
        return "the same"
    verdict = "better" if change * metric.sign > 0 else "worse"
    if metric.is_error and found.score and change >= 1:
        return f"{number(1 + change, 2)} times as large"
    if metric.is_error:
        return f"{abs(change):.1%} {verdict}" if found.score else verdict
    size = f"{100 * abs(change):.1f} points" if metric.is_share else f"{abs(change):.3f}"
    return f"{size} {verdict}"
