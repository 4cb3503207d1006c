"""`fit(table, start=model)`: keep what is locked, and learn the rest."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine import InputError, RuleBase, fit
from fuzzyweb.engine.fitting import learn
from fuzzyweb.engine.methods.by_hand import empty_model
from fuzzyweb.engine.methods.refit.learner import refit_of
from fuzzyweb.engine.methods.refit.parameters import Parameters
from fuzzyweb.engine.methods.refit.response import Response
from fuzzyweb.engine.methods.refit.rows import RefitRows
from fuzzyweb.engine.methods.refit.settings import Locks, RefitSettings
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Condition, Not, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.engine.model.random_models import KINDS, random_columns, random_model, varied_model
from tests.engine.samples import loans, mixed, smooth, table_of

SERVED = [kind for kind in KINDS if kind[0] not in ("single_winner", "poll")]


def table_for(model, rows, seed):
    """Cells of every kind, with a target that follows the first two inputs."""
    columns, rng = random_columns(model, rows, seed), np.random.default_rng(seed)
    cells = {
        each.name: own
        if each.scale
        else [each.written(cell) or None if cell >= 0 else None for cell in own]
        for each, own in zip(model.inputs, columns, strict=True)
    }
    y = 0.3 + 0.4 * np.nan_to_num(columns[0] * columns[1]) + rng.normal(0, 0.03, rows)
    if classes := model.classes:
        y = [classes[rank * len(classes) // rows] for rank in y.argsort().argsort()]
    return table_of({**cells, model.target: y}, model.target)


def loss(model, table):
    scores = model.score(table)
    if not model.classes:
        return scores["rmse"]
    return scores["log_loss"] if model.wording.start else 1 - scores["accuracy"]


def ramp_model(left, peak, amount=4.0, name=""):
    x = NumberInput("x", 0, 100, 50, (Triangle(name, left, peak, None),))
    return RuleBase("y", (x,), (Rule(Condition(0, (0,)), amount),), Sum(1.0))


def ramp_table(left, peak, rows=300):
    rng = np.random.default_rng(0)
    x, z = rng.uniform(0, 100, (2, rows))
    y = 1 + 4 * np.interp(x, (left, peak), (0, 1)) + rng.normal(0, 0.1, rows)
    return {"x": x, "z": z, "y": y}


@pytest.mark.parametrize("kind", SERVED)
def test_any_model_fits_no_worse_and_keeps_its_locks_and_order(kind):
    seed = SERVED.index(kind)
    start = varied_model(*kind, seed)
    start = replace(start, rules=start.rules[:5])
    table = table_for(start, 60, seed)
    result = fit(table, start=start, lock_rules=[2], lock_terms=["b"], add_rules=seed % 2)
    model = result.rule_base
    assert loss(model, table) <= loss(start, table)
    assert model != start or kind == ("centroid", "class")  # Its error rate moves only in steps.
    assert model.rules[1] == start.rules[1]
    assert model.sentence(model.rules[1]) == start.sentence(start.rules[1])
    assert model.inputs[1].terms[: len(start.inputs[1].terms)] == start.inputs[1].terms
    for old, new in zip(start.inputs[:3], model.inputs, strict=False):
        before, after = (
            np.array([c for term in each.terms[: len(old.terms)] for c in term.corners.values()])
            for each in (old, new)
        )
        assert (np.diff(after[before.argsort()]) >= 0).all()
    assert [each.done for each in result.trace] == sorted(each.done for each in result.trace)
    assert result.trace[-1].objective == pytest.approx(loss(model, table), rel=1e-3)
    assert RuleBase.from_json(model.to_json()) == model


@pytest.mark.parametrize("kind", SERVED)
def test_a_change_is_followed_as_the_whole_model_would_follow_it(kind):
    model = varied_model(*kind, 1)
    model = replace(model, rules=model.rules[:6])
    rows = RefitRows.of(model, table_for(model, 30, 0))
    response = Response(model, rows)
    if not model.classes:
        answers = rows.loss.centre + rows.loss.unit * response.sums
        np.testing.assert_allclose(answers, model.infer(rows.columns).answers, atol=1e-9)
    parameters = Parameters(response, Locks(frozenset(), frozenset()), with_terms=True)
    for at in np.flatnonzero(parameters.start < parameters.highs)[::3]:
        values = parameters.start.copy()
        values[at] += 1e-5 * parameters.spreads[at]
        changes = parameters.changes(model, values, [at])
        quick = response.sums.reshape(30, -1).copy()
        for output, shift in response.shifts(changes, list(parameters.list[at].rules)).items():
            quick[:, output] += shift
        whole = Response(replace(model, **changes), rows).sums
        np.testing.assert_allclose(quick, whole.reshape(30, -1), atol=1e-9)


def test_a_refit_wins_back_what_rounding_the_corners_cost_in_round_numbers():
    table, rounded = table_of(ramp_table(53, 66)), ramp_model(50, 70)
    model = fit(table, start=rounded).rule_base
    assert loss(rounded, table) > 2 * loss(ramp_model(53, 66), table)
    assert loss(model, table) < 1.02 * loss(ramp_model(53, 66), table)
    assert model.inputs[0].terms == (Triangle("", 53, 66, None),)
    assert fit(table, start=rounded, tune_terms=False).rule_base.inputs == rounded.inputs
    assert fit(table, start=rounded, tune_weights=False).rule_base.rules == rounded.rules
    assert fit(table, start=rounded, lock_rules=[1]).rule_base.inputs == rounded.inputs


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_units_do_not_matter(unit):
    cells, start = ramp_table(53, 66), ramp_model(50, 70, 4 * unit)
    table = table_of({**cells, "y": cells["y"] * unit})
    assert (
        loss(fit(table, start=replace(start, reasoning=Sum(unit))).rule_base, table) < 0.11 * unit
    )


def test_a_term_stays_true_to_its_name_and_a_rule_stays_an_exception():
    table = table_of(ramp_table(10, 30))
    x = table["x"].values
    named = fit(table, start=ramp_model(65, 80, name="high")).rule_base
    assert (named.inputs[0].term_degrees(x) >= 0.5).mean() <= 0.35
    unnamed = fit(table, start=ramp_model(45, 60)).rule_base
    assert 0.55 < unnamed.inputs[0].term_degrees(x).mean() <= 0.6


def test_a_rule_that_the_rows_contradict_is_corrected_unless_it_is_locked():
    table, wrong = table_of(ramp_table(50, 70)), ramp_model(50, 70, amount=-2.0)
    assert fit(table, start=wrong).rule_base.rules[0].consequent.number == pytest.approx(4, abs=0.1)
    assert fit(table, start=wrong, lock_rules=[1]).rule_base.rules == wrong.rules


def test_directions_hold_for_the_given_rules_and_for_new_ones():
    table, falling = table_of(ramp_table(50, 70)), ramp_model(50, 70, amount=-2.0)
    model = fit(table, start=falling, decreasing=["x"], add_rules=3).rule_base
    assert not model.rules[0].enabled and 0 not in model.used_inputs
    with pytest.raises(InputError, match="Rule 1 can go against"):
        fit(table, start=falling, increasing=["x"])


def test_a_direction_is_followed_through_a_negation():
    table, start = table_of(ramp_table(50, 70)), ramp_model(50, 70)
    start = replace(start, rules=(Rule(Not(start.rules[0].antecedent), -2.0),))
    assert fit(table, start=start, increasing=["x"]).rule_base.rules[0].consequent.number < -3
    with pytest.raises(InputError, match="Rule 1 can go against"):
        fit(table, start=start, decreasing=["x"])


def test_a_direction_holds_for_a_column_in_another_letter_case():
    table = table_of({name.upper(): cells for name, cells in ramp_table(50, 70).items()}, "Y")
    with pytest.raises(InputError, match="Rule 1 can go against"):
        fit(table, start=ramp_model(50, 70), decreasing=["X"])


def applicants(spell=str):
    """The chance of "bad", the rarer class, rises with the debt and for those who rent."""
    rng = np.random.default_rng(0)
    debt, home = rng.uniform(0, 10, 400), rng.choice(["own", "rent", "other"], 400)
    is_bad = debt + 4 * (home == "rent") + rng.normal(0, 1, 400) > 8
    cells = {"debt": debt, "home": [*map(spell, home)]}
    cells["status"] = [spell("bad" if each else "good") for each in is_bad]
    return table_of({spell(name): column for name, column in cells.items()}, spell("status"))


def test_other_spellings_of_columns_categories_and_classes_give_the_same_refit():
    start = empty_model(applicants())
    plain, upper = (fit(applicants(spell), start=start).rule_base for spell in (str, str.upper))
    assert upper == plain and set(upper.used_inputs) == {0, 1}
    chosen = fit(applicants(str.upper), start=start, positive="GOOD").rule_base
    assert chosen.positive_class == "good"


def test_directions_refer_to_the_positive_class_of_the_model():
    start = empty_model(replace(applicants(), positive="good"))
    falling = fit(applicants(), start=start, decreasing=["debt"])
    assert 0 in falling.rule_base.used_inputs and not falling.notes
    rising = fit(applicants(), start=start, increasing=["debt"])
    assert 0 not in rising.rule_base.used_inputs and "“good” falls" in rising.notes[0]


def test_new_rules_give_no_negative_answer_for_a_target_that_has_none():
    cells = ramp_table(50, 70)
    cells["y"] = np.maximum(cells["y"] - 3 * (cells["z"] > 70), 0.01 + cells["z"] / 1e4)
    table = table_of(cells)
    model = fit(table, start=ramp_model(50, 70), add_rules=1).rule_base
    assert len(model.rules) == 2 and model.predict(table).min() == model.reasoning.lowest == 0
    assert fit(table, start=ramp_model(50, 70)).rule_base.reasoning.lowest is None


def test_new_rules_explain_only_what_is_left():
    cells, mine = ramp_table(50, 70), ramp_model(50, 70)
    table = table_of({**cells, "y": cells["y"] + 2 * (cells["z"] > 80)})
    model = fit(table, start=mine, lock_rules=[1], add_rules=3).rule_base
    assert model.rules[0] == mine.rules[0] and model.inputs[0] == mine.inputs[0]
    assert {at for rule in model.rules[1:] for at in rule.inputs} == {1}
    assert model.inputs[1].name == "z"
    assert loss(model, table) < 0.25


@pytest.mark.parametrize(
    ("cells", "style"),
    [
        (mixed(), "adding"),
        (loans(1500), "adding"),
        (smooth("classification", labels=("p", "q", "r")), "adding"),
        (smooth("regression"), "competing"),
        (smooth("regression"), "mamdani"),
    ],
)
def test_an_empty_model_gets_rules(cells, style):
    table = table_of(cells, list(cells)[-1])
    start = empty_model(table, style)
    model = fit(table, start=start, add_rules=None if style == "adding" else 6).rule_base
    assert type(model.reasoning) is type(start.reasoning)
    assert loss(model, table) < 0.85 * loss(start, table)


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_rough_network_improves_and_keeps_its_words(task):
    table = table_of(smooth(task, labels=("p", "q", "r")))
    rough = fit(table, "fuzzy-neural", seed=3, generations=2, population=10, epochs=0).rule_base
    trained = fit(table, start=rough, tune_weights=False).rule_base
    assert loss(trained, table) < loss(rough, table)
    assert trained.rules == rough.rules
    for rule in rough.rules if rough.classes else ():  # Its output terms are named for classes.
        before, after = (m.reasoning.lone_answer(m, rule.consequent) for m in (rough, trained))
        assert before == after
    before, after = ([t.name for v in m.inputs for t in v.terms] for m in (rough, trained))
    assert after == before


def test_a_fold_with_one_value_of_the_target_still_keeps_the_locked_rules():
    start, table = ramp_model(50, 70), table_of({**ramp_table(50, 70), "y": np.ones(300)})
    settings = RefitSettings(lock_rules=(1,), add_rules=2)
    assert learn(table, refit_of(start), settings, 1).rule_base.rules == start.rules


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"start": random_model("single_winner", "class", 0)}, "add up or average"),
        ({"start": random_model("poll", "class", 0)}, "add up or average"),
        ({"start": random_model("weighted_vote", "class", 0)}, "answers with a class"),
        ({"start": replace(ramp_model(1, 2), target="z")}, "Make “z” its target"),
        ({"start": replace(ramp_model(1, 2), target="w")}, "no such column"),
        ({"start": "model.json"}, "must be a RuleBase"),
        ({"method": "wm"}, "cannot use wm"),
        ({"lock_rules": [0]}, "no rule 0"),
        ({"lock_terms": ["x is tall"]}, "as in “x is at least 70”"),
        ({"lock_terms": "x"}, "“x” is not a list"),
        ({"terms": {"x": {"hot": (1, 2, None, None)}}}, "Keep them with lock_terms"),
        ({"terms": {"x": {"hot": (-1e308, 1e308, None, None)}}}, "too large"),
        ({"terms": ["x"]}, "as a dict"),
        (
            {"start": empty_model(table_of(ramp_table(1, 2)), "mamdani"), "increasing": "x"},
            "add up",
        ),
        ({"increasing": 5}, "no column named “5”"),
        ({"max_rules": 3}, "no setting “max_rules”"),
    ],
)
def test_what_cannot_be_refitted_is_refused_with_the_reason(given, message):
    with pytest.raises(InputError, match=message):
        fit(table_of(ramp_table(50, 70)), **{"start": ramp_model(50, 70), **given})
