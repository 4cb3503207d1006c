"""Which should we use, and is the difference real? The answer in plain words."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from fuzzyweb.engine.evaluation.experiments.cautions import flattery_of, relation_in_words
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.evaluation.statistics import significance
from fuzzyweb.engine.evaluation.statistics.ranking import Place, Ranking, can_rank
from fuzzyweb.engine.evaluation.statistics.significance import LEVEL
from fuzzyweb.engine.evaluation.statistics.standings import Standings, is_real
from fuzzyweb.engine.evaluation.statistics.wording import p_text
from fuzzyweb.engine.model.words import counted
from fuzzyweb.engine.tables.wording import first_few

FEW_FOLDS = 10
MOST_NAMED = 6
TESTS = {
    "corrected_t": "the corrected resampled t-test with Holm's correction",
    "wilcoxon": "Wilcoxon's signed-ranks test",
    "friedman": "Friedman's test with Nemenyi's post-hoc test",
}


class Verdict(NamedTuple):
    headline: str
    findings: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # what should make a reader less sure
    setup: str = ""  # how the methods were tested, and why so
    basis: str = ""  # the test of significance, for a paper
    offer: tuple[str, ...] = ()  # the model to use, which follows the findings

    @property
    def paragraphs(self) -> list[str]:
        parts = [self.headline, *self.findings, *self.offer, *self.cautions, self.setup, self.basis]
        return [part for part in parts if part]

    def __str__(self) -> str:
        return " ".join(self.paragraphs)


def verdict(
    definition: Definition, tables: Sequence[Standings], ranking: Ranking, test_file: str = ""
) -> Verdict:
    names = [table.name for table in tables]
    cautions = [relation_in_words(family, names) for family in definition.related]
    scored = [row.contender for table in tables for row in table.compared]
    cautions += [*_untested(tables), *flattery_of(scored), *_gaps(tables, ranking)]
    setup = _setup(definition, tables, test_file)
    if not ranking.places:
        headline = "There is nothing to compare: no fold has a score from every method."
        return Verdict(headline, cautions=tuple(cautions), setup=setup)
    words = _Words(ranking)
    return Verdict(
        words.headline(),
        findings=tuple(words.findings()),
        offer=tuple(words.offer()),
        cautions=(*words.cautions(), *cautions),
        setup=setup,
        basis=words.basis(),
    )


class _Words:
    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.table, self.is_across = ranking, ranking.tables[0], ranking.is_across
        self.first, *self.others = ranking.places
        self.evidence = counted(len(self.table.folds), "fold")
        if self.is_across:
            self.evidence = counted(len(ranking.samples), "dataset")

    def score(self, place: Place) -> str:
        if self.is_across:
            return f"a mean rank of {place.rank:.2f}"
        metric = self.table.metric
        return f"a test {metric.title} of {metric.format(place.scores[0])}"

    def headline(self) -> str:
        leaders, label = self.ranking.leaders, self.first.contender.label
        score = self.score(self.first)
        if not any(map(self.ranking.beats_guessing, self.ranking.places)):
            where = " on most of the datasets" if self.is_across else ""
            is_ahead = not self.is_across and self.table.is_ahead_of_guessing(self.table.rows[0])
            verb = "clearly beat" if is_ahead else "beat"
            subject = f"No method {verb}s" if self.others else f"{label} does not {verb}"
            return f"{subject} guessing{where}."
        if not leaders:
            return f"No method is best: {label} has {score}, but is not reliably above guessing."
        if not self.others:
            return (
                f"{label} finished {self.evidence}." if self.is_across else f"{label} has {score}."
            )
        if len(leaders) > 1:
            return f"{_labels(leaders)} tie, with {score}."
        return f"{label} {'is best' if self.ranking.test else 'leads'}, with {score}."

    def findings(self) -> Iterator[str]:
        ranking = self.ranking
        if ranking.leaders and self.others:
            unclear = [place for place in ranking.tied if place not in ranking.leaders]
            if not ranking.test:
                yield "There is too little data to tell whether the gaps are real."
            elif unclear:
                yield f"There is no clear difference from {_labels(unclear)}."
            elif len(ranking.leaders) < len(ranking.places):
                behind = [place for place in ranking.places if place not in ranking.leaders]
                others = "the other methods" if behind[1:] else _labels(behind)
                yield f"The lead over {others} is unlikely to be chance."
        yield from self._guessing()

    def _guessing(self) -> Iterator[str]:
        first, table = self.first, self.table
        if not table.guess:
            return
        if self.is_across:
            share = f"{first.beats_guessing_on} of {counted(len(self.ranking.tables), 'dataset')}"
            yield f"{first.contender.label} beats guessing on {share}."
            return
        guess = table.metric.format(table.guess.mean)
        if self.ranking.leaders:
            yield f"Guessing gets {guess}."
        else:
            nearest = next((p for p in self.ranking.places if p.contender.method != "mean"), first)
            yield f"Guessing gets {guess}, and {nearest.contender.label} has {self.score(nearest)}."

    def offer(self) -> Iterator[str]:
        ranking, offered = self.ranking, self.ranking.offered
        if not offered:
            if any(place.rules is not None for place in ranking.places):
                yield "No model is offered, since no rule base clearly beats guessing."
            return
        score = "" if offered in ranking.leaders else f" It has {self.score(offered)}."
        behind = f" That is clearly behind {self.first.contender.label}."
        noun = "method" if self.is_across else "model"
        yield (
            f"The {noun} to use is {offered.contender.label}, with {self._size(offered)}.{score}"
            + (behind if is_real(offered.p_value) else "")
        )
        if offered is not (best := ranking.rule_bases[0]):
            yield f"It is the smallest within one standard error of {best.contender.label}."

    def _size(self, place: Place) -> str:
        """Of the fit on all rows if there is one, and otherwise the mean over the folds."""
        exact = None if self.is_across else self.table.row_of(place.position).model_size
        rules, conditions = exact or (place.rules or 0, place.conditions or 0)
        about = "" if rules == round(rules) and conditions == round(conditions) else "about "
        return (
            f"{about}{counted(round(rules), 'rule')} and {counted(round(conditions), 'condition')}"
        )

    def cautions(self) -> Iterator[str]:
        ranking, first = self.ranking, self.first
        for table in ranking.tables:
            yield from self._repeats(table)
        if not ranking.leaders:
            return
        if not self.is_across and self._may_be_guessing():
            yield f"The lead of {first.contender.label} over guessing could still be chance."
        offered = ranking.offered
        if offered and offered in ranking.tied and self._always_lost(offered):
            yield (
                f"{offered.contender.label} did worse than {first.contender.label} on all"
                f" {self.evidence}, so more evidence may well show a real gap."
            )
        method = first.contender.implementation
        if rivals := sum(each.contender.implementation == method for each in self.others):
            yield (
                f"{first.contender.label} was selected on these folds from {rivals + 1}"
                " settings, so its score is likely to be a little too good."
            )

    def _may_be_guessing(self) -> bool:
        table = self.table
        if not table.guess or len(table.folds) < significance.FEWEST_FOLDS:
            return False
        own = table.score_of(self.first.position)
        return not is_real(float(table.p_values(own.by_fold, table.guess.by_fold)))

    def _always_lost(self, place: Place) -> bool:
        if self.is_across:
            return bool((place.ranks > self.first.ranks).all())
        best, own = (self.table.score_of(each.position).by_fold for each in (self.first, place))
        return bool((self.table.metric.sign * (best - own) > 0).all())

    def _repeats(self, table: Standings) -> Iterator[str]:
        winner, where = table.unseen_winner, f" of {table.name}" if self.is_across else ""
        repeats = f"{table.repeated:.0%} of the test rows{where} repeat a training row's inputs."
        if table.repeated == 1:
            yield f"{repeats} These scores say nothing about new inputs."
        elif winner and winner.unseen and table.leaders:
            label = winner.contender.label
            score = f"{table.metric.title} {table.metric.format(winner.unseen.mean)}"
            if winner is not table.rows[0]:
                yield f"{repeats} On unseen inputs the winner changes to {label} ({score})."
            elif not self.is_across:
                still = ", and is still the winner" if self.others else ""
                yield f"{repeats} On unseen inputs {label} has {score}{still}."

    def basis(self) -> str:
        ranking = self.ranking
        if not self.others or not ranking.leaders:
            return ""
        if ranking.test is None or ranking.p_value is None:
            return f"A test needs at least {self._needed()}, and this has {self.evidence}."
        overall = "" if ranking.friedman_p is None else f" (overall {p_text(ranking.friedman_p)})"
        text = (
            f"Against the runner-up, {self.others[0].contender.label}, {p_text(ranking.p_value)}"
            f" by {TESTS[ranking.test]}{overall}, on {self.evidence} at the {LEVEL:.0%} level."
        )
        if not self.is_across and ranking.tied and len(self.table.folds) < FEW_FOLDS:
            text += " With so few folds, only a large difference can be detected."
        return text

    def _needed(self) -> str:
        if not self.is_across:
            return counted(significance.FEWEST_FOLDS, "fold")
        if len(self.others) == 1:
            return counted(significance.FEWEST_FOR_WILCOXON, "dataset")
        return counted(next(n for n in count() if can_rank(len(self.others) + 1, n)), "dataset")


def _setup(definition: Definition, tables: Sequence[Standings], test_file: str) -> str:
    is_done = not any(row.unfinished for table in tables for row in table.rows)
    sentences = [f"{'Tested with' if is_done else 'The plan is'} {definition.validation_in_words}."]
    if test_file:
        sentences = [f"Tested on the file “{test_file}”."]
    elif len(tables) == 1 and tables[0].validation.time and tables[0].trials:
        n_tested = round(tables[0].test_rows * len(tables[0].folds))
        sentences.append(f"That tests {counted(n_tested, 'row')}.")
    if any(table.is_pooled for table in tables):
        sentences.append(
            "A fold alone has too few rows, or lacks a class, so the folds are scored together."
        )
    if definition.left_out:
        names = first_few([f"“{name}”" for name in definition.left_out], MOST_NAMED)
        sentences.append(f"Inputs left out: {names}.")
    return " ".join([*sentences, *definition.remarks])


def _untested(tables: Sequence[Standings]) -> Iterator[str]:
    for table in tables:
        for row in table.rows:
            if row.has_seen_test_rows and (start := row.contender.start):
                rows = f"the rows of {table.name}" if len(tables) > 1 else "these rows"
                yield (
                    f"“{start.name}” has already learned from {rows}, so {row.contender.label} gets"
                    " no test score or rank. To compare it, give a test file of new rows."
                )


def _gaps(tables: Sequence[Standings], ranking: Ranking) -> Iterator[str]:
    """What the comparison lacks."""
    rows = [row for table in tables for row in table.rows]
    if failed := sum(row.failed for row in rows):
        yield f"{counted(failed, 'run')} failed."
    if unfinished := sum(row.unfinished for row in rows):
        yield f"{counted(unfinished, 'run')} {'is' if unfinished == 1 else 'are'} unfinished."
    for table in tables:
        if table.undefined_folds:
            where = f" of {table.name}" if len(tables) > 1 else ""
            cause = table.metric.undefined_where or "an answer is not a finite number"
            folds = counted(table.undefined_folds, "fold")
            yield f"{table.metric.heading} is undefined in {folds}{where}, where {cause}."
    unrecorded = list(dict.fromkeys(each.label for table in tables for each in table.unrecorded))
    if unrecorded:
        yield f"The runs of {first_few(unrecorded)} did not record the {tables[0].metric.title}."
    if not ranking.places:
        return
    untested = (row.contender.label for row in rows if row.has_seen_test_rows)
    known = {*unrecorded, *untested, *(place.contender.label for place in ranking.places)}
    if absent := [
        row.contender.label for row in tables[0].rows if row.contender.label not in known
    ]:
        yield f"Left out for having no score: {first_few(absent)}."
    if len(ranking.tables) < len(tables):
        yield f"Only {len(ranking.tables)} of {len(tables)} datasets have scores from every method."
    finished = sum(len(table.folds) + table.undefined_folds for table in ranking.tables)
    if finished < (planned := sum(table.validation.n_folds for table in ranking.tables)):
        yield f"The comparison rests on only {finished} of the {planned} folds."


def _labels(places: Sequence[Place]) -> str:
    return first_few([place.contender.label for place in places], MOST_NAMED)
