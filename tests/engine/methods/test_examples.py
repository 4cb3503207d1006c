from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine import InputError, RuleBase, fit, read_table
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.model.reasoning.product import Product


def test_counts_describe_the_inputs_as_their_rows_would():
    rng = np.random.default_rng(0)
    cells = {"x": rng.normal(size=60), "kind": rng.choice(["a", "b"], 60), "y": rng.random(60)}
    counts = rng.integers(0, 4, 60) * np.where(cells["kind"] == "b", 5, 1)
    weighted = Examples.of(replace(read_table(cells | {"n": counts}, target="y"), weight="n"))
    written_out = Examples.of(
        read_table({name: each.repeat(counts) for name, each in cells.items()})
    )
    assert weighted.features == written_out.features
    assert weighted.otherwise == pytest.approx(written_out.otherwise)
    assert weighted.weights.values.tolist() == counts[counts > 0].tolist()


def test_the_order_of_a_long_table_changes_no_decile():
    month = np.tile(np.arange(12.0), 19_000)
    table = read_table({"warmth": 3 * month, "y": month % 5}, task="regression")
    assert Examples.of(table).numbers[0].deciles[::4] == (3, 18, 30)


def policies():
    cells = {"age": [20, 30, 40, 50], "years": [1, 3, 0, 4], "claims": [1, 0, 0, 3]}
    return replace(read_table(cells, task="regression"), exposure="years")


def test_a_model_of_exposures_answers_with_the_rate_times_the_exposure():
    examples = Examples.of(policies())
    assert examples.notes == ("Rows left out for having no “years” above 0: 1.",)
    model = examples.rule_base(examples.even_inputs(2), (), Product(examples.otherwise))
    model = RuleBase.from_json(model.to_json())
    found = model.prediction(read_table({"years": [1, 50, None, -2]}, verbatim=True))
    assert found.answers.tolist() == [0.5, 25, 1.5, 0]
    assert [each.cause for each in found.assumptions] == ["blank", "out_of_range"]
    with pytest.raises(InputError, match="lacks: “years”"):
        model.predict(read_table({"age": [20, 30]}))


def test_a_method_that_counts_rows_alike_refuses_an_exposure():
    with pytest.raises(InputError, match="wm cannot learn a rate"):
        fit(policies(), "wm")
