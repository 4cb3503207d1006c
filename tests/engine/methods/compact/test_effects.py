"""What was put into a table comes out as its effects and exceptions, and nothing else does."""

import numpy as np
import pytest

from fuzzyweb.engine import fit, read_table
from fuzzyweb.engine.methods.compact.inputs import sample
from fuzzyweb.engine.model.explaining.grouping import grouping
from tests.engine.methods.compact.plain import assert_sound

ROWS = 1500


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def learned(cells, **options):
    return fit(read_table(cells, **options)).rule_base


def read(model):
    return {model.inputs[index].name for index in model.used_inputs}


def labelled(positions):
    return np.char.add("c", positions.astype(str))


def test_an_effect_is_what_happens_with_other_things_equal(rng):
    """Older flats lie nearer the centre, so age seems to raise a rent that it lowers."""
    distance = rng.uniform(0, 10, ROWS)
    cells = {"distance": distance, "age": 60 - 4 * distance + rng.normal(0, 8, ROWS)}
    rent = 900 - 40 * distance - 2 * cells["age"] + rng.normal(0, 20, ROWS)
    assert np.corrcoef(cells["age"], rent)[0, 1] > 0.5
    model = learned(cells | {"rent": rent})
    young, old = model.predict({"distance": [5, 5], "age": [30, 50]})
    assert old - young == pytest.approx(-40, abs=4) and model.n_conditions == 2


def test_two_inputs_that_matter_by_their_difference_are_both_found(rng):
    route = rng.integers(30, size=ROWS)
    planned = rng.uniform(30, 600, 30)[route]
    taken = planned + rng.normal(0, 8, ROWS)
    cells = {"route": labelled(route), "planned": planned, "taken": taken}
    model = learned(cells | {"late": taken - planned + rng.normal(0, 5, ROWS)})
    assert read(model) == {"planned", "taken"} and model.n_conditions == 2


def test_of_near_copies_one_says_it_all_and_the_rules_are_numbered_as_they_are_shown(rng):
    side = rng.uniform(4, 9, ROWS)
    cells = {name: side + rng.normal(0, 0.05, ROWS) for name in ("length", "width")}
    cells |= {"grade": labelled(grade := rng.integers(4, size=ROWS)), "mass": side**3}
    model = learned(cells | {"y": side**5 * 1.2**grade * rng.lognormal(0, 0.15, ROWS)})
    assert len(read(model)) == 2 and "grade" in read(model)
    assert grouping(model).in_order == list(range(len(model.rules)))


def test_a_trend_reaches_the_end_of_a_long_tail_and_then_stays_level(rng):
    size = rng.lognormal(1, 1.4, ROWS)
    model = learned({"size": size, "y": 2 * size - 30 + rng.normal(0, 5, ROWS)})
    last, beyond = model.predict({"size": [size.max(), 10 * size.max()]})
    assert last == beyond == pytest.approx(2 * size.max() - 30, rel=0.03)


def test_the_steps_of_a_curve_each_read_alone(rng):
    hour = rng.integers(0, 24, ROWS)
    y = 10 * (hour >= 16) - 30 * (hour >= 19) + rng.normal(size=ROWS)
    rules = str(learned({"hour": hour, "y": y}))
    assert "AS hour rises from 15 to 16, y rises" in rules
    assert "AS hour rises from 18 to 19, y falls" in rules


def test_the_start_is_the_answer_for_the_typical_case(rng):
    x = rng.uniform(0, 100, (3, ROWS))
    model = learned({"a": x[0], "b": x[1], "c": x[2], "y": [1, -2, 3] @ x + rng.normal(size=ROWS)})
    (typical,) = model.predict({each.name: [each.fill] for each in model.inputs})
    assert model.reasoning.start == pytest.approx(typical) == pytest.approx(100, abs=15)


def test_each_of_many_categories_gets_one_figure_and_a_rare_one_is_drawn_in(rng):
    shop = np.append(rng.integers(1, 200, 3000), 0)
    truth = rng.normal(0, 1, 200)[shop]
    y = np.append((truth + rng.normal(0, 2, 3001))[:-1], 5)
    table = read_table({"shop": labelled(shop), "y": y})
    model = fit(table).rule_base
    assert_sound(model, table)
    answers = model.predict(table)
    assert np.std(answers - truth) < 0.6 and answers[-1] < 2.5


def test_ordered_categories_share_their_figures_in_runs(rng):
    grade = rng.integers(5, size=ROWS)
    words = np.array(["very low", "low", "medium", "high", "very high"])
    y = np.array([0, 0, 3, 7, 7])[grade] + rng.normal(size=ROWS)
    model = learned({"risk": words[grade], "y": y - 9})
    assert [rule.antecedent.terms for rule in model.rules] == [(0, 1), (3, 4)]


def test_two_flags_that_matter_only_together(rng):
    a, b, c = rng.random((3, ROWS)) < 0.5
    model = learned({"a": a, "b": b, "c": c, "y": 2 * (a == b) + rng.normal(size=ROWS)})
    assert read(model) == {"a", "b"} and model.n_conditions == 4


@pytest.mark.parametrize("seed", range(3))
def test_an_exception_in_a_thin_corner_is_not_lost(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.random((2, ROWS))
    table = read_table({"a": a, "b": b, "y": 10 * np.sin(np.pi * a * b) + rng.normal(size=ROWS)})
    model = fit(table).rule_base
    assert_sound(model, table)
    assert model.score(table)["rmse"] < 1.2


def test_uneven_scatter_is_not_taken_for_an_effect(rng):
    noise = {f"n{at}": rng.normal(size=ROWS) for at in range(8)}
    size = rng.random(ROWS)
    y = np.exp(5 * size + rng.normal(0, 0.7, ROWS))
    assert read(learned(noise | {"size": size, "y": y})) == {"size"}


@pytest.mark.parametrize("effects", ["add", "multiply"])
def test_the_mean_answer_is_the_mean_even_with_limits_and_a_huge_claim(rng, effects):
    age = rng.uniform(18, 80, ROWS)
    y = (rng.random(ROWS) < (age / 100) ** 4) * rng.lognormal(6, 0.8, ROWS)
    y[age.argmax()] = y.sum() / 4
    table = read_table({"age": age, "y": y})
    result = fit(table, effects=effects)
    assert result.rule_base.predict(table).mean() == pytest.approx(y.mean(), rel=0.002)
    assert not result.notes


def test_a_slip_is_left_out_with_a_note(rng):
    x = rng.random(300)
    y = np.append(5 * x[:-1] + rng.normal(0, 0.1, 299), 999_999)
    result = fit(read_table({"x": x, "y": y}))
    assert result.rule_base.predict({"x": [0.8]}) == pytest.approx([4], abs=0.1)
    assert any("Left out as a slip: 1 row" in note for note in result.notes)


def test_a_forecast_keeps_the_trend_apart_from_the_season(rng):
    days = np.arange("2021-01-01", "2024-05-01", dtype="datetime64[D]")
    elapsed = np.arange(len(days))
    truth = 100 + elapsed / 18 + 20 * np.sin(np.pi * elapsed / 365.25) ** 2
    sales = truth + rng.normal(0, 3, len(days))
    model = learned({"sold": days[:1095].astype(str), "sales": sales[:1095]})
    errors = model.predict({"sold": days[1095:].astype(str)}) - truth[1095:]
    assert np.abs(errors).max() < 4


def test_forecasts_from_two_noisy_years_keep_rising(rng):
    def cells_and_truth(days, phase):
        truth = np.exp(1 + days / 1000 + np.cos(2 * np.pi * days / 365.25 + phase) / 2)
        return {"sold": (np.datetime64("2021-01-01") + days).astype(str)}, truth

    errors = []
    for phase in range(6):
        cells, truth = cells_and_truth(rng.integers(0, 730, 3000), phase)
        model = learned(cells | {"sales": rng.poisson(truth)}, task="regression")
        later, truth = cells_and_truth(np.arange(730, 910), phase)
        errors.append(np.abs(np.log(model.predict(later) / truth)).mean())
    assert np.mean(errors) < 0.07


@pytest.mark.parametrize("unit", ["patient", "day"])
def test_luck_that_rows_share_makes_no_rules(rng, unit):
    """Each of 80 patients or days has its own level, which two idle inputs could memorise."""
    sizes = []
    for _ in range(4):
        who = np.repeat(np.arange(80), 25)
        idle, also_idle, luck = rng.normal(size=(3, 80))[:, who]
        dose = rng.normal(size=len(who))
        cells = {"idle": idle, "also idle": also_idle, "dose": dose}
        cells["y"] = who / 20 + dose / 5 + luck + rng.normal(0, 0.5, len(who))
        if unit == "patient":
            model = fit(read_table({"who": who, "age": who} | cells), group="who").rule_base
        else:
            model = learned({"on": (np.datetime64("2024-01-01") + who).astype(str)} | cells)
        assert "dose" in str(model) and ("age" in str(model) or "on (trend)" in str(model))
        sizes.append(model.n_conditions)
    assert np.mean(sizes) < 3.5


def test_counts_give_the_model_of_the_rows_that_they_stand_for(rng):
    x, town, counts = (
        rng.uniform(0, 9, 150),
        labelled(rng.integers(4, size=150)),
        rng.poisson(3, 150),
    )
    cells = {"x": x, "town": town, "y": np.abs(x - 4) + (town == "c1") + rng.normal(0, 0.5, 150)}
    repeated = learned({name: np.repeat(own, counts) for name, own in cells.items()})
    counted = learned(cells | {"n": counts}, target="y", weight="n", weight_kind="counts")
    assert counted.predict(cells) == pytest.approx(repeated.predict(cells), abs=0.01)


def test_a_target_piles_up_by_its_cases_and_not_by_its_rows(rng):
    x = rng.uniform(0, 9, (2, 200))
    y = np.minimum(x.sum(axis=0), 12)
    counts = np.where(y == 12, 1, 100)
    cells = {"a": x[0], "b": x[1], "y": y}
    counted = learned(cells | {"n": counts}, target="y", weight="n", weight_kind="counts")
    assert (learned(cells).reasoning.highest, counted.reasoning.highest) == (12, None)


def test_the_scale_of_survey_weights_invents_no_certainty(rng):
    cells = {f"n{at}": rng.normal(size=400) for at in range(5)}
    cells |= {"y": rng.normal(size=400), "w": 1000 * rng.lognormal(0, 1, 400)}
    assert not learned(cells, target="y", weight="w", weight_kind="survey").rules


def test_an_exposure_gives_rules_for_the_rate_in_a_fit_and_a_refit(rng):
    is_young = rng.random(ROWS) < 0.3
    years = np.where(is_young, 1, 8) * rng.uniform(0.5, 2, ROWS)
    claims = rng.poisson(years * np.where(is_young, 0.9, 0.3))
    table = read_table({"young": is_young, "years": years, "y": claims}, exposure="years")
    young, old = (claims[rows].sum() / years[rows].sum() for rows in (is_young, ~is_young))
    model = fit(table).rule_base
    for each in (model, fit(table, start=model).rule_base):
        answers = each.predict({"young": [True, False], "years": [1, 10]})
        assert answers == pytest.approx([young, 10 * old], rel=0.02)


def test_a_very_rare_class_gets_its_strongest_input_from_a_sample(rng, monkeypatch):
    monkeypatch.setattr(sample, "SEARCH_ROWS", 1500)
    x = rng.normal(size=(3, 40_000))
    y = np.where(rng.logistic(size=40_000) < -8 + 2 * x[0] + x[1], "fraud", "fine")
    assert read(learned({"a": x[0], "b": x[1], "c": x[2], "y": y})) == {"a", "b"}
