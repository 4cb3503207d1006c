"""Where the training rows go against a direction that a model was made to follow.

The rows are cut into stretches of the input. A stretch's *level* is the model's mean answer with
the input set to a value in it (the partial dependence), plus the mean error of the stretch's own
rows. The first part keeps to the direction, so a level that goes against it is the data's doing.
"""

from collections.abc import Iterator

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.methods.glm.rounding import roundest
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.words import number
from fuzzyweb.engine.tables.sampling import draw
from fuzzyweb.engine.tables.weights import quantiles

DEPENDENCE_ROWS = 500
FEWEST_ROWS = 10
STANDARD_ERRORS = 3.5  # The worst of up to 45 pairs of stretches is taken.
SMALLEST_SHARE = 0.05  # of the target's standard deviation; a large table shows any trifle


def disagreements(model: RuleBase, examples: Examples) -> Iterator[str]:
    """A sentence for each input whose rows clearly go against its direction."""
    if not examples.knowledge.directions:
        return
    rows, weights = np.arange(examples.n_rows), examples.weights
    columns = model.read(examples.table)[: len(model.inputs)]  # which give the rate
    y = examples.y == examples.positive if examples.classes else examples.rates
    errors = y - _answers(model, columns)
    exposures = np.ones(len(y)) if examples.exposures is None else examples.exposures
    sizes = weights.values * exposures
    dispersion = np.average(exposures * errors**2, weights=weights.values)
    spread = np.sqrt(np.cov(y, aweights=sizes, ddof=0))
    drawn, stands_for = draw(examples.table, DEPENDENCE_ROWS)
    for index, feature in enumerate(examples.features):
        if not (direction := examples.direction(index)):
            continue
        cells = examples.columns[index]
        stretches = np.where(examples.blanks(index, rows), np.nan, _stretches(feature, cells))
        places, levels, variances = [], [], []
        for stretch in np.unique(stretches):
            own = stretches == stretch
            if weights.counts[own].sum() < FEWEST_ROWS:
                continue
            places.append(_typical(cells[own], sizes[own]))
            moved = [
                np.full(len(drawn), places[-1]) if variable.name == feature.name else column[drawn]
                for variable, column in zip(model.inputs, columns, strict=True)
            ]
            dependence = np.average(_answers(model, moved), weights=stands_for * sizes[drawn])
            error = np.average(errors[own], weights=sizes[own])
            levels.append(dependence + error)
            # The stretch's own scatter, or that of all rows if it is larger.
            squares = weights.take(own).squares * exposures[own]
            scatter = squares @ (exposures[own] * (errors[own] - error) ** 2)
            variances.append(max(scatter, dispersion * squares.sum()) / sizes[own].sum() ** 2)
        against = np.triu(direction * np.subtract.outer(levels, levels))
        is_clear = against > STANDARD_ERRORS * np.sqrt(np.add.outer(variances, variances))
        if (against := against * is_clear).max(initial=0) > SMALLEST_SHARE * spread:
            first, second = np.unravel_index(against.argmax(), against.shape)
            change = levels[second] - levels[first]
            yield _sentence(examples, index, places[first], places[second], change)


def _stretches(feature: Number | CategoryInput, cells: Floats) -> np.ndarray:
    """Each cell's tenth of the rows, or the cell itself if the input has few values."""
    if isinstance(feature, Number) and len(np.unique(cells)) > len(feature.deciles):
        return np.searchsorted(feature.deciles, cells)
    return cells


def _typical(cells: Floats, weights: Floats) -> float:
    """A round number near the median, which is a cell only where many rows share it."""
    return roundest(*quantiles(cells, np.array([0.25, 0.5, 0.75]), weights).tolist())


def _answers(model: RuleBase, columns: list[Floats]) -> Floats:
    found = model.infer(columns, with_chances=bool(model.classes))
    return found.answers if found.chances is None else found.chances[:, model.positive]


def _sentence(examples: Examples, index: int, start: float, end: float, change: float) -> str:
    feature = examples.features[index]
    if isinstance(feature, Number):
        first, second = map(feature.with_terms(()).cell_words, (start, end))
    else:
        first, second = (f"“{feature.cell_words(each)}”" for each in (start, end))
    what, amount = f"“{examples.target}”", number(abs(change), 2)
    if examples.table.exposure:
        what = f"the rate of {what}"
    if examples.classes:
        what = f"the chance of “{examples.classes[examples.positive]}”"
        amount = f"{number(100 * abs(change), 2)} points"
    return (
        f"The data disagree with the direction of “{feature.name}”: from {first} to {second},"
        f" {what} {'rises' if change > 0 else 'falls'} by about {amount}, after allowing for the"
        " other inputs. The model keeps to the direction."
    )
