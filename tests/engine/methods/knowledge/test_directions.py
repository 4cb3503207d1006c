"""Directions are a guarantee, whatever the rows say."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine import FuzzyClassifier, InputError, fit, read_table
from fuzzyweb.engine.methods.compact.inputs import sample
from fuzzyweb.engine.tables.table import Column

GRADES = ("poor", "fair", "good", "fine")
OWN = {"low": (None, None, -1, 0), "mid": (-1, 0, 0, 1), "top": (0.5, 0.5, None, None)}
# Each input's values from least to most, some far beyond the training rows.
SWEEPS = {
    "a": [-1e9, *np.linspace(-4, 4, 41), 1e9],
    "b": np.linspace(-4, 4, 41),
    "own": np.linspace(-2, 2, 41),
    "flag": ["no", "yes"],
    "bit": [0, 1],
    "grade": GRADES,
}


def hostile_table(rng, kind, n=300):
    """Effects that rise, fall and interact at random, so that many go against any direction."""
    a, b, own, free = rng.normal(size=(4, n))
    flag, bit, grade = rng.integers(2, size=n), rng.integers(2, size=n), rng.integers(4, size=n)
    effects = [a, np.sin(2 * a), a * b, b * free, np.abs(b), np.abs(own), own, flag * free, flag]
    effects += [bit * a, bit, grade, grade == 2, np.isin(np.arange(n), range(40))]
    y = rng.normal(size=len(effects)) @ np.array(effects) + rng.normal(size=n) / 4
    a[:40] = np.nan
    y = (y - y.mean()) / y.std()
    targets = {"add": np.maximum(y, 0), "multiply": np.exp(y), "class": np.where(y > 0.3, "p", "q")}
    table = read_table({"a": a, "b": b, "own": own, "free": free, "bit": bit, "y": targets[kind]})
    answers = ("no", "yes") if rng.random() < 0.5 else ("yes", "no")
    more = Column("flag", "category", flag, answers), Column("grade", "category", grade, GRADES)
    return replace(table, columns=(more[0], replace(more[1], ordered=True), *table.columns))


def swept(model, table, name):
    """Rows x the values of one input: the answer, or the positive class's chance."""
    values, n = SWEEPS[name], 50
    rows = table.take(np.repeat(np.arange(n), len(values)))
    column = read_table({name: np.tile(values, n)})[name]
    rows = replace(rows, columns=tuple(column if c.name == name else c for c in rows.columns))
    found = model.infer(model.read(rows), with_chances=True)
    return (found.chances[:, model.positive] if model.classes else found.answers).reshape(n, -1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["add", "multiply", "class"])
def test_every_size_is_monotone_everywhere(kind, seed, monkeypatch):
    rng = np.random.default_rng(seed)
    table = hostile_table(rng, kind)
    if seed % 2:  # The weights are then settled on other rows than the search saw.
        monkeypatch.setattr(sample, "SEARCH_ROWS", 60)
    signs = dict(zip(SWEEPS, rng.choice([1, -1], len(SWEEPS)), strict=True))
    result = fit(
        table,
        increasing=[name for name in signs if signs[name] > 0],
        decreasing=[name for name in signs if signs[name] < 0],
        terms={"own": OWN},
        max_rules=6,
        **({"positive": "pq"[seed // 2]} if kind == "class" else {"effects": kind}),
    )
    for model in (result.rule_base, *result.learned.sizes[-2:]):
        model = type(model).from_json(model.to_json())
        for name, sign in signs.items():
            assert (sign * np.diff(swept(model, table, name))).min() >= -1e-12, name


@pytest.fixture(scope="module")
def hump():
    rng = np.random.default_rng(0)
    age, dose = rng.uniform(20, 80, (2, 400))
    return {
        "age": age,
        "dose": dose,
        "town": rng.choice(["north", "south"], 400),
        "y": dose - 2 * np.abs(age - 55) + rng.normal(size=400),
    }


def test_a_true_direction_is_used_and_a_false_one_is_remarked_on(hump):
    result = fit(read_table(hump), increasing=["age", "dose"])
    assert {each.name for each in result.rule_base.inputs} == {"age", "dose"}
    (note,) = result.notes
    assert "direction of “age”: from 5" in note and "“y” falls by about" in note


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"increasing": ["Age"]}, "no column named “Age”. It has “age”"),
        ({"increasing": ["y"]}, "it is the target"),
        ({"decreasing": ["town"]}, "its categories have no order"),
        ({"increasing": ["age"], "decreasing": "age"}, "both increasing and decreasing"),
        ({"increasing": ["age"], "terms": {"age": {"mid": (1, 2, 3, 4)}}}, "both rises and falls"),
        ({"increasing": ["age"], "method": "wm"}, "wm cannot follow directions"),
    ],
)
def test_refusals(hump, arguments, message):
    with pytest.raises(InputError, match=message):
        fit(read_table(hump), **arguments)


def test_many_classes_have_no_direction(hump):
    with pytest.raises(InputError, match="two classes, not 3"):
        fit(read_table(hump | {"y": [*"abc"] * 133 + ["a"]}), increasing=["age"])


def test_an_estimator_s_directions_are_those_of_its_second_class(hump):
    X, y = np.c_[hump["age"], hump["dose"]], hump["y"] > np.quantile(hump["y"], 0.3)
    chances = FuzzyClassifier(increasing=["x1"]).fit(X, y).predict_proba([[50, 20], [50, 80]])
    assert chances[0, 1] < chances[1, 1]
