"""The baselines that come with fuzzyweb."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from pydantic import Field

from fuzzyweb.engine.evaluation.baselines.encoding import Encoded
from fuzzyweb.engine.methods.method import Method, S, Settings, Snapshot
from fuzzyweb.engine.tables.table import Task

Training: TypeAlias = Generator[Snapshot, None, Any]  # it returns the fitted estimator

BOTH: tuple[Task, ...] = ("regression", "classification")
PATIENCE = 10  # epochs without a gain, as in scikit-learn's own loop
EVENTS_A_LEAF = 10
LARGEST_LEAST_SHARE = 0.1  # of the exposure, so that a small table can still be split
CELLS_A_STEP = 500_000  # A forest reports after fitting trees to about this many.


@dataclass(frozen=True)
class Baseline(Method[S]):
    """A method with scores, but with no rule base and no objective to chart."""

    search: Callable[[Any, S, Any], Training]  # takes the encoded rows, the settings and a seed
    objective: Callable[[Task, S], str] = lambda task, settings: ""
    takes_weights: bool = True


class NoSettings(Settings):
    pass


class LinearSettings(Settings):
    penalty: float = Field(
        1.0,
        ge=1e-6,
        le=1e6,
        description="How strongly the weights are shrunk towards 0 (a ridge penalty).",
    )


class TreeSettings(Settings):
    leaves: int = Field(20, ge=2, le=100_000, description="The most leaves that it may have.")


class ForestSettings(Settings):
    trees: int = Field(100, ge=1, le=2000, description="How many trees vote.")


class BoostingSettings(Settings):
    rounds: int = Field(100, ge=1, le=5000, description="How many trees are added in turn.")
    learning_rate: float = Field(0.1, gt=0, le=1, description="The weight of each new tree.")


class NetworkSettings(Settings):
    neurons: int = Field(100, ge=1, le=2000, description="The size of the hidden layer.")
    epochs: int = Field(200, ge=1, le=10_000, description="The most passes over the rows.")


def mean(rows: Encoded, settings: Settings, seed: int) -> Training:
    from sklearn.dummy import DummyClassifier, DummyRegressor

    return at_once(DummyClassifier() if rows.classes else DummyRegressor(), rows)


def linear(rows: Encoded, settings: LinearSettings, seed: int) -> Training:
    from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge

    if rows.classes:
        return at_once(LogisticRegression(C=1 / settings.penalty, max_iter=1000), rows)
    # Just enough of a penalty to settle inputs that depend on each other, as categories' do.
    if rows.exposure:  # Its penalty is set against the mean loss, not the sum.
        alpha = settings.penalty / 1000 / len(rows.y)
        return at_once(PoissonRegressor(alpha=alpha, max_iter=1000), rows)
    return at_once(Ridge(alpha=settings.penalty / 1000), rows)


def tree(rows: Encoded, settings: TreeSettings, seed: int) -> Training:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeClassifier if rows.classes else DecisionTreeRegressor
    return at_once(
        kind(max_leaf_nodes=settings.leaves, random_state=seed, **_tree_for_rates(rows)), rows
    )


def forest(rows: Encoded, settings: ForestSettings, seed: int) -> Training:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestClassifier if rows.classes else RandomForestRegressor
    estimator = kind(random_state=seed, warm_start=True, **_tree_for_rates(rows))
    trees_a_step = CELLS_A_STEP // rows.x.size + 1
    return _in_steps(estimator, rows, "n_estimators", settings.trees, trees_a_step)


def boosting(rows: Encoded, settings: BoostingSettings, seed: int) -> Training:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingClassifier if rows.classes else HistGradientBoostingRegressor
    estimator = kind(
        learning_rate=settings.learning_rate,
        min_samples_leaf=min(20, len(rows.y) // 20 + 1),  # or a small table is never split
        early_stopping=False,
        random_state=seed,
        warm_start=True,
        **({"loss": "poisson"} if rows.exposure else {}),
    )
    return _in_steps(estimator, rows, "max_iter", settings.rounds, 25)


def neural_net(rows: Encoded, settings: NetworkSettings, seed: int) -> Training:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    kind = MLPClassifier if rows.classes else MLPRegressor
    # One generator for all passes: a plain seed would shuffle the rows alike in each.
    rng = np.random.RandomState(seed)
    estimator = kind(
        hidden_layer_sizes=(settings.neurons,), learning_rate_init=0.003, random_state=rng
    )
    classes = {"classes": np.arange(len(rows.classes))} if rows.classes else {}
    for epoch in range(1, settings.epochs + 1):
        losses = estimator.partial_fit(rows.x, rows.y, **classes).loss_curve_
        yield _progress(epoch / settings.epochs)
        if epoch > PATIENCE and min(losses[-PATIENCE:]) > min(losses[:-PATIENCE]) - estimator.tol:
            break
    return estimator


def naive_bayes(rows: Encoded, settings: Settings, seed: int) -> Training:
    from sklearn.naive_bayes import GaussianNB

    # Under the default smoothing, one category that a class never had would rule the class out.
    return at_once(GaussianNB(var_smoothing=0.01), rows)


def at_once(estimator: Any, rows: Encoded) -> Training:
    yield _progress(0)
    return rows.fitted(estimator)


def _tree_for_rates(rows: Encoded) -> dict[str, Any]:
    """This criterion never makes a leaf with a rate of 0, which one event would prove wrong.

    A leaf has enough exposure to expect several events, or its rate would be mostly noise.
    """
    if not rows.exposure:
        return {}
    least_share = min(EVENTS_A_LEAF / max(rows.n_events, 1), LARGEST_LEAST_SHARE)
    return {"criterion": "poisson", "min_weight_fraction_leaf": least_share}


def _in_steps(estimator: Any, rows: Encoded, size: str, total: int, step: int) -> Training:
    """Grow an ensemble a little at a time, so that it can be watched and stopped."""
    for grown in range(0, total, step):
        yield _progress(grown / total)
        rows.fitted(estimator.set_params(**{size: min(grown + step, total)}))
    return estimator


def _progress(done: float) -> Snapshot:
    return Snapshot(done, evaluations=0, objective=0.0)


BASELINES: tuple[Baseline[Any], ...] = (
    Baseline(
        "mean", "Mean or majority", "Ignores the inputs: the score to beat.", BOTH, NoSettings, mean
    ),
    Baseline(
        "linear",
        "Linear or logistic regression",
        "Shows whether straight lines are enough.",
        BOTH,
        LinearSettings,
        linear,
    ),
    Baseline("tree", "Decision tree", "The usual readable model.", BOTH, TreeSettings, tree),
    Baseline(
        "forest",
        "Random forest",
        "Accurate and unreadable: shows what readability costs.",
        BOTH,
        ForestSettings,
        forest,
    ),
    Baseline(
        "boosting",
        "Gradient boosting",
        "Often the most accurate on large tables.",
        BOTH,
        BoostingSettings,
        boosting,
    ),
    Baseline(
        "neural-net",
        "Neural network",
        "One hidden layer, for smooth relations.",
        BOTH,
        NetworkSettings,
        neural_net,
        takes_weights=False,
    ),
    Baseline(
        "naive-bayes",
        "Naive Bayes",
        "Treats the inputs as independent.",
        ("classification",),
        NoSettings,
        naive_bayes,
    ),
)
