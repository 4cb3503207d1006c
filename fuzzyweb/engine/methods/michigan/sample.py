"""Candidate rules, and how they match the learning sample."""

from collections.abc import Generator
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grid import Grid
from fuzzyweb.engine.methods.method import Snapshot
from fuzzyweb.engine.methods.michigan.matching import (
    IGNORED,
    Chunk,
    RuleIndex,
    add_by_class,
    index_rules,
    winners,
)
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, Rule, all_of

T = TypeVar("T")
# Work yields None after each chunk of the rows, so that a large table does not hold up a stop.
Work: TypeAlias = Generator[Snapshot | None, None, T]

CHUNK_ROWS = 1024


class CandidateRules(NamedTuple):
    """Candidate rules, with an entry for each in every field."""

    genes: Ints  # rules x inputs: a term, or IGNORED
    classes: Ints
    certainties: Floats
    supports: Floats  # the summed degree of all rows
    fingerprints: Floats  # equal for rules that have the same degree on every row

    def take(self, chosen: Ints) -> Self:
        return type(self)._make(field[chosen] for field in self)

    @classmethod
    def union(cls, *parts: "CandidateRules") -> Self:
        """The distinct rules. Of those that no row tells apart, the shortest stays."""
        rules = cls._make(map(np.concatenate, zip(*parts, strict=True)))
        order = np.argsort((rules.genes != IGNORED).sum(axis=1), kind="stable")
        _, firsts = np.unique(rules.fingerprints[order], return_index=True)
        return rules.take(order[firsts])


class Sample:
    """The training rows in order of class, in chunks that fit the processor's cache."""

    def __init__(self, examples: Examples, labels: int) -> None:
        self.examples, self.inputs = examples, examples.even_inputs(labels)
        self.n_rows, self.n_classes = examples.n_rows, len(examples.classes)
        self.otherwise = int(examples.otherwise)
        self.n_terms = np.array([len(variable.term_names) for variable in self.inputs])
        steps = [1 if count else labels - 1 for count in examples.n_categories]
        self._steps = np.array(steps, np.float32)[:, None]
        self.by_class = np.argsort(examples.y, kind="stable")
        self.chunks: list[Chunk] = []
        grid = Grid(examples, labels)
        self._own = {at: (grid.positions(at), grid.own_degrees(at)) for at in examples.own_inputs}

    def prepare(self) -> Work[None]:
        """Cut the rows into chunks. This comes before any other work."""
        for start in range(0, self.n_rows, CHUNK_ROWS):
            rows = self.by_class[start : start + CHUNK_ROWS]
            # Own terms may lie anyhow. Each gets a line after the inputs', on which a row is as far
            # from the term's peak as its degree is below 1.
            own = (np.c_[: len(each)] + 1 - each[:, rows] for _, each in self._own.values())
            cells = np.vstack([self.cells(rows), *own], dtype=np.float32)
            self.chunks.append(Chunk.of(cells, self.examples.y[rows], start))
            yield None

    def cells(self, rows: Ints) -> Floats:
        """Inputs x these rows, on a scale where term t peaks at t."""
        cells = self.examples.scaled.take(rows, axis=1) * self._steps
        for at, (positions, _) in self._own.items():
            cells[at] = positions[rows]
        return cells

    def index(self, genes: Ints) -> RuleIndex:
        """Rules as the kernels take them, where a condition on an own term reads its line."""
        index, line = index_rules(genes), len(self.inputs)
        for at in self._own:
            reads = index.conditions[:, 0] == at
            index.conditions[reads, 0] = line + index.conditions[reads, 1]
            line += self.n_terms[at]
        return index

    def grade(self, genes: Ints) -> Work[CandidateRules]:
        """Give antecedents their class and grade of certainty (Ishibuchi et al., 1999).

        With b(c) the summed degree of class c's rows, the class is that of the largest b, and the
        certainty is (that b - the mean of the other classes' b) / the sum of all b.
        """
        sums, index = np.zeros((len(genes), self.n_classes + 1)), self.index(genes)
        for chunk in self.chunks:
            add_by_class(index, chunk, sums)
            yield None
        sums, fingerprints = sums[:, :-1], sums[:, -1]
        largest, total = sums.max(axis=1), sums.sum(axis=1)
        lead = largest - (total - largest) / (self.n_classes - 1)
        certainties = np.divide(lead, total, out=np.zeros(len(genes)), where=total > 0)
        return CandidateRules(
            genes,
            sums.argmax(axis=1),
            certainties.clip(0, 1).astype(np.float32),
            total,
            fingerprints,
        )

    def decide(self, rules: CandidateRules) -> Work[tuple[Ints, float]]:
        """How many rows each rule decides, and the accuracy of the rules together."""
        order = np.argsort(rules.classes, kind="stable")  # ties go by class order
        ordered, right = rules.take(order), 0
        wins = np.zeros(len(order) + 1, np.int64)  # the last is "otherwise"
        answers = np.append(ordered.classes, self.otherwise)
        index = self.index(ordered.genes)
        for chunk in self.chunks:
            deciding = winners(index, chunk, ordered.certainties)
            wins += np.bincount(deciding, minlength=len(wins))
            right += int(np.count_nonzero(answers[deciding] == chunk.y))
            yield None
        return wins[order.argsort()], right / self.n_rows

    def rule_base(self, rules: CandidateRules) -> Work[RuleBase]:
        """The rules that decide a row, class by class and the best supported first."""
        wins, _ = yield from self.decide(rules)
        rules = rules.take(np.flatnonzero(wins))
        rules = rules.take(np.lexsort((-rules.supports, rules.classes)))
        stated = [
            Rule(_antecedent(genes), ClassLabel(int(label)), float(certainty))
            for genes, label, certainty in zip(
                rules.genes, rules.classes, rules.certainties, strict=True
            )
        ]
        return self.examples.rule_base(self.inputs, stated, "single_winner", conjunction="product")


def _antecedent(genes: Ints) -> Antecedent:
    terms = enumerate(genes.tolist())
    return all_of(Condition(variable, (term,)) for variable, term in terms if term != IGNORED)
