"""How the contenders did on one dataset, on the folds that all of them finished."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, median
from typing import Literal, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.evaluation.experiments.runs import Figures, Record
from fuzzyweb.engine.evaluation.experiments.tallies import POOLED_METRICS, Tally, pooled_by_fold
from fuzzyweb.engine.evaluation.statistics import significance
from fuzzyweb.engine.evaluation.statistics.significance import LEVEL, differences
from fuzzyweb.engine.metrics import METRICS, Metric
from fuzzyweb.engine.tables.validation.folds import Validation

MANY_REPEATS = 0.1  # the share of test rows with a training row's inputs that is worth a column
BY_CHANCE = {"kappa": 0.0, "auc": 0.5}

Trial = tuple[int, int]  # a fold and a seed
Part = Literal["train", "test", "unseen", "guess"]


@dataclass(frozen=True)
class Score:
    """One score a fold, with the fold's seeds averaged."""

    by_fold: Floats
    mean: float
    spread: float | None  # the standard deviation over folds, or over the seeds of an only fold

    @classmethod
    def of(cls, trials: Sequence[Trial], values: Sequence[float]) -> Self:
        folds = np.array([fold for fold, _ in trials])
        seeds = np.bincount(folds)
        by_fold = np.bincount(folds, values)[seeds > 0] / seeds[seeds > 0]
        varying = by_fold if len(by_fold) > 1 else np.array(values)
        spread = float(varying.std(ddof=1)) if len(varying) > 1 else None
        return cls(by_fold, float(by_fold.mean()), spread)

    @classmethod
    def pooled(
        cls, metric: Metric, trials: Sequence[Trial], tallies: Sequence[Tally]
    ) -> Self | None:
        """The score of all these trials' test rows together, if it is defined."""
        folds, positions = np.unique([fold for fold, _ in trials], return_inverse=True)
        if len(folds) < 2:
            return None
        sums = np.zeros((len(folds), len(tallies[0])))
        np.add.at(sums, positions, tallies)
        values = pooled_by_fold(metric.name, sums)
        if not np.isfinite(values).all():
            return None
        return cls(values, float(values.mean()), float(values.std(ddof=1)))


@dataclass
class Standing:
    """A contender's row in the table. It has no scores until it can be compared."""

    position: int
    contender: Contender
    done: int
    failed: int
    unfinished: int
    test: Score | None = None
    train: Score | None = None
    unseen: Score | None = None  # only where many test rows repeat a training row's inputs
    rules: float | None = None
    conditions: float | None = None
    model_size: tuple[int, int] | None = None  # the rules and conditions of its fit on all rows
    coverage: float | None = None
    seconds: float | None = None  # the median, since a process's first fit also loads code
    rank: float | None = None
    p_value: float | None = None  # against the first, adjusted
    beats_guessing: bool = True  # by more than one standard error, or as a worse one does
    has_seen_test_rows: bool = False  # as the start of a refit may have, which leaves it no score
    selected: bool = False  # the best of several settings of its method

    @property
    def planned(self) -> int:
        return self.done + self.failed + self.unfinished


@dataclass
class Standings:
    """The table of one dataset."""

    dataset: int
    name: str
    metric: Metric
    validation: Validation
    rows: list[Standing]  # the highest score first
    trials: list[Trial] = field(default_factory=list)  # those that are compared
    guess: Score | None = None  # of ignoring the inputs
    repeated: float = 0.0  # the share of test rows whose inputs a training row has
    undefined_folds: int = 0  # finished, but with no value of the metric
    unrecorded: list[Contender] = field(default_factory=list)  # whose runs never had the metric
    test_rows: float = 0.0  # in a fold
    train_rows: float = 0.0
    is_pooled: bool = False  # whether a score is that of all folds' rows together, and no mean
    finished: dict[int, dict[Trial, Figures]] = field(default_factory=dict)  # by contender

    @property
    def folds(self) -> list[int]:
        return sorted({fold for fold, _ in self.trials})

    @property
    def compared(self) -> list[Standing]:
        return [row for row in self.rows if row.test]

    def row_of(self, position: int) -> Standing:
        return next(row for row in self.rows if row.position == position)

    def on_own_folds(self, position: int) -> "Standings":
        """The table of one contender, on all the folds that it has finished."""
        own = self.finished.get(position)
        if not own or len(own) == len(self.trials):
            return self
        row = self.row_of(position)
        rows = [Standing(position, row.contender, row.done, row.failed, row.unfinished)]
        table = Standings(
            self.dataset, self.name, self.metric, self.validation, rows, finished={position: own}
        )
        _compare(table)
        return table

    def score_of(self, position: int) -> Score:
        score = self.row_of(position).test
        assert score
        return score

    def is_ahead_of_guessing(self, row: Standing) -> bool:
        """Whether its mean score reads better, even if by too little to count."""
        if not (row.test and self.guess):
            return False
        own, guess = row.test.mean, self.guess.mean
        differs = self.metric.format(own) != self.metric.format(guess)
        return differs and self.metric.sign * (own - guess) > 0

    @property
    def leaders(self) -> list[Standing]:
        """The best, with any whose score reads the same. None if it does not beat guessing."""
        if not self.compared or not self.rows[0].beats_guessing:
            return []
        shown = [self.metric.format(self.score_of(row.position).mean) for row in self.compared]
        return [
            row
            for row, score in zip(self.compared, shown, strict=True)
            if score == shown[0] and row.beats_guessing and not is_real(row.p_value)
        ]

    @property
    def offered(self) -> Standing | None:
        """The smallest rule base within one standard error of the best one."""
        readable = [row for row in self.compared if row.rules is not None and row.beats_guessing]
        gains = [self.metric.sign * self.score_of(row.position).by_fold for row in readable]
        near = [readable[index] for index in within_one_error(gains)]
        return min(near, key=lambda row: size(row.rules, row.conditions), default=None)

    @property
    def trade_offs(self) -> list[Standing]:
        """The rule bases that none with as few conditions does better than, the smallest first."""
        front: list[Standing] = []
        for row in self.compared:
            if row.conditions is None:
                continue
            if not front or row.conditions < (front[0].conditions or 0):
                front.insert(0, row)
        return front

    @property
    def unseen_winner(self) -> Standing | None:
        gains = [(self.metric.sign * row.unseen.mean, row) for row in self.rows if row.unseen]
        return max(gains, key=lambda pair: pair[0])[1] if gains else None

    def p_values(self, first: Floats, second: Floats) -> Floats:
        """The unadjusted p of the difference between each pair of rows of scores by fold."""
        return significance.corrected_t(differences(first, second), *self.correction)

    @property
    def correction(self) -> tuple[float, float]:
        """The `test_to_train` and the `step` of the corrected t-test."""
        step = 1 / self.test_rows if self.metric.is_share else 0.0
        return self.test_rows / self.train_rows, step


def is_real(p_value: float | None) -> bool:
    return p_value is not None and p_value < LEVEL


def size(rules: float | None, conditions: float | None) -> tuple[float, float]:
    """A key that puts the rule base with the fewest conditions first, and baselines last."""
    return (np.inf, np.inf) if rules is None else (conditions or 0, rules)


def within_one_error(gains: Sequence[Floats]) -> list[int]:
    """The positions of the samples whose mean is within one standard error of the largest mean."""
    if not gains:
        return []
    best = max(gains, key=np.mean)
    error = best.std(ddof=1) / np.sqrt(len(best)) if len(best) > 1 else 0.0
    gaps = differences(best.mean(keepdims=True), np.mean(gains, axis=1))
    return np.flatnonzero(gaps <= error).tolist()


def standings(
    dataset: int, name: str, metric: Metric, definition: Definition, records: Iterable[Record]
) -> Standings:
    """The table of the dataset at this position, from those of its runs that have ended."""
    finished: dict[int, dict[Trial, Figures]] = defaultdict(dict)
    failed: Counter[int] = Counter()
    sizes = {}
    for (_, position, fold, seed), figures, *_ in records:
        if fold is not None and figures:
            finished[position][fold, seed] = figures
        elif fold is not None:
            failed[position] += 1
        elif figures:
            sizes[position] = figures["rules"] or 0, figures["conditions"] or 0
    validation, rows = definition.validation_of(dataset), []
    for position, contender in enumerate(definition.contenders):
        done = len(finished.get(position, ()))
        unfinished = validation.n_folds * definition.seeds - done - failed[position]
        rows.append(Standing(position, contender, done, failed[position], unfinished))
        rows[-1].model_size = sizes.get(position)
    table = Standings(dataset, name, metric, validation, rows)
    for position, runs in sorted(finished.items()):
        if any(run.get("has_seen_test_rows") for run in runs.values()):
            rows[position].has_seen_test_rows = True
            del finished[position]
        elif not any(metric.name in run["train"] | run["test"] for run in runs.values()):
            table.unrecorded.append(definition.contenders[position])
            del finished[position]
    table.finished = dict(sorted(finished.items()))
    _compare(table)
    return table


def _compare(table: Standings) -> None:
    """Score, rank and test the contenders on the trials that all of them have finished."""
    finished, metric = table.finished, table.metric.name
    common = sorted(set.intersection(*map(set, finished.values()))) if finished else []
    table.is_pooled = _can_pool(table, common)
    table.trials = [
        trial
        for trial in common
        if table.is_pooled or all(metric in runs[trial]["test"] for runs in finished.values())
    ]
    table.undefined_folds = len({fold for fold, _ in common}) - len(table.folds)
    if table.trials:
        _fill(table)
        _rank(table)
        _test(table)


def _can_pool(table: Standings, trials: Sequence[Trial]) -> bool:
    """Only the runs of folds that are too small to score have tallies."""
    everyone = table.finished.values()
    if table.metric.name not in POOLED_METRICS or not trials:
        return False
    if not all("tallies" in runs[trial] for runs in everyone for trial in trials):
        return False
    return all(_pooled(table.metric, runs, trials, "test") for runs in everyone)


def _pooled(
    metric: Metric, runs: dict[Trial, Figures], trials: Sequence[Trial], part: str
) -> Score | None:
    return Score.pooled(metric, trials, [runs[trial]["tallies"][part] for trial in trials])


def _score(
    table: Standings, runs: dict[Trial, Figures], trials: Sequence[Trial], part: Part
) -> Score | None:
    """A contender's score on one part of these trials' rows, if each of them has one."""
    if table.is_pooled and part != "train":
        return _pooled(table.metric, runs, trials, part)
    values = [runs[trial].get(part, {}).get(table.metric.name, np.nan) for trial in trials]
    return Score.of(trials, values) if trials and not np.isnan(values).any() else None


def _guess(table: Standings, runs: dict[Trial, Figures]) -> Score | None:
    """The best score to expect of answers that ignore the inputs."""
    name, trials = table.metric.name, table.trials
    if name in BY_CHANCE:
        return Score.of(trials, [BY_CHANCE[name]] * len(trials))
    if name == "macro_f1":
        # Answers drawn by the classes' shares get 1 / classes, which is more than a constant gets.
        # That is a constant's balanced accuracy.
        table = replace(table, metric=METRICS["balanced_accuracy"])
    return _score(table, runs, trials, "guess")


def _fill(table: Standings) -> None:
    metric, trials, everyone = table.metric.name, table.trials, table.finished.values()
    first = next(iter(everyone))  # for what is the same for all, since the folds are
    table.test_rows = fmean(first[trial]["test_rows"] for trial in trials)
    table.train_rows = fmean(first[trial]["train_rows"] for trial in trials)
    table.repeated = 1 - fmean(first[trial]["unseen_rows"] for trial in trials) / table.test_rows
    table.guess = _guess(table, first)
    unseen = [trial for trial in trials if first[trial]["unseen_rows"]]
    if not table.is_pooled:
        unseen = [each for each in unseen if all(metric in own[each]["unseen"] for own in everyone)]
    for position, runs in table.finished.items():
        row, own = table.row_of(position), [runs[trial] for trial in trials]
        row.test = _score(table, runs, trials, "test")
        row.train = _score(table, runs, trials, "train")
        if table.repeated >= MANY_REPEATS:
            row.unseen = _score(table, runs, unseen, "unseen")
        row.seconds = median(run["seconds"] for run in own)
        if own[0]["rules"] is not None:
            row.rules = fmean(run["rules"] or 0 for run in own)
            row.conditions = fmean(run["conditions"] or 0 for run in own)
        if own[0]["rules"] is not None and "coverage" in own[0]["train"]:
            row.coverage = fmean(run["test"]["coverage"] for run in own)


def _rank(table: Standings) -> None:
    gains = table.metric.sign * np.array([row.test.mean for row in table.rows if row.test])
    for row, rank in zip(table.compared, significance.ranks(gains).tolist(), strict=True):
        row.rank = rank
    table.rows.sort(key=lambda row: (row.rank or np.inf, size(row.rules, row.conditions)))
    n_settings = Counter(row.contender.implementation for row in table.compared)
    for row in table.compared:
        row.selected = n_settings.pop(row.contender.implementation, 0) > 1


def _test(table: Standings) -> None:
    scores = np.array([row.test.by_fold for row in table.rows if row.test])
    has_test = len(table.folds) >= significance.FEWEST_FOLDS
    if table.guess:
        # Chances are kept in single precision, so a constant model may differ in the 7th digit.
        is_same = np.isclose(scores, table.guess.by_fold, rtol=1e-6, atol=1e-12)
        leads = np.where(is_same, 0, table.metric.sign * (scores - table.guess.by_fold))
        beats = leads.mean(axis=1) > 0
        if has_test:
            beats = significance.corrected_t_statistic(leads, *table.correction) > 1
        # What scores higher than one that beats guessing does so too, or the worse one is offered.
        beats = np.logical_or.accumulate(beats[::-1])[::-1]
        for row, own in zip(table.compared, beats.tolist(), strict=True):
            row.beats_guessing = own and row.rules != 0
    if has_test:
        # The best is known only afterwards, so any pair could have been tested, and all count.
        first, second = np.triu_indices(len(scores), 1)
        adjusted = significance.holm(table.p_values(scores[first], scores[second]))
        for row, p in zip(table.compared[1:], adjusted[first == 0].tolist(), strict=True):
            row.p_value = p
