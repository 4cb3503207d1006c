"""Antecedents as HTML: a line for each condition, with its words, its numbers and its picture."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from django.utils.html import format_html, format_html_join

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.colors import term_color
from apps.rulebases.display.pictures import picture
from apps.ui.formatting import breakable
from apps.ui.graphics import chip
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Leaf, Rule
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.wording.slopes import Slope
from fuzzyweb.engine.model.words import Phrase, percent

MOST_LISTED = 4  # categories in a condition's own words

# A longer list of categories is shortened and can be unfolded, is only counted, or is kept whole.
Listing = Literal["folded", "counted", "all"]


def condition_chip(variable: Input, condition: Leaf) -> str:
    """What follows "is", with the numbers on hover."""
    phrase = condition.phrase(variable)
    return chip(phrase.words, term_color(variable, condition.terms), phrase.numbers)


def chip_in_rule(model: RuleBase, rule: Rule, condition: Leaf) -> str:
    """As `condition_chip`, but in the words that it has in this rule, which may be a slope's."""
    color = term_color(model.inputs[condition.input], condition.terms)
    if slope := model.wording.slope(rule):
        return chip(f"{slope.verb} {slope.words}", color)
    phrase = model.wording.phrase(rule, condition)
    return chip(phrase.shortened(MOST_LISTED).words, color, phrase.numbers)


class ClauseLine(NamedTuple):
    keyword: str
    html: str


class ConditionWriter:
    """Writes the antecedents of one page. It is the `Logic` that turns one into lines.

    With a `case`, each condition also shows that case's value and how well it matches.
    """

    def __init__(
        self,
        analysis: ModelAnalysis,
        rules: Iterable[int],
        case: Case | None = None,
        with_pictures: bool = True,
        listing: Listing = "folded",
    ) -> None:
        self.listing = listing
        self.model, self.case, self.with_pictures = analysis.model, case, with_pictures
        self.histograms = analysis.histograms(
            index for rule in rules for index in self.model.rules[rule].inputs
        )
        self._written: dict[tuple[Leaf, Phrase], str] = {}

    def write(self, rule: Rule) -> str:
        self._rule = rule
        if slope := self.model.wording.slope(rule):
            [condition] = rule.antecedent.conditions
            clause = self._clause(condition, self._slope_words(condition, slope), slope)
            return _block([ClauseLine("as", clause)])
        lines = rule.antecedent.fold(self)
        first = _nested(lines) if lines[0].keyword else lines[0].html
        return _block([ClauseLine("if", first), *lines[1:]])

    def condition(self, condition: Leaf) -> list[ClauseLine]:
        phrase = self.model.wording.phrase(self._rule, condition)
        if (condition, phrase) not in self._written:
            words = self._words(condition, phrase)
            self._written[condition, phrase] = self._clause(condition, words)
        return [ClauseLine("", self._written[condition, phrase])]

    def negation(self, part: list[ClauseLine]) -> list[ClauseLine]:
        return [ClauseLine("not", _nested(part))]

    def conjunction(self, parts: Sequence[list[ClauseLine]]) -> list[ClauseLine]:
        return _joined("and", parts) or [ClauseLine("", format_html("<div>{}</div>", "anything"))]

    def disjunction(self, parts: Sequence[list[ClauseLine]]) -> list[ClauseLine]:
        return _joined("or", parts)

    def _clause(self, condition: Leaf, words: str, slope: Slope | None = None) -> str:
        variable, rows = self.model.inputs[condition.input], self.histograms[condition.input]
        cell = self.case.values[condition.input] if self.case else None
        return format_html(
            '<div class="clause"><div>{}{}</div>{}</div>',
            words,
            self._match(condition, slope),
            picture(variable, condition, rows, cell) if self.with_pictures else "",
        )

    def _slope_words(self, condition: Leaf, slope: Slope) -> str:
        color = term_color(self.model.inputs[condition.input], condition.terms)
        # A centred rule adds nothing for a blank, which counts as the typical value.
        blanks = "" if self._rule.is_centred else self._blanks(condition)
        return format_html(
            "<b>{}</b> {} {}{}",
            breakable(slope.subject),
            slope.verb,
            chip(slope.words, color),
            _details(blanks),
        )

    def _words(self, condition: Leaf, phrase: Phrase) -> str:
        color = term_color(self.model.inputs[condition.input], condition.terms)
        details = _details(phrase.numbers, self._blanks(condition))
        short = self._shortened(phrase, condition.input)
        if short != phrase and self.listing == "counted":
            count = f"{'none' if phrase.excludes else 'one'} of {len(phrase.labels):,} categories"
            short = phrase._replace(words=count)
        subject = breakable(phrase.subject)
        html = format_html("<b>{}</b> is {}{}", subject, chip(short.words, color), details)
        if short == phrase or self.listing == "counted":
            return html
        layout = "{} <details><summary>List all {}</summary>{}</details>"
        return format_html(layout, html, len(phrase.labels), ", ".join(phrase.labels))

    def _blanks(self, condition: Leaf) -> str:
        """Where blanks are filled in, they can match a condition whose words do not suggest it."""
        variable = self.model.inputs[condition.input]
        if not (condition.terms and self.histograms[condition.input].n_blank):
            return ""
        degree = condition.degree_at(variable, math.nan)
        if degree < 0.005:
            return ""
        return "blanks match too" if degree == 1 else f"blanks match {percent(round(degree, 2))}"

    def _shortened(self, phrase: Phrase, index: int) -> Phrase:
        """The commonest categories are the ones that stay in view."""
        if len(phrase.labels) <= MOST_LISTED or self.listing == "all":
            return phrase
        names, counts = self.model.inputs[index].term_names, self.histograms[index].counts
        return phrase.shortened(MOST_LISTED, dict(zip(names, counts, strict=True)).__getitem__)

    def _match(self, condition: Leaf, slope: Slope | None) -> str:
        if not self.case:
            return ""
        variable, cell = self.model.inputs[condition.input], self.case.values[condition.input]
        if slope:  # Its words tell of no match.
            return format_html('<div class="match">This case: {}</div>', variable.value_words(cell))
        degree = condition.degree_at(variable, cell)
        match = {0.0: "does not match", 1.0: "matches"}.get(degree) or f"matches {percent(degree)}"
        layout = '<div class="match">This case: {}, which {}</div>'
        return format_html(layout, variable.value_words(cell), match)


def _details(*notes: str) -> str:
    details = "; ".join(filter(None, notes))
    return format_html(" <small>{}</small>", details) if details else ""


def _joined(operator: str, parts: Sequence[list[ClauseLine]]) -> list[ClauseLine]:
    return [ClauseLine(operator if at else "", _nested(part)) for at, part in enumerate(parts)]


def _nested(lines: list[ClauseLine]) -> str:
    if len(lines) == 1 and not lines[0].keyword:
        return lines[0].html
    return format_html('<div class="group">{}</div>', _block(lines))


def _block(lines: list[ClauseLine]) -> str:
    rows = format_html_join(" ", '<span class="keyword">{}</span> {}', lines)
    return format_html('<div class="clauses">{}</div>', rows)
