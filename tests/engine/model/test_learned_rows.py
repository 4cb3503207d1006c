import numpy as np
import pytest

from fuzzyweb.engine import RuleBase, fit, read_table


def cells(seed, n_rows, decimals=6):
    rng = np.random.default_rng(seed)
    x, z, noise = rng.normal(size=(3, n_rows)).round(decimals)
    return {"x": x, "z": z, "kind": rng.choice(["a", "b"], n_rows), "y": x + noise}


def joined(*parts):
    return read_table(
        {name: np.concatenate([each[name] for each in parts]) for name in parts[0]},
        task="regression",
    )


def learned(table):
    return RuleBase.from_json(fit(table, "wm").rule_base.to_json())


@pytest.mark.parametrize("n_rows", [60, 5000])
def test_a_model_knows_its_rows_in_any_order_and_among_others(n_rows):
    own, new = cells(0, n_rows), cells(1, 10 * n_rows)
    table = joined(own)
    model = learned(table)
    assert model.has_learned_from(table)
    assert model.has_learned_from(table.take(np.arange(n_rows)[::-5]))
    assert model.has_learned_from(joined(new, own))
    assert not model.has_learned_from(joined(new))
    assert not model.has_learned_from(
        read_table({"x": own["x"], "z": own["z"], "kind": own["kind"]})
    )


@pytest.mark.parametrize("seed", range(1, 6))
def test_rows_that_are_equal_by_chance_are_not_taken_for_learned_ones(seed):
    table = joined(cells(0, 1000, decimals=0))
    model = learned(table)
    assert model.has_learned_from(table)
    assert not model.has_learned_from(joined(cells(seed, 1000, decimals=0)))


def test_rows_are_told_apart_by_columns_that_the_model_does_not_read():
    def table(seed):
        own = cells(seed, 400)
        is_a = (own["kind"] == "a") ^ (np.arange(400) % 5 == 0)
        return read_table(own | {"y": np.where(is_a, "yes", "no")})

    model = fit(table(0), max_rules=1).rule_base
    assert [model.inputs[index].name for index in model.used_inputs] == ["kind"]
    assert model.has_learned_from(table(0)) and not model.has_learned_from(table(1))


def test_a_refit_adds_its_rows_to_those_of_the_first_fit():
    first, second, third = (joined(cells(seed, 200)) for seed in range(3))
    model = fit(second, start=fit(first).rule_base).rule_base
    assert [model.has_learned_from(each) for each in (first, second, third)] == [True, True, False]
