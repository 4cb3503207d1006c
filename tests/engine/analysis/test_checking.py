"""A check catches what was changed in new rows, and stays quiet where nothing was."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from fuzzyweb.engine import InputError, RuleBase, fit, read_table
from fuzzyweb.engine.analysis.checking.check import check
from fuzzyweb.engine.analysis.checking.measuring import measured, with_test_score
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.attaching import attached
from fuzzyweb.engine.model.checking import binning
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.checking.results import CheckResult
from fuzzyweb.engine.model.checking.significance import g_test, psi
from fuzzyweb.engine.tables.weights import Weights
from tests.engine.model.random_models import KINDS, random_columns, random_model
from tests.engine.samples import loans


@pytest.fixture(scope="module")
def model():
    learned = fit(read_table(loans(4000))).rule_base
    assert {"income", "home", "debt"} <= {learned.inputs[i].name for i in learned.used_inputs}
    return with_test_score(learned, read_table(loans(4000, seed=100)), "a test file")


def checked(model, rows=800, seed=1, **changes):
    columns = loans(rows, seed)
    for name, change in changes.items():
        columns[name] = change and change(columns[name])
    return check(model, read_table({k: v for k, v in columns.items() if v is not None}))


def causes(result):
    return {(each.subject, each.cause) for each in result.findings}


def renamed(cells):
    return ["renting" if cell == "tenant" else cell for cell in cells]


@pytest.mark.parametrize("rows", [25, 100, 3000])
def test_fresh_samples_raise_no_alarm(model, rows):
    results = [checked(model, rows, seed) for seed in range(1, 13)]
    assert [each.findings for each in results] == [[]] * 12
    assert rows < 3000 or all(each.headline.startswith("The model still holds") for each in results)


def test_a_divided_input_and_a_renamed_category_are_named(model):
    result = checked(model, income=lambda cells: cells / 100, home=renamed, outcome=None)
    assert result.verdict == "doubtful"
    assert result.headline == (
        "The model may no longer hold: “income” has shifted and “home” has a category that the"
        " model has never seen."
    )
    sentences = " ".join(each.sentence for each in result.findings)
    assert "100 times too small" in sentences and "No row has “tenant” any more" in sentences
    assert "renting" not in sentences and result.inputs[1].new_categories == ["renting"]
    assert result.chances.has_shifted and any(each.has_moved for each in result.rules)
    assert CheckResult.model_validate_json(result.model_dump_json()) == result


def test_a_small_sample_and_a_shift_within_the_range_are_enough(model):
    assert ("debt", "shift") in causes(checked(model, 30, debt=lambda cells: cells / 100))
    assert ("debt", "shift") in causes(checked(model, debt=lambda cells: cells * 0.75))
    gaps = checked(model, debt=lambda cells: np.where(np.arange(800) % 10, cells, np.nan))
    assert ("debt", "blanks") in causes(gaps) and gaps.inputs[0].blanks == 80


def test_the_score_is_judged_where_the_inputs_are_as_before(model):
    result = checked(model, 3000, outcome=np.random.default_rng(0).permutation)
    assert (result.verdict, causes(result)) == ("fails", {("outcome", "score")})
    assert result.headline.startswith("The model no longer holds: its AUC is 0.")
    assert result.score.outcomes.n_rows == 3000


def test_few_rows_of_a_dead_model_never_hold(model):
    shuffled = np.random.default_rng(0).permutation
    results = [checked(model, 200, seed, outcome=shuffled) for seed in range(1, 21)]
    assert "holds" not in {each.verdict for each in results}
    assert checked(model, 100).headline.startswith("There are too few rows to tell")


def test_without_a_target_a_model_is_not_said_to_hold(model):
    assert checked(model, 3000, outcome=None).verdict == "unknown"


def test_rows_that_a_model_has_learned_are_named_and_prove_nothing_of_many_rules(model):
    assert "has learned from" in checked(model, 4000, seed=0).limits[0]
    a, b = np.random.default_rng(0).random((2, 200))
    table = read_table({"a": a, "b": b, "y": a + b})
    assert check(fit(table, "wm", labels=7).rule_base, table).verdict == "unknown"


def test_blanks_do_not_hide_a_change_of_unit(model):
    result = checked(model, income=lambda cells: np.where(np.arange(800) % 10, cells / 100, np.nan))
    assert {("income", "shift"), ("income", "blanks")} <= causes(result)
    assert "100 times too small" in " ".join(each.sentence for each in result.findings)


def test_pending_outcomes_are_not_scored(model):
    result = checked(model, 4000, outcome=lambda c: np.where(np.arange(4000) % 5, c, "pending"))
    assert (result.verdict, result.findings, result.score.n_rows) == ("holds", [], 3200)
    assert result.limits[0].endswith("classes: 800.") and "“pending”" in result.notes[0]


def test_the_rows_of_one_month_are_no_change():
    def sales(months, seed):
        price, noise = np.random.default_rng(seed).normal(size=(2, len(months)))
        return {"month": months, "price": price, "sales": 9 + months - 2 * price + noise}

    model = fit(read_table(sales(np.arange(1200) % 12 + 1, 0))).rule_base
    july = sales(np.full(400, 7), 1)
    assert (check(model, july).verdict, check(model, july).findings) == ("holds", [])
    dear = july | {"price": july["price"].clip(-2, 2) + 0.6, "sales": july["sales"] - 1.2}
    assert (check(model, dear).verdict, causes(check(model, dear))) == (
        "holds",
        {("price", "shift")},
    )
    assert check(model, july | {"price": july["price"] / 100}).verdict == "fails"


def test_a_good_score_does_not_outweigh_a_renamed_category(model):
    result = checked(model, 6000, home=lambda cells: np.where(cells == "other", "else", cells))
    assert result.score.worst > result.score.harmful and result.verdict == "doubtful"


def test_many_visits_of_a_few_patients_raise_no_alarm():
    def visits(seed):
        rng, who = np.random.default_rng(seed), np.arange(900) // 30
        age, own = rng.normal(size=(2, 30))[:, who]
        return {"patient_id": 7 * who, "age": age, "y": 3 * age + own + rng.normal(0, 0.2, 900)}

    model = fit(read_table(visits(0)), "wm", labels=3).rule_base
    assert [check(model, visits(seed)).findings for seed in range(1, 9)] == [[]] * 8


def test_a_table_of_counts_is_checked_as_its_cases_are(model):
    columns, counts = loans(500, seed=1), np.arange(500) % 7
    counted = check(model, read_table(columns | {"n": counts}, weight="n", target="outcome"))
    cases = check(model, {name: cells.repeat(counts) for name, cells in columns.items()})
    assert counted.headline == cases.headline
    assert counted.score.worst == pytest.approx(cases.score.worst)
    assert counted.largest_psi == pytest.approx(cases.largest_psi)


def test_new_rows_are_weighted_as_the_training_rows_were(model):
    def survey(seed):
        columns = loans(3000, seed)
        return {"w": np.where(columns["home"] == "tenant", 0.5, 4.5)} | columns

    weighted = measured(model.with_reference(None), read_table(survey(1), weight="w"))
    result = check(weighted, survey(2))
    [home] = [each for each in result.inputs if each.name == "home"]
    [tenants] = [each for each in home.bins if each.label == "tenant"]
    assert (tenants.before, tenants.now) == pytest.approx((0.069, 0.069), abs=0.01)
    assert weighted.score(survey(2)) == model.score(read_table(survey(2), weight="w"))


def test_a_class_that_has_become_common_is_a_change(model):
    columns = loans(3000, seed=1)
    kept = (columns["outcome"] == "bad") | (np.arange(3000) % 2 == 0)
    result = check(model, read_table({name: cells[kept] for name, cells in columns.items()}))
    assert ("outcome", "target") in causes(result)


def test_a_target_that_cannot_be_read_does_not_stop_the_check(model):
    result = checked(model, outcome=lambda cells: np.where(cells == "bad", "lost", "repaid"))
    assert result.score is None and "none of the model’s classes" in result.headline
    assert checked(model, outcome=lambda cells: ["good"] * 800).score.value is None
    assert checked(model, 1).verdict == "unknown"
    with pytest.raises(InputError, match="lacks: “income”"):
        checked(model, income=None)


def test_a_number_is_held_to_its_error_and_its_interval():
    def rows(count, seed, noise=1):
        x, e = np.random.default_rng(seed).normal(size=(2, count))
        return read_table({"x": x, "y": 5 * x + noise * e})

    model = with_test_score(fit(rows(1500, 0)).rule_base, rows(1500, 1), "a test file")
    assert check(model, rows(500, 2)).verdict == "holds"
    one_typo = np.where(np.arange(500), 1, 30_000)
    assert check(model, rows(500, 2, noise=one_typo)).verdict == "unknown"
    result = check(model, rows(500, 2, noise=2))
    assert result.verdict == "fails"
    assert not model.calibration or ("y", "interval") in causes(result)


def test_a_model_without_a_reference_is_compared_with_its_ranges_and_categories(model):
    older = model.with_reference(None)
    assert checked(older).findings == [] and "only ranges" in checked(older).limits[0]
    result = checked(older, income=lambda c: c / 100, debt=lambda c: c / 100 + 0.05, home=renamed)
    assert causes(result) == {("income", "out_of_range"), ("debt", "shift"), ("home", "unseen")}
    assert measured(older, read_table(loans(4000))).reference.inputs == model.reference.inputs


def test_edits_keep_what_is_true_and_drop_the_rest(model):
    before = model.reference
    moved = editing.set_threshold(model, 0.1).reference
    assert (moved.answers, moved.chances, moved.expected) == (None, before.chances, before.expected)
    edited = editing.change_rule(model, 0, enabled=False)
    assert edited.reference == before.of_data_only() and not edited.reference.expected
    assert checked(edited).findings == [] and checked(edited, home=renamed).findings
    edited = measured(edited, read_table(loans(4000)))
    assert editing.delete_rule(edited, 0).reference.supports == before.supports[1:]
    assert not editing.set_positive(model, "good").reference.chances

    columns = {name.upper(): cells for name, cells in loans(500, seed=1).items()}
    table = read_table(columns)
    moved = attached(model, table, {each.name: each.name.upper() for each in model.inputs})
    assert all(each.psi is not None for each in check(moved, table).inputs)
    assert check(moved, table).target.name == table.target != model.target


def test_the_reference_is_small_and_holds_no_cell():
    a, b = np.random.default_rng(0).normal(size=(2, 60))
    who = ["Ann", *["x", "y", "z"] * 19, "x", "Bob"]
    model = fit(read_table({"a": a, "who": who, "y": a + b}), "wm", labels=3).rule_base
    text = json.dumps(json.loads(model.to_json())["reference"])
    assert len(text) < 1500 and "Ann" not in text
    for bins in (*model.reference.inputs, model.reference.target, model.reference.answers):
        assert not {*bins.edges} & {*a, *(a + b)} and min(bins.counts[:-1]) >= 5
    assert RuleBase.from_json(model.to_json()).reference == model.reference


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_is_quiet_on_its_own_rows(kind):
    model = replace(random_model(*kind, 1), calibration=None)
    columns = random_columns(model, 200, 1)
    rows = {
        each.name: [each.written(cell) if each.is_known(cell) else "" for cell in cells]
        for each, cells in zip(model.inputs, columns, strict=True)
    }
    table = read_table(rows | {model.target: model.labelled(model.infer(columns).answers)})
    result = check(measured(model, table), table)
    assert result.findings == [] and result.largest_psi == 0


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_bins_count_every_row_on_any_scale_and_with_ties(scale):
    rng = np.random.default_rng(0)
    for cells in (rng.normal(size=500), rng.poisson(0.1, 500), rng.exponential(size=500).round()):
        cells = np.append(cells * scale, np.nan)
        rows = Observations(Weights.equal(len(cells)))
        bins = binning.of_numbers("x", cells, rows)
        assert len(bins.counts) > 1
        assert binning.recount(bins, cells, rows).tolist() == [*bins.counts, 1]


def test_the_index_and_the_test_follow_their_formulas():
    before, now = np.array([50, 30, 20, 0]), np.array([20, 40, 40, 0])
    assert psi(before, now) == pytest.approx(
        0.3 * np.log(2.5) + 0.1 * np.log(4 / 3) + 0.2 * np.log(2)
    )
    expected = chi2_contingency([before[:3], now[:3]], lambda_="log-likelihood").pvalue
    assert g_test(np.array([before, now], float)) == pytest.approx(expected)


def test_a_training_score_counts_only_where_rows_are_many_for_the_rules():
    def rows(count, seed, noise):
        a, b, e = np.random.default_rng(seed).random((3, count))
        return read_table({"a": a, "b": b, "y": a + b + noise * (e - 0.5)})

    for count, verdict in ((2000, "fails"), (200, "unknown")):
        model = fit(rows(count, 0, 0.1), "wm", labels=7).rule_base
        assert check(model, rows(500, 1, 0.1)).verdict == "holds"
        assert check(model, rows(500, 1, 0.7)).verdict == verdict
