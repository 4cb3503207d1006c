import numpy as np
import pytest

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.methods.grammar.simplifying import simplified
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.reasoning.winner import SingleWinner
from fuzzyweb.engine.model.rules import Condition, Join, Rule
from fuzzyweb.engine.model.terms.partitions import triangles, with_outer_shoulders
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.numbers import NumberInput

INPUTS = (
    NumberInput("x", 0, 1, 0.5, with_outer_shoulders(triangles([0.1, 0.2, 0.6, 0.9]))),
    NumberInput("z", 0, 1, 0.5, with_outer_shoulders(triangles([0.0, 0.7, 0.8, 1.0]))),
    CategoryInput("kind", ("p", "q", "r", "s"), 0),
)


def model_of(antecedent):
    return RuleBase(
        "y", INPUTS, (Rule(antecedent, ClassLabel(0)),), SingleWinner(1), classes=("a", "b")
    )


def on(variable):
    return lambda *terms: Condition(variable, terms)


def joined(operator):
    return lambda *parts: Join(operator, parts)


x, z, kind, both, either = on(0), on(1), on(2), joined("and"), joined("or")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (both(x(1), x(1)), x(1)),
        (both(z(0), both(kind(1), x(1))), both(x(1), z(0), kind(1))),
        (either(x(1), both(x(1), z(0))), x(1)),
        (both(x(0, 1, 2), x(1, 2, 3)), x(1, 2)),
        (either(x(0), x(1)), either(x(0), x(1))),
        (either(z(1), both(x(0), x(2))), z(1)),
        (both(z(1), either(x(0, 1), x(1, 2, 3))), z(1)),
        (either(kind(0), kind(2)), kind(0, 2)),
        (either(both(x(1), z(0)), both(x(1), z(3))), both(x(1), either(z(0), z(3)))),
        (both(x(1), either(z(0), both(x(1), kind(1)))), both(x(1), either(z(0), kind(1)))),
        (either(kind(0), kind(1, 2, 3)), both()),
    ],
)
def test_shortens(before, after):
    assert simplified(model_of(before)) == model_of(after)


def test_a_rule_that_cannot_fire_is_left_out():
    assert not simplified(model_of(both(kind(0), kind(1)))).rules


def test_no_degree_changes():
    rng = np.random.default_rng(0)
    columns = [*rng.uniform(-0.2, 1.2, (2, 500)), rng.integers(0, 4, 500).astype(float)]

    def antecedent(depth):
        if depth and rng.random() < 0.8:
            return (both, either)[rng.integers(2)](antecedent(depth - 1), antecedent(depth - 1))
        first, last = sorted(rng.integers(0, 4, 2).tolist())
        return Condition(int(rng.integers(3)), tuple(range(first, min(last, first + 2) + 1)))

    for _ in range(400):
        model = model_of(antecedent(4))
        shorter = simplified(model)
        assert shorter.n_conditions <= model.n_conditions
        np.testing.assert_allclose(
            shorter.degrees(columns).sum(axis=0), model.degrees(columns)[0], atol=1e-12
        )
