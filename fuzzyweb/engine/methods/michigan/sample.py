"""Candidate rules, and how they match the learning sample."""

from collections.abc import Generator
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel, kernel
from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.methods.method import Snapshot
from fuzzyweb.engine.model.membership import ONE, ZERO, distance, triangular
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Condition, Rule, all_of

T = TypeVar("T")
# Work yields None after each piece of the rows, so that a large table does not hold up a stop.
Work: TypeAlias = Generator[Snapshot | None, None, T]

IGNORED = -1
PIECE = 1024


class Rules(NamedTuple):
    genes: Ints  # rules x inputs: a term, or IGNORED
    classes: Ints
    certainties: Floats
    supports: Floats  # the summed degree of all rows

    def take(self, chosen: Ints) -> Self:
        return self._make(field[chosen] for field in self)

    @classmethod
    def union(cls, *parts: "Rules") -> Self:
        """The distinct rules, in an order that depends on their genes alone."""
        rules = cls._make(map(np.concatenate, zip(*parts, strict=True)))
        chromosomes = rules.genes.view(f"V{rules.genes[:1].nbytes or 1}").ravel()
        return rules.take(np.unique(chromosomes, return_index=True)[1])


class Piece(NamedTuple):
    start: int
    cells: Floats  # inputs x rows, on a scale where term t peaks at t
    y: Ints


class Sample:
    """The training rows in order of class, in pieces that fit the processor's cache."""

    def __init__(self, examples: Examples, labels: int) -> None:
        self.examples, self.inputs = examples, examples.even_inputs(labels)
        self.n_rows, self.n_classes = examples.n_rows, len(examples.classes)
        self.otherwise = int(examples.otherwise)
        self.n_terms = np.array([len(variable.term_names) for variable in self.inputs])
        steps = [labels - 1 if isinstance(f, Number) else 1 for f in examples.features]
        self._steps = np.array(steps, np.float32)[:, None]
        self.by_class = np.argsort(examples.y, kind="stable")
        self.pieces: list[Piece] = []

    def cut(self) -> Work[None]:
        for start in range(0, self.n_rows, PIECE):
            rows = self.by_class[start : start + PIECE]
            y = self.examples.y[rows].astype(np.int32)
            self.pieces.append(Piece(start, self.cells(rows), y))
            yield None

    def cells(self, rows: Ints) -> Floats:
        return self.examples.scaled.take(rows, axis=1) * self._steps

    def rules(self, genes: Ints) -> Work[Rules]:
        """Give antecedents their class and grade of certainty (Ishibuchi et al., 1999)."""
        sums = np.zeros((len(genes), self.n_classes))
        for piece in self.pieces:
            _add_by_class(degrees(genes, piece.cells), piece.y, sums)
            yield None
        largest, total = sums.max(axis=1), sums.sum(axis=1)
        lead = largest - (total - largest) / (self.n_classes - 1)
        certainties = np.divide(lead, total, out=np.zeros(len(genes)), where=total > 0)
        return Rules(genes, sums.argmax(axis=1), certainties.clip(0, 1).astype(np.float32), total)

    def wins(self, rules: Rules) -> Work[tuple[Ints, float]]:
        """How many rows each rule decides, and the accuracy of the rules together."""
        order = np.argsort(rules.classes, kind="stable")  # ties go by class order
        ordered, wins, right = rules.take(order), np.zeros(len(order) + 1, np.int64), 0
        answers = np.append(ordered.classes, self.otherwise)
        for piece in self.pieces:
            winners = _winners(degrees(ordered.genes, piece.cells), ordered.certainties)
            wins += np.bincount(winners, minlength=len(wins))
            right += np.count_nonzero(answers[winners] == piece.y)
            yield None
        return wins[order.argsort()], right / self.n_rows

    def rule_base(self, rules: Rules) -> RuleBase:
        """Class by class, the best supported rule first."""
        genes, classes, certainties, _ = rules.take(np.lexsort((-rules.supports, rules.classes)))
        antecedents = (
            all_of(Condition(i, (term,)) for i, term in enumerate(terms) if term != IGNORED)
            for terms in genes.tolist()
        )
        stated = map(Rule, antecedents, classes.tolist(), certainties.tolist())
        return self.examples.rule_base(self.inputs, stated, "single_winner", conjunction="product")


@kernel
def degrees(genes: Ints, cells: Floats) -> Floats:
    """Rules x rows. It goes input by input, so that rules share each term's memberships."""
    n_rules, n_rows = len(genes), cells.shape[1]
    matched = np.ones((n_rules, n_rows), np.float32)
    memberships, held = np.empty((16, n_rows), np.float32), np.empty(16, np.int64)
    for variable in range(len(cells)):
        for slot in range(16):
            held[slot] = IGNORED
        for rule in range(n_rules):
            term = genes[rule, variable]
            if term == IGNORED:
                continue
            slot, peak = term & 15, np.float32(term)
            if held[slot] != term:
                held[slot] = term
                for row in range(n_rows):
                    away = distance(cells[variable, row], peak, peak, ONE, ONE)
                    memberships[slot, row] = triangular(away)
            for row in range(n_rows):
                matched[rule, row] *= memberships[slot, row]
    return matched


@finite_kernel
def _add_by_class(matched: Floats, y: Ints, sums: Floats) -> None:
    start = 0
    for end in range(1, len(y) + 1):
        if end == len(y) or y[end] != y[start]:
            for rule in range(len(matched)):
                total = ZERO
                for row in range(end - start):
                    total += matched[rule, np.uint64(start + row)]
                sums[rule, y[start]] += total
            start = end


@kernel
def _winners(matched: Floats, certainties: Floats) -> Ints:
    """For each row the first of the strongest rules, or one past the last if none fires."""
    n_rules, n_rows = matched.shape
    winners, strongest = np.full(n_rows, n_rules, np.int32), np.zeros(n_rows, np.float32)
    for rule, certainty in enumerate(certainties):
        for row in range(n_rows):
            strength, best, winner = certainty * matched[rule, row], strongest[row], winners[row]
            winners[row] = winner + (strength > best) * (np.int32(rule) - winner)
            strongest[row] = max(strength, best)
    return winners
