"""FLL and .fis files, run in fuzzylite and Octave, and imported again."""

import re
from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine import InputError, RuleBase, fit
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.model.exports import FORMATS, export
from fuzzyweb.engine.model.exports.importing import SystemFile
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Condition, IsMissing, Join, Not, Rule, all_of
from fuzzyweb.engine.model.terms.partitions import with_outer_shoulders
from fuzzyweb.engine.model.terms.shapes import Gaussian, Sigmoid, SShape, Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput
from tests.engine.model.exports import cases, other_tools
from tests.engine.model.random_models import (
    KINDS,
    even_input,
    random_columns,
    random_model,
    random_triangles,
    varied_antecedent,
)
from tests.engine.samples import smooth, table_of

NUMBER_KINDS = [kind for kind in KINDS if kind[1] != "class" and "product" not in kind[0]]


def check(folder, model, format, columns):
    """Both fuzzylite and an import of the file must give the model's own answers."""
    text = export(model, format)
    assert format == "fll" or "inf" not in text.lower()
    back, notes = SystemFile(text.encode()).model()
    assert (back.target, back.classes, notes) == (model.target, model.classes, [])
    assert [v.name for v in back.inputs] == [v.name for v in model.inputs]
    found, expected = (each.infer(columns, with_chances=True) for each in (back, model))
    cases.assert_own_answers(model, columns, back.labelled(found.answers), tolerance=1e-7)
    if model.classes:
        np.testing.assert_allclose(found.chances, expected.chances, atol=1e-9)

    rows = other_tools.as_numbers(model, text, columns)
    answers = other_tools.fuzzylite(folder, text, format, rows)[:, -1]
    if format == "fis":  # Where fuzzylite has no answer, MATLAB takes the middle of the range.
        ends = re.findall(r"Range=\[(.*)\]", text)[-1].split()
        answers = np.where(np.isnan(answers), np.mean(np.array(ends, float)), answers)
    if model.classes:
        answers = model.labelled(answers.round().astype(int) - 1)
    tolerance = 1e-5 if not is_sampled(model) else 2e-2 if format == "fis" else 1e-3
    cases.assert_own_answers(model, columns, answers, tolerance=tolerance)


def expressible(model, format):
    """The model with only those rules that the format can say, each taken alone."""
    alone = (replace(model, rules=(rule,)) for rule in model.rules)
    rules = [each.rules[0] for each in alone if not FORMATS[format].obstacle(each)]
    return replace(model, rules=tuple(rules))


def plain_model(reasoning, concludes, seed):
    """With what .fis can say: AND of one condition for each input, and no vertical side."""
    model = random_model(reasoning, concludes, seed)
    a, b, c, d = model.inputs
    triangles = with_outer_shoulders(random_triangles(np.random.default_rng(seed), 4))
    c = c if model.wording.start else replace(c, terms=triangles)
    rules = (
        replace(r, antecedent=all_of({c.input: c for c in r.antecedent.conditions}.values()))
        for r in model.rules
    )
    return replace(model, inputs=(a, replace(b, terms=triangles), c, d), rules=tuple(rules))


def fis_variants(kind):
    """All but the one on a scale of 1e-9. A .fis file lists the gaps within its ranges."""
    for model, columns in cases.variants(kind, plain_model):
        if model.inputs[0].high >= 1:
            inside = (x.clip(*v.span) for v, x in zip(model.inputs, columns, strict=True))
            yield model, columns if model.reasoning.kind != "centroid" else list(inside)


@cases.every_kind
def test_fll_gives_the_models_own_answers(tmp_path, kind):
    for model, columns in cases.variants(kind):
        check(tmp_path, model, "fll", columns)


@cases.every_kind
def test_fll_says_every_kind_of_part_or_refuses_the_rule(tmp_path, kind):
    for model, columns in cases.varied(kind, rows=30):
        said = expressible(model, "fll")
        assert len(said.rules) >= len(model.rules) / 3
        always = replace(model.rules[0], antecedent=Join("and", ()), weight=1e-3, enabled=True)
        # fuzzylite drops a rule weaker than 1e-6, which would show where only such rules fire.
        check(tmp_path, replace(said, rules=(*said.rules, always)), "fll", columns)


def test_tiny_degrees_count_in_fll(tmp_path):
    model = cases.narrow_bells(random_model("weighted_average", "number", 0))
    check(tmp_path, model, "fll", random_columns(model, 60, 0))


@pytest.mark.parametrize("kind", NUMBER_KINDS, ids="-".join)
def test_fis_gives_the_models_own_answers(tmp_path, kind):
    for model, columns in fis_variants(kind):
        check(tmp_path, model, "fis", columns)


@pytest.mark.parametrize("kind", NUMBER_KINDS, ids="-".join)
def test_fis_says_every_kind_of_part_or_refuses_the_rule(tmp_path, kind):
    for model, columns in cases.varied(kind, rows=30):
        rng = np.random.default_rng(0)
        rules = (
            r if r.is_centred else replace(r, antecedent=varied_antecedent(rng, model.inputs, 1))
            for r in model.rules
        )
        model = replace(model, rules=tuple(rules))
        # The format cannot lock a range, so its comment asks for values within it.
        pairs = zip(model.inputs, columns, strict=True)
        columns = [x.clip(*v.span) if v.is_clamped else x for v, x in pairs]
        if model.wording.start:
            model = replace(model, reasoning=Sum(0.1))
        elif model.reasoning.kind == "centroid":
            model = replace(model, reasoning=replace(model.reasoning, otherwise=0.5))
        said = expressible(model, "fis")
        assert len(said.rules) >= len(model.rules) / 3
        always = replace(model.rules[0], antecedent=Join("and", ()), weight=1e-2, enabled=True)
        check(tmp_path, replace(said, rules=(*said.rules, always)), "fis", columns)


def test_octave_reads_fis_alike(tmp_path):
    pairs = [
        (model, [x[:8].clip(*v.span) for v, x in zip(model.inputs, columns, strict=True)])
        for kind in NUMBER_KINDS[1:]
        for model, columns in list(fis_variants(kind))[-3::2]
    ]
    pairs = [(model, [x[: 2 if is_sampled(model) else 8] for x in xs]) for model, xs in pairs]
    texts = [export(model, "fis") for model, _ in pairs]
    rows = [other_tools.as_numbers(m, text, xs) for (m, xs), text in zip(pairs, texts, strict=True)]
    found = other_tools.octave(tmp_path, zip(texts, rows, strict=True))
    for (model, columns), answers in zip(pairs, found, strict=True):
        tolerance = 1e-3 if is_sampled(model) else 1e-7
        cases.assert_own_answers(model, columns, answers, tolerance=tolerance)


def is_sampled(model):
    return model.reasoning.kind == "centroid"


@pytest.mark.parametrize("name", [n for n, m in METHODS.items() if "regression" in m.tasks])
def test_learned_models_run_in_fuzzylite(tmp_path, name):
    preset = "quick" if "quick" in METHODS[name].presets else None
    model = fit(table_of(smooth("regression", rows=40)), name, preset=preset).rule_base
    axes = ([*np.linspace(-0.3, 1.3, 9), *variable.centres] for variable in model.inputs)
    columns = [cells.ravel() for cells in np.meshgrid(*axes)]
    check(tmp_path, model, "fll", columns)
    if reason := FORMATS["fis"].obstacle(model):
        assert "never answers below" in reason or "cannot multiply" in reason
    else:
        inside = [x.clip(*v.span) for v, x in zip(model.inputs, columns, strict=True)]
        needs_range = is_sampled(model) or any(v.is_clamped for v in model.inputs)
        check(tmp_path, model, "fis", inside if needs_range else columns)


@pytest.mark.parametrize(
    ("name", "format", "settings"),
    [
        ("furia", "fll", {}),
        ("farc-hd", "fll", {"preset": "quick"}),
        ("anfis", "fll", {"max_coefficients": 10}),
        ("anfis", "fis", {"max_coefficients": 10}),
    ],
)
def test_polls_and_inputs_with_no_terms_run_in_fuzzylite(tmp_path, name, format, settings):
    columns = {"idle": np.arange(40) % 2} | smooth(METHODS[name].tasks[0], rows=40)
    model = fit(table_of(columns), name, **settings).rule_base
    assert name == "farc-hd" or not all(variable.terms for variable in model.inputs)
    axes = (np.linspace(*variable.span, 7) for variable in model.inputs)
    check(tmp_path, model, format, [cells.ravel() for cells in np.meshgrid(*axes)])


@pytest.mark.parametrize("format", ["fll", "fis"])
def test_a_stated_number_stands_for_a_blank(tmp_path, format):
    inputs = (
        even_input("debt", 0, 50, 30, 3, fills_blanks=False),
        CategoryInput("job", ("a", "b", "c"), 0, fills_blanks=False),
    )
    antecedents = (IsMissing(0), Condition(0, (0,)), IsMissing(1), Condition(1, (0, 2)))
    rules = tuple(Rule(each, 10.0**power) for power, each in enumerate(antecedents))
    model = RuleBase("y", inputs, rules, Sum(0.5, lowest=0.0))
    grid = np.meshgrid([np.nan, -1e4, 0, 10, 30], [np.nan, -2, 0, 1, 2])
    check(tmp_path, model, format, [cells.ravel() for cells in grid])


def test_a_mamdani_fis_has_real_ranges_and_says_that_its_centroid_is_coarser():
    text = export(plain_model("centroid", "term", 0), "fis")
    assert "Type='mamdani'" in text and "101 samples" in text
    assert re.findall(r"Range=(.*)", text) == ["[0.0 1.0]"] * 3 + ["[1 4]", "[0.0 1.0]"]


def test_each_format_says_what_it_cannot_express():
    plain, low = plain_model("weighted_average", "number", 0), Condition(0, (0,))
    both = Join("and", (low, Condition(1, (0,))))

    def having(antecedent, *terms, **fields):
        first = replace(plain.inputs[0], terms=terms or plain.inputs[0].terms, **fields)
        return replace(plain, inputs=(first, *plain.inputs[1:]), rules=(Rule(antecedent, -1.0),))

    mamdani = plain_model("centroid", "term", 0)
    stepped = replace(mamdani.inputs[0], terms=(Triangle("t", 0.5, 0.5, 0.6),))
    gappy = (replace(mamdani.rules[0], antecedent=low, enabled=True),)
    mixed = Triangle("t", 0, 0.1, 0.2), Gaussian("g", 0.5, 0.1)
    refused = [
        ("fis", "cannot choose a class", plain_model("single_winner", "class", 0)),
        ("fis", "all by AND or by OR", having(Join("or", (low, both)))),
        ("fis", "“a” has a side narrower", cases.rescaled(plain, 1e-9)),
        ("fis", "never answers below 0", replace(having(low), reasoning=Sum(0.5, 0.0))),
        ("fis", "no “otherwise”", replace(mamdani, inputs=(stepped,), rules=gappy)),
        ("fll", "both as missing and as its typical", having(IsMissing(0))),
        ("fll", "never reaches 0", having(low, Sigmoid("s", 0.5, -9), fills_blanks=False)),
        ("fll", "two different curves", having(Condition(0, (0, 1)), *mixed)),
        ("fll", "would blur it", having(low, SShape("s", 0.5, 0.5001))),
        ("fll", "NOT around several", replace(having(Not(both)), conjunction="product")),
    ]
    for format, reason, model in refused:
        assert reason in FORMATS[format].obstacle(model)
        with pytest.raises(InputError, match=reason):
            export(model, format)
