"""Slow, obvious twins of the kernels. They import nothing from the package."""

import numpy as np


def degree(cells, rule):
    """A rule is pairs of marks: where a condition is 0 and where it is 1."""
    product = np.ones(cells.shape[1])
    for zero, one in rule:
        if zero >= 0:
            stretch = int(zero // 2)
            marks = cells[stretch].astype(float) + 2 * stretch
            product *= np.clip((marks - zero) / (one - zero), 0, 1)
    return product


def scores_of(rows, ends, scores, parameters):
    totals = np.repeat(parameters[: rows.n_scores, None], len(rows.y), axis=1)
    rules = np.where(ends < 0, -1, parameters[ends])
    for rule, score, weight in zip(rules, scores, parameters[rows.n_scores :], strict=False):
        totals[score] += weight * degree(rows.cells, rule)
    return totals


def probabilities(totals):
    odds = np.exp(np.vstack([0 * totals, totals]) if len(totals) == 1 else totals)
    return odds / odds.sum(axis=0)


def loss(rows, totals):
    if not rows.classify:
        return rows.weights @ (rows.y - totals[0]) ** 2 / 2
    return -rows.weights @ np.log(probabilities(totals)[rows.y.astype(int), range(len(rows.y))])


def derivatives(function, point, step=1e-7):
    nudges = step * np.eye(len(point))
    return np.array([function(point + nudge) - function(point - nudge) for nudge in nudges]) / (
        2 * step
    )


def gauss_newton(rows, totals, slopes):
    """`slopes` is parameters x scores x rows."""
    hessian = np.zeros((len(slopes), len(slopes)))
    for row, chances in enumerate(probabilities(totals)[-len(totals) :].T):
        curvature = np.diag(chances) - np.outer(chances, chances) if rows.classify else np.eye(1)
        hessian += rows.weights[row] * slopes[:, :, row] @ curvature @ slopes[:, :, row].T
    return hessian


def newton_gain(residuals, curvatures, columns, ridge):
    """What the last column adds to one Newton step on a free base and the other columns."""

    def gain(columns):
        design = np.array([np.ones(len(residuals)), *columns])
        pulls = design @ residuals
        hessian = design * curvatures @ design.T + np.diag([0] + [ridge] * len(columns))
        return pulls @ np.linalg.solve(hessian, pulls) / 2

    return gain(columns) - gain(columns[:-1])


def rank(knots, mark):
    return np.interp(mark, knots, np.linspace(0, 1, len(knots)))
