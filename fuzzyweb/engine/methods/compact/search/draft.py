"""A model while it is searched for: its parts, with their weights fitted."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.methods.compact.inputs.clauses import Clauses
from fuzzyweb.engine.methods.compact.inputs.quadratic import Quadratic, Rows, Totals, level_sums
from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.glm.losses import Loss, Misfit
from fuzzyweb.engine.methods.glm.newton import Solution, fit_weights

START_RIDGE = 1e-4


@dataclass(frozen=True, eq=False)
class Part:
    """One input's effect, or one exception.

    Attributes:
        price: What it could have gained by chance, in log likelihood.
        prior: Rules x rules: the inverse of the covariance of its weights' prior.
    """

    rules: tuple[Clauses, ...]
    price: float
    prior: Floats

    @cached_property
    def inputs(self) -> tuple[int, ...]:
        return tuple(clause.input for clause in self.rules[0])

    @cached_property
    def is_exception(self) -> bool:
        return len(self.inputs) > 1

    @cached_property
    def n_conditions(self) -> int:
        return len(self.rules) * len(self.inputs)

    def only(self, kept: Bools) -> Self:
        rules = tuple(rule for rule, keeps in zip(self.rules, kept, strict=True) if keeps)
        return type(self)(rules, self.price * kept.mean(), self.prior[np.ix_(kept, kept)])


class Sketch(NamedTuple):
    """A draft without its rows."""

    parts: tuple[Part, ...]
    weights: Floats  # for `rules_of(parts)`


def rules_of(parts: Sequence[Part]) -> list[Clauses]:
    """The start, which asks nothing, and then every rule."""
    return [(), *(rule for part in parts for rule in part.rules)]


def block_diagonal(blocks: Sequence[Floats]) -> Floats:
    ends = np.cumsum([len(block) for block in blocks])
    matrix = np.zeros((ends[-1], ends[-1]))
    for block, end in zip(blocks, ends, strict=True):
        matrix[end - len(block) : end, end - len(block) : end] = block
    return matrix


def prior_of(parts: Sequence[Part]) -> Floats:
    return block_diagonal([np.array([[START_RIDGE]]), *(part.prior for part in parts)])


class Others(NamedTuple):
    """A draft with one part taken out, and the other weights free to adapt.

    Attributes:
        shift: For each weight, by how much it is then lower.
        whitening: The inverse of the others' Hessian is whitening x whiteningᵀ.
        worth: About how much the cost then rises.
    """

    shift: Floats
    whitening: Floats
    worth: float


@dataclass(frozen=True, eq=False)
class Draft:
    sample: Sample
    loss: Loss
    parts: tuple[Part, ...]
    degrees: Floats  # rows x `rules_of(parts)`
    solution: Solution
    _others: dict[Part | None, Others] = field(default_factory=dict)

    @classmethod
    def of(cls, sample: Sample, loss: Loss, sketch: Sketch | None = None) -> Self:
        """Fit a sketch to these rows. With none, the draft has only its start."""
        parts, weights = sketch or Sketch((), np.array([loss.start]))
        return cls._fitted(sample, loss, parts, sample.design(rules_of(parts)), weights)

    @property
    def sketch(self) -> Sketch:
        return Sketch(self.parts, self.solution.weights)

    @classmethod
    def _fitted(
        cls,
        sample: Sample,
        loss: Loss,
        parts: tuple[Part, ...],
        degrees: Floats,
        near: Misfit | Floats,
    ) -> Self:
        """Rules whose weights go against a direction are left out."""
        solution = fit_weights(loss, degrees, prior_of(parts), near)
        draft = cls(sample, loss, parts, degrees, solution)
        if not sample.examples.knowledge.directions:
            return draft
        return draft.only(solution.weights * [sample.sign(rule) for rule in rules_of(parts)] >= 0)

    def only(self, kept: Bools) -> Self:
        """The draft with just these of `rules_of(parts)`, fitted again."""
        if kept.all():
            return self
        owns = ((part, kept[self.columns(part)]) for part in self.parts)
        parts = tuple(part.only(own) for part, own in owns if own.any())
        degrees = self.degrees.compress(kept, axis=1)
        return self._fitted(self.sample, self.loss, parts, degrees, self.solution.misfit)

    def replaced(self, old: Part | None, new: Part | None) -> Self:
        """The draft with one part taken out and another put in, fitted again."""
        gone = self.columns(old)
        added = [self.sample.degrees(rule)[:, None] for rule in new.rules] if new else []
        degrees = np.hstack([self.degrees[:, : gone.start], self.degrees[:, gone.stop :], *added])
        parts = tuple(part for part in (*self.parts, new) if part and part is not old)
        return self._fitted(self.sample, self.loss, parts, degrees, self.solution.misfit)

    def with_loss(self, loss: Loss, weights: Floats) -> Self:
        """The same parts, fitted to a loss with other offsets, beginning with these weights."""
        return self._fitted(self.sample, loss, self.parts, self.degrees, weights)

    def columns(self, part: Part | None) -> slice:
        """Where a part's rules are among the degrees and the weights."""
        if part is None:
            return slice(1, 1)
        first = 1 + sum(len(each.rules) for each in self.parts[: self.parts.index(part)])
        return slice(first, first + len(part.rules))

    def effect_of(self, index: int) -> Part | None:
        return next((part for part in self.parts if part.inputs == (index,)), None)

    @cached_property
    def inputs(self) -> frozenset[int]:
        return frozenset().union(*(part.inputs for part in self.parts))

    @property
    def n_rules(self) -> int:
        return self.degrees.shape[1] - 1

    @cached_property
    def n_conditions(self) -> int:
        return sum(part.n_conditions for part in self.parts)

    @property
    def exceptions(self) -> list[Part]:
        return [part for part in self.parts if part.is_exception]

    @cached_property
    def error(self) -> float:
        return self.loss.error(self.solution.misfit)

    @cached_property
    def certainties(self) -> Floats:
        """The squared weights, each in its own standard errors."""
        return self.solution.weights**2 / np.linalg.inv(self.solution.hessian).diagonal()

    @cached_property
    def usual_certainty(self) -> float:
        return statistics.median(self.certainties[1:].tolist())

    @cached_property
    def rows(self) -> Rows:
        misfit, sample = self.solution.misfit, self.sample
        unit = np.float32(1 / misfit.dispersion)
        curvatures = self.solution.curvatures * unit
        variances = self.loss.variances(misfit)
        variances = curvatures if variances is misfit.curvatures else variances * unit
        residuals = misfit.residuals * unit
        return Rows(residuals, curvatures, variances, sample.shares, sample.cases, self.degrees)

    def without(self, part: Part | None) -> Others:
        if part not in self._others:
            solution, own = self.solution, self.columns(part)
            kept = np.delete(np.arange(len(solution.weights)), own)
            whitening = np.zeros((len(solution.weights), len(kept)))
            root = np.linalg.cholesky(solution.hessian[np.ix_(kept, kept)])
            whitening[kept] = np.linalg.inv(root).T
            shift = np.zeros(len(solution.weights))
            shift[own] = solution.weights[own]
            shift -= whitening @ (whitening.T @ (solution.hessian @ shift - solution.gradient))
            worth = shift @ solution.hessian @ shift / 2 - shift @ solution.gradient
            self._others[part] = Others(shift, whitening, float(worth))
        return self._others[part]

    def quadratic(self, index: int, parent: Floats, without: Part | None) -> Quadratic:
        """The loss as a function of a condition on one input, in place of a part.

        Args:
            index: The position of the input.
            parent: For each row, the degree of the rule's other conditions.
            without: The part whose place it would take.
        """
        others, n_levels = self.without(without), self.sample.axes[index].n_levels
        sums = level_sums(self.sample.located(index), n_levels, parent, self.rows)
        totals, crosses = Totals(*sums[:, :8].T), sums[:, 8:]
        scores = totals.residuals + crosses @ others.shift
        (curvature, variance), factor = self._wholes, self.design_effect(index)
        totals = totals._replace(variances=factor * totals.variances)
        return Quadratic(totals, scores, crosses @ others.whitening, curvature, factor * variance)

    def design_effect(self, index: int) -> float:
        """How many times more a condition on this input gains by chance, as rows come in groups.

        It is 1 + the residuals' correlation x the input's clustering (Moulton, 1986).
        """
        axis, levels = self.sample.axes[index], self.sample.located(index).levels
        pairs = zip(self._correlations, self.sample.groupings, strict=True)
        return 1 + sum(each * groups.clustering(axis, levels) for each, groups in pairs)

    @cached_property
    def _correlations(self) -> list[float]:
        return [groups.correlation(self.rows.residuals) for groups in self.sample.groupings]

    @cached_property
    def _wholes(self) -> tuple[float, float]:
        lines = self.rows.curvatures, self.rows.variances
        curvature, variance = (float(line.sum(dtype=float)) + 1e-12 for line in lines)
        return curvature, variance
