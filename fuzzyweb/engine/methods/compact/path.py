"""The best draft at each size: add a rule, then drop any that others have made needless.

This is the floating search of Pudil, Novovičová and Kittler (1994).
"""

import math
from collections.abc import Iterator

import numpy as np

from fuzzyweb.engine.methods.compact.axis import Rows, Scale
from fuzzyweb.engine.methods.compact.beam import shortlist
from fuzzyweb.engine.methods.compact.draft import Draft, Penalties, Problem, Tuned
from fuzzyweb.engine.methods.compact.ramps import MOST_TERMS, make_room
from fuzzyweb.engine.methods.compact.slopes import SLOTS
from fuzzyweb.engine.methods.compact.tuning import BASE_RIDGE, LONGEST_STEP, tune

# For each task: the penalties, and the floor and the rise of the noise. See `Problem`.
CLASSES = Penalties(ridge=0.45, sharpness=1.8, condition=0.4, peak=0.1), 0.6, 0.7
NUMBERS = Penalties(ridge=0.5, sharpness=1.0, condition=0.6, peak=0.5), 1e-5, 1.0
RULE_COST = 0.2  # in log likelihood, like the next two
WORTHWHILE = 0.3  # the least that dropping a rule must gain over the best draft of that size
SLACK = 0.5  # by how much the estimate of that gain may fall short, for the drop to be tried
PATIENCE = 4  # sizes to try beyond the best
ROUNDS = 2  # the most rules to add, for each that the model may have


class Path:
    def __init__(self, rows: Rows, scale: Scale, rng: np.random.Generator) -> None:
        penalties, floor, rise = CLASSES if rows.classify else NUMBERS
        # Naming one condition among more inputs takes more bits.
        penalties = penalties._replace(
            condition=penalties.condition * math.log(2 * len(rows.cells))
        )
        empty = Draft(np.empty((0, SLOTS, 2)), np.empty(0, np.int64), _bases(rows))
        baseline = max(empty.loss(rows).total, 1e-9)
        self.problem = Problem(rows, scale, penalties, floor, rise, baseline)
        self.best = [tune(self.problem, empty, floor + rise)]
        self.rng, self.evaluations = rng, 0

    @property
    def costs(self) -> list[float]:
        return [tuned.cost + RULE_COST * size for size, tuned in enumerate(self.best)]

    def grow(self, most: int, patience: int = PATIENCE) -> Iterator[int]:
        """Fill `best` up to `most` rules, or until more stop paying. Yields each size reached."""
        best, size, rounds = self.best, 0, 0
        while size <= most and size - int(np.argmin(self.costs)) < patience:
            may_drop = (rounds := rounds + 1) < ROUNDS * most
            if (size == most and not may_drop) or not (grown := self._with_another(best[size])):
                break
            size += 1
            if size == len(best):
                best.append(grown)
            elif grown.cost < best[size].cost:
                best[size] = grown
            while may_drop and (pruned := self._without_weakest(best[size])):
                size -= 1
                best[size] = pruned
            yield min(size, most)
        del best[most + 1 :]

    def _with_another(self, tuned: Tuned) -> Tuned | None:
        """Score a shortlist with all weights free to adapt, and tune the draft with the winner."""
        problem, draft, known = self.problem, tuned.draft, len(tuned.draft.weights)
        new, scored = shortlist(problem, tuned, self.rng)
        self.evaluations += scored
        ridge, n_scores = problem.penalties.ridge * tuned.noise, problem.rows.n_scores
        everything = Draft(
            np.concatenate((draft.rules, new.rules)),
            np.concatenate((draft.scores, new.scores)),
            np.concatenate((draft.weights, np.zeros(len(new.scores)))),
        )
        _, downhill, hessian, _, _ = everything.loss(problem.rows, by_weights=True)
        ridges = np.full(known, ridge)
        ridges[:n_scores] *= BASE_RIDGE
        links = hessian[:known, known:]
        mimics = np.linalg.solve(hessian[:known, :known] + np.diag(ridges), links)
        spreads = np.maximum(hessian.diagonal()[known:] - (mimics * links).sum(axis=0), 0)
        pulls = downhill[known:] - (downhill[:known] - ridges * draft.weights) @ mimics
        weights = pulls / (spreads + ridge)
        gains = weights * pulls / (2 * tuned.noise) - new.costs
        # A copy or a blend of the rules would gain too, by spreading their weights thinner.
        plain = hessian[:known, :known]
        blends = np.linalg.solve(plain + np.diag(1e-5 * plain.diagonal() + 1e-12), links)
        adds_shape = (blends * links).sum(axis=0) < 0.998 * hessian.diagonal()[known:]
        trials: list[Tuned] = []
        for index in np.argsort(-gains, kind="stable"):
            if not adds_shape[index]:
                continue
            roomy = make_room(draft.rules, new.rules[index])
            splits = roomy is not draft.rules
            rules = np.concatenate((roomy, new.rules[index, None]))
            scores = np.append(draft.scores, new.scores[index])
            if (splits and trials) or not _is_readable(rules):
                continue
            weight = min(max(weights[index], -LONGEST_STEP), LONGEST_STEP)
            start = np.append(draft.weights - weight * mimics[:, index], weight)
            trials.append(tune(problem, Draft(rules, scores, start), tuned.noise))
            # A split changes other rules, so its gain was a guess that needs a rival.
            if not splits:
                break
        return min(trials, key=lambda trial: trial.cost, default=None)

    def _without_weakest(self, tuned: Tuned) -> Tuned | None:
        """The draft less the rule that it would miss least, if that beats the best of its size."""
        draft, problem = tuned.draft, self.problem
        if draft.size < 2:
            return None
        known, n_scores = len(draft.weights), problem.rows.n_scores
        inverse = np.linalg.inv(tuned.loss.hessian[:known, :known])
        missed = (draft.weights**2 / inverse.diagonal())[n_scores:] / (2 * tuned.noise)
        missed -= problem.penalties.condition * (draft.rules[:, :, 0] >= 0).sum(axis=1)
        rule, to_beat = int(missed[:-1].argmin()), self.best[draft.size - 1].cost - WORTHWHILE
        if tuned.cost + missed[rule] / 2 - SLACK > to_beat:  # moving peaks may win half of it back
            return None
        gone, kept = n_scores + rule, np.arange(known) != n_scores + rule
        weights = draft.weights - inverse[gone] * draft.weights[gone] / inverse[gone, gone]
        smaller = Draft(draft.rules[kept[n_scores:]], draft.scores[kept[n_scores:]], weights[kept])
        pruned = tune(problem, smaller, tuned.noise)
        return pruned if pruned.cost < to_beat else None


def _bases(rows: Rows) -> np.ndarray:
    if not rows.classify:
        return np.array([np.average(rows.y, weights=rows.weights)], np.float64)
    logs = np.log(np.bincount(rows.y.astype(np.intp), rows.weights, max(rows.n_scores, 2)) + 0.1)
    return logs - logs.mean() if rows.n_scores > 1 else logs[1:] - logs[0]


def _is_readable(rules: np.ndarray) -> bool:
    """Whether no input has too many terms."""
    peaks = [int(mark / 2) for mark in set(rules.ravel().tolist()) if mark >= 0]
    return np.bincount(peaks).max() <= MOST_TERMS
