"""A model together with its rows. Each measurement is made once, and cached with the model."""

import math
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from apps.rulebases.analysis.rows import (
    Part,
    PartResult,
    RowSource,
    result_on,
    source_of,
    split,
    training_rows,
    with_averages,
)
from apps.rulebases.caches import digest, model_bytes, parse, remembered
from apps.rulebases.limits import work_a_row
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.analysis import importance
from fuzzyweb.engine.analysis.grid import Grid, Role, grid_of, roles
from fuzzyweb.engine.analysis.reversals import reversals
from fuzzyweb.engine.analysis.rule_statistics import RuleStatistics, rule_statistics
from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.metrics import Metric, truth_of
from fuzzyweb.engine.model.explaining.grouping import Grouping, grouping
from fuzzyweb.engine.model.explaining.histograms import Histogram, histogram_of
from fuzzyweb.engine.model.explaining.sentences import decision_words
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.inference.norms import NORMS
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import number_within
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.weights import Weights

MOST_ROWS, FEWEST_ROWS = 20_000, 500
MOST_DEGREES = 2_000_000  # rows x rules
MOST_TOTALS = 12_000_000  # rows x `work_a_row`, since each row is answered without each rule
SHUFFLED_ROWS = 2_000
HISTOGRAM_BYTES = 6_000


class TrainingSample(NamedTuple):
    """Some training rows in the model's own form."""

    columns: list[Floats]
    truth: np.ndarray
    weights: Weights
    rates: np.ndarray  # the truth for each unit of exposure, if the model has one


def cells_of(
    model: RuleBase, rows: TrainingSample | None, index: int | None
) -> tuple[Floats | None, Floats | None]:
    """What a histogram needs: the cells of an input, or else of the output, and their weights."""
    if not rows or (index is None and model.classes):
        return None, None
    return rows.rates if index is None else rows.columns[index], rows.weights.values


def score_title(metric: Metric) -> str:
    """As it stands inside a sentence. "RMSE" alone does not say that less is better."""
    is_cryptic = metric.is_error and not metric.title.islower() and metric.task == "regression"
    return f"error ({metric.title})" if is_cryptic else metric.title


class ModelAnalysis:
    def __init__(self, document: str, source: RowSource | None, metric: Metric) -> None:
        self.model, self.source, self.metric = parse(document), source, metric
        self.key = digest(document), source  # for caching what is measured of it on its rows
        self._histograms: dict[int, Histogram] = {}

    @staticmethod
    def of(stored: StoredModel, document: str) -> "ModelAnalysis":
        """The model in `document`, which is the stored one or an edit of it, on its rows."""
        source, metric = source_of(stored), stored.metric
        return remembered(
            ("analysis", digest(document), source, metric.name),
            lambda: ModelAnalysis(document, source, metric),
            lambda found: model_bytes(document) + HISTOGRAM_BYTES * len(found.model.inputs),
        )

    # Rows and scores

    @property
    def parts(self) -> dict[str, Part]:
        """Under "training" and "test", where the model has them."""
        return split(self.source) if self.source else {}

    def prediction(self, part: str) -> Prediction:
        """For all the rows of one of its `parts`."""
        model = self.model
        return remembered(
            ("prediction", self.key, part),
            lambda: model.infer(model.read(self.parts[part].table()), with_chances=True),
            lambda found: found.answers.nbytes * (2 + len(model.classes)),
        )

    @cached_property
    def results(self) -> dict[str, PartResult]:
        """An edit may read a column that the test file lacks, which then gives no result."""
        results = {}
        for name, part in self.parts.items():
            with suppress(InputError):
                results[name] = result_on(self.model, part, self.prediction(name), self.metric)
        return results

    def training_table(self, most: int) -> Table | None:
        """All training rows, or a weighted sample that stands for them."""
        return training_rows(self.source, most) if self.source else None

    def training_sample(self, most: int | None = None) -> TrainingSample | None:
        if (table := self.training_table(most or MOST_ROWS)) is None:
            return None
        truth, _ = truth_of(table[self.model.target], self.model.classes)
        columns, exposure = self.model.read(table), self.model.exposure
        rates = truth / np.maximum(exposure.filled(columns[-1]), 1e-300) if exposure else truth
        return TrainingSample(columns, truth, table.weights, rates)

    @cached_property
    def averaged(self) -> RuleBase:
        """The model to explain with. If it lacks averages, it gets those of its rows here."""
        return with_averages(self.model, self.source)

    @property
    def other_columns(self) -> list[str]:
        """The inputs of the dataset that the model does not have."""
        own = {variable.name for variable in self.model.inputs}
        names = self.source.dataset.table().input_names if self.source else []
        return [name for name in names if name not in own]

    def histograms(self, inputs: Iterable[int]) -> dict[int, Histogram]:
        """By input: for these inputs, and for any that were asked for before."""
        if wanted := set(inputs) - set(self._histograms):
            rows = self.training_sample()
            for index in wanted:
                cells, weights = cells_of(self.model, rows, index)
                self._histograms[index] = histogram_of(self.model.inputs[index], cells, weights)
        return self._histograms

    @property
    def _affordable_rows(self) -> int:
        n_rules = len(self.model.rules) or 1
        rows = min(MOST_DEGREES // n_rules, MOST_TOTALS // work_a_row(self.model))
        return min(max(rows, FEWEST_ROWS), MOST_ROWS)

    @cached_property
    def statistics(self) -> RuleStatistics | None:
        if not (rows := self.training_sample(self._affordable_rows)):
            return None
        return rule_statistics(self.model, rows.columns, rows.truth, self.metric.name, rows.weights)

    def interval_words(self, answer: float) -> list[str]:
        """A calibrated model's answer, rounded, and the two ends of its interval."""
        answer = float(f"{answer:.3g}")
        lower, upper = map(float, self.model.bounds(answer, USUAL_LEVEL))
        width = upper - lower or 1
        decimals = 2 - math.floor(math.log10(width))  # 139,500 to 185,600, and not to the unit
        return [number_within(round(x, decimals), width, least=3) for x in (answer, lower, upper)]

    @property
    def typical_interval(self) -> list[str]:
        assert self.model.calibration
        return self.interval_words(float(np.median(self.model.calibration.answers)))

    # Inputs

    @cached_property
    def importances(self) -> Floats:
        count = min(MOST_ROWS if self.model.attribution else SHUFFLED_ROWS, self._affordable_rows)
        if rows := self.training_sample(count):
            return importance.importances(self.averaged, rows.columns, rows.weights.values)
        made_up = importance.spread_rows(self.model, min(count, SHUFFLED_ROWS))
        return importance.importances(self.model, made_up)

    @cached_property
    def reversals(self) -> dict[int, str]:
        """By input, a sentence if its effect runs against the raw average."""
        rows = self.training_sample(self._affordable_rows) if self.grouping else None
        return reversals(self.averaged, rows.columns, rows.truth, rows.weights) if rows else {}

    @cached_property
    def ranked_inputs(self) -> list[int]:
        """The inputs that the rules read, the most important first. With no rules, any two."""
        used = self.model.used_inputs or range(min(2, len(self.model.inputs)))
        averages = self.model.averages
        if averages and not self.source and sorted(averages.ranking) == used:
            return list(averages.ranking)  # Its own training rows are better than made-up ones.
        return sorted(used, key=lambda index: -self.importances[index])

    @property
    def used_inputs(self) -> list[int]:
        """As `ranked_inputs`, but none if there are no rules."""
        return self.ranked_inputs if self.model.used_inputs else []

    def first_inputs(self, asked: Iterable[int | None]) -> list[int]:
        """Two inputs for a table or a chart: those asked for, or else the most important."""
        ranked = self.ranked_inputs
        return list(dict.fromkeys(index for index in (*asked, *ranked) if index in ranked))[:2]

    @property
    def input_choices(self) -> list[tuple[int, str]]:
        return [(index, self.model.inputs[index].name) for index in self.ranked_inputs]

    # Rules

    @cached_property
    def grid(self) -> Grid | None:
        return grid_of(self.model)

    @cached_property
    def grouping(self) -> Grouping | None:
        """Where rules add up, they are read input by input. Only then is the ranking measured."""
        return grouping(self.model) and grouping(self.model, self.ranked_inputs)

    @cached_property
    def antecedents(self) -> list[list[int]]:
        """The rules grouped by antecedent, in the order of their terms, the primary one first."""
        groups, rules = defaultdict(list), self.model.rules
        for index in sorted(range(len(rules)), key=lambda index: rules[index].secondary):
            groups[rules[index].antecedent].append(index)
        ordered = sorted(groups, key=lambda each: [part.key for part in each.conditions])
        return [groups[each] for each in ordered]

    @cached_property
    def n_double(self) -> int:
        """How many antecedents have a second consequent."""
        return sum(rule.secondary for rule in self.model.rules)

    @cached_property
    def n_off(self) -> int:
        return sum(not rule.enabled for rule in self.model.rules)

    @cached_property
    def is_weighted(self) -> bool:
        """Whether the rules have weights to show beside their answers."""
        has_weights = any(rule.weight != 1 for rule in self.model.rules)
        return has_weights and bool(self.model.wording.weight_title)

    @cached_property
    def is_plain(self) -> bool:
        """Whether every rule just joins conditions by AND."""
        return all(rule.antecedent.conjuncts is not None for rule in self.model.rules)

    @cached_property
    def roles(self) -> dict[int, Role]:
        """Only the paper's kind of model has them: weighted rules on a grid, ending in terms."""
        suits = isinstance(self.model.reasoning, Average) and self.model.output and self.is_weighted
        return roles(self.model, self.grid) if suits and self.grid else {}

    @cached_property
    def lone_answers(self) -> Floats:
        """For each rule, the number or the position of the class that it stands for."""
        model = self.model
        consequents = {rule.consequent for rule in model.rules}
        answers = {each: model.reasoning.lone_answer(model, each) for each in consequents}
        return np.array([answers[rule.consequent] for rule in model.rules], float)

    @cached_property
    def sizes(self) -> Floats:
        """For each rule, how far it pushes the answer from the start, or else its weight."""
        return np.array([self.model.reasoning.size(self.model, rule) for rule in self.model.rules])

    @cached_property
    def words(self) -> dict[str, str]:
        """Those that `model.wording` does not have."""
        model = self.model
        norms = [model.conjunction, *([] if self.is_plain else [model.disjunction])]
        return {
            "score": score_title(self.metric),
            "norms": " ".join(NORMS[norm].words for norm in norms),
            "otherwise": model.answer_words(model.default_answer),
            "decision": decision_words(model),
        }
