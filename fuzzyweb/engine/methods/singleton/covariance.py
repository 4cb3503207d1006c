"""Covariance matrix adaptation (Hansen and Ostermeier, 2001), by the `cmaes` library."""

import numpy as np
from cmaes import CMA, SepCMA

from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grid import GridMethod, too_sparse
from fuzzyweb.engine.methods.method import Search
from fuzzyweb.engine.methods.singleton.settings import PRESETS, CovarianceSettings, objective
from fuzzyweb.engine.methods.singleton.tuning import Tuning

FULL_MATRIX = 40  # genes; the library's work for each sample grows with their cube


def search(examples: Examples, settings: CovarianceSettings, rng: np.random.Generator) -> Search:
    tuning = yield from Tuning.prepare(examples, settings)
    is_small = len(tuning.start) <= FULL_MATRIX
    kind = {"auto": CMA if is_small else SepCMA, "full": CMA, "diagonal": SepCMA}
    optimiser = kind[settings.covariance](
        tuning.start.astype(np.float64),
        settings.step,
        seed=int(rng.integers(2**32)),
        population_size=settings.population,
    )
    while tuning.done < 1:
        samples = np.array([optimiser.ask() for _ in range(settings.population)])
        costs = yield from tuning.costs(mirrored(samples))
        optimiser.tell(list(zip(samples, costs.tolist(), strict=True)))
    return (yield from tuning.result())


def mirrored(samples):
    """Fold samples into the genes' range. The library would draw again, which hardly ever ends."""
    return np.abs(samples - 2 * np.rint(samples / 2)).astype(np.float32)


METHOD = GridMethod(
    name="singleton-cmaes",
    title="Singleton CMA-ES",
    advice="Tunes the same system as the evolution strategy, often closer and always slower.",
    tasks=("regression",),
    settings=CovarianceSettings,
    search=search,
    objective=objective,
    too_large=too_sparse,
    presets=PRESETS,
)
