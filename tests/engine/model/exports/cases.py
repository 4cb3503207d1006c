"""Models and rows that every runnable export is tried on."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine.model.reasoning.additive import Vote
from fuzzyweb.engine.model.rules import Condition, Join, Rule
from fuzzyweb.engine.model.terms.partitions import with_outer_shoulders
from fuzzyweb.engine.model.terms.shapes import Gaussian
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.exposure import Exposure
from fuzzyweb.engine.tables.table import UNSEEN
from tests.engine.model.random_models import KINDS, random_columns, random_model, varied_model

NAMES = ("age (years)", "age-years", 'it\'s "x"\n; DROP TABLE data; -- # %s \\', "if")
TERMS = ("very", "not low", "not-low", "sí\r\nimport os # ''' \"\"\"")
CATEGORIES = ("01", "None", "o'clock \\", "日本")
CLASSES = ("-1", "None", "=sí'\"\n{x}")

every_kind = pytest.mark.parametrize("kind", KINDS, ids="-".join)


def awkward(model):
    inputs = [
        replace(v, name=name, terms=tuple(map(renamed, v.terms, TERMS)))
        for v, name in zip(model.inputs[:3], NAMES, strict=False)
    ]
    inputs.append(replace(model.inputs[3], name=NAMES[3], categories=CATEGORIES))
    output = model.output and replace(
        model.output, terms=tuple(map(renamed, model.output.terms, TERMS))
    )
    classes = CLASSES[: len(model.classes)]
    return replace(model, target="x\nend", inputs=tuple(inputs), output=output, classes=classes)


def in_other_scripts(model):
    """Nothing of these names and labels can stand in an identifier."""
    inputs = [
        replace(v, name=name, terms=tuple(map(renamed, v.terms, "αβγδ")))
        for v, name in zip(model.inputs[:3], ("возраст", "年齢", "%"), strict=True)
    ]
    inputs.append(replace(model.inputs[3], name="цвет", categories=tuple("赤青黄緑")))
    return replace(model, inputs=tuple(inputs), classes=tuple("甲乙丙")[: len(model.classes)])


def renamed(term, name):
    return replace(term, name=name)


def rescaled(model, scale):
    def variable(v):
        fields = ("low", "high", "fill", "left", "peak", "right", "sigma")
        changes = {f: getattr(v, f) * scale for f in fields if getattr(v, f, None) is not None}
        if hasattr(v, "terms"):
            changes["terms"] = tuple(map(variable, v.terms))
        return v if isinstance(v, CategoryInput) else replace(v, **changes)

    model = replace(model, inputs=tuple(map(variable, model.inputs)))
    if model.output and not model.classes:
        reasoning = replace(model.reasoning, otherwise=model.reasoning.otherwise * scale)
        return replace(model, output=variable(model.output), reasoning=reasoning)
    return model


def with_threshold(model):
    rules = model.rules if model.output else (r for r in model.rules if r.consequent.position < 2)
    output = model.output and replace(model.output, class_positions=(0.3, 0.7))
    reasoning = Vote(model.reasoning.start[:2]) if model.wording.start else model.reasoning
    two = {"classes": model.classes[:2], "reasoning": reasoning, "output": output}
    return replace(model, rules=tuple(rules), threshold=0.3, **two)


def narrow_bells(model):
    """Degrees as small as 1e-100, which still decide the answer where nothing else fires."""
    bells = with_outer_shoulders([Gaussian(f"g{i}", i / 3, 0.01) for i in range(4)])
    inputs = (*(replace(v, terms=bells) for v in model.inputs[:3]), model.inputs[3])
    rules = [
        Rule(Join("and", (Condition(0, (i,)), Condition(1, (j,)))), float(i - j))
        for i, j in np.ndindex(4, 4)
    ]
    return replace(model, inputs=inputs, rules=tuple(rules), conjunction="product")


def variants(kind, make=random_model):
    """Pairs of a model and the columns to try it on."""
    for seed in range(6):
        model, scale = make(*kind, seed), {4: 1e-9, 5: 1e12}.get(seed, 1)
        *numbers, categories = random_columns(model, 60, seed)
        numbers[0][4:6] = -50, 50
        columns = [*(cells * scale for cells in numbers), categories]
        yield awkward(rescaled(model, scale)), columns
        if seed == 0:
            yield replace(model, rules=()), columns
            yield replace(model, rules=model.rules[:1]), columns
            always = replace(model.rules[0], antecedent=Join("and", ()), enabled=True)
            yield replace(model, rules=(always, *model.rules)), columns
        if model.classes and seed < 2:
            yield with_threshold(model), columns


def varied(kind, rows=60):
    """Pairs of a model with every kind of part, and the columns to try it on."""
    for seed in range(4):
        model = varied_model(*kind, seed)
        yield model, random_columns(model, rows, seed)


def exposed():
    """Pairs of a model with an exposure, and the columns to try it on."""
    years = np.append([np.nan, -1, 0], np.linspace(0.1, 3, 57))
    for model, columns in varied(("weighted_product", "number")):
        model = replace(model, exposure=Exposure("years", 0, 30, 2.5, ()))
        yield model, [*columns, years]
    yield replace(model, rules=()), [*columns, years]


def rows_of(model, columns):
    """Dicts by column name, with None for a missing cell."""

    def cell(variable, x):
        if np.isnan(x):
            return None
        if variable.scale:
            return float(x)
        return "never seen" if x == UNSEEN else variable.written(x)

    return [
        {v.name: cell(v, x) for v, x in zip(model.variables, row, strict=True)}
        for row in zip(*columns, strict=True)
    ]


def assert_own_answers(model, columns, answers, covered=None, tolerance=1e-9):
    expected = model.infer(columns)
    if model.classes:
        assert list(answers) == list(model.labelled(expected.answers))
    else:
        margin = tolerance * np.abs(expected.answers).max()
        np.testing.assert_allclose(answers, expected.answers, rtol=0, atol=margin)
    if covered is not None:
        assert list(map(bool, covered)) == list(expected.covered)


def assert_own_results(model, columns, answers, covered, chances, bounds):
    """For each row, `chances` has one for each class, and `bounds` two if there is an interval."""
    assert_own_answers(model, columns, answers, covered)
    expected = model.infer(columns, with_chances=True)
    if model.classes:
        np.testing.assert_allclose(chances, expected.chances, rtol=0, atol=1e-9)
    if model.calibration:
        interval = model.bounds(expected.answers, 0.9)
        np.testing.assert_allclose(bounds, np.transpose(interval), rtol=0, atol=1e-9)
