"""A model keeps what it was told, through JSON, edits and refits."""

import json

import numpy as np
import pytest

from fuzzyweb.engine import InputError, RuleBase, fit, read_table
from fuzzyweb.engine.methods.by_hand import empty_model
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.attaching import attached
from fuzzyweb.engine.model.differences import differences
from fuzzyweb.engine.model.exports import export
from fuzzyweb.engine.model.exports.importing import SystemFile
from fuzzyweb.engine.model.terms.shapes import Triangle

RNG = np.random.default_rng(0)
DOSE, AGE, NOISE = RNG.uniform(0, 10, (3, 800))
EFFECT = DOSE + 3 * np.sin(DOSE) + 2 * (AGE > 6) + NOISE / 5
TABLE = read_table({"dose": DOSE, "age": AGE, "effect": EFFECT})
ALONG_DOSE = read_table({"dose": np.linspace(0, 10, 200), "age": np.full(200, 5.0)})
OLD = {"age": {"old": (4, 5, None, None)}}


def saved(model):
    return RuleBase.from_json(model.to_json())


def largest_fall(answers):
    return (np.maximum.accumulate(answers) - answers).max()


def test_a_refit_keeps_the_directions_unless_they_are_lifted():
    model = saved(fit(TABLE, increasing=["dose"]).rule_base)
    result = fit(TABLE, start=model, add_rules=3)
    assert largest_fall(result.rule_base.predict(ALONG_DOSE)) < 1e-9
    assert result.rule_base.record.directions == {"dose": 1}
    assert any("disagree" in note for note in result.notes)
    lifted = fit(TABLE, start=model, add_rules=3, keep_directions=False).rule_base
    assert largest_fall(lifted.predict(ALONG_DOSE)) > 0.5 and not lifted.record.directions


def test_a_direction_turns_with_the_positive_class():
    table = read_table({"dose": DOSE, "works": np.where(EFFECT > 8, "yes", "no")})
    model = fit(table, increasing=["dose"], positive="yes").rule_base
    turned = fit(table, start=model, positive="no", add_rules=3).rule_base
    assert turned.record.directions == {"dose": -1}
    assert largest_fall(turned.probabilities(ALONG_DOSE)[:, turned.classes.index("yes")]) < 1e-9


def by_hand(**told):
    model = editing.add_rule(empty_model(TABLE, **told), {0: [2]}, 1.0)
    return editing.add_rule(model, {1: [0]}, 0.5)


def test_an_edit_against_a_direction_is_named_and_so_is_the_refit_that_drops_it():
    model = by_hand().with_record(directions={"dose": 1})
    words = "effect never falls as dose rises"
    with pytest.warns(UserWarning, match=words):
        edited = editing.change_rule(model, 0, consequent=-1.0)
    assert f"Rule 1 can now go against a direction: {words}." in differences(model, edited)
    result = fit(TABLE, start=edited)
    assert any(words in note for note in result.notes) and not result.rule_base.record.directions


def test_locks_follow_their_rules_and_terms_through_edits():
    start = editing.add_rule(by_hand(), {0: [1]}, 0.3)
    model = fit(TABLE, start=start, lock_rules=[2], lock_terms=["dose is medium"]).rule_base
    model = editing.delete_rule(saved(model), 0)
    model = editing.add_term(model, 0, Triangle("tiny", None, -2, -1))
    assert model.record.locked_rules == (0,)
    again = fit(TABLE, start=model, add_rules=2).rule_base
    [(index, position)] = again.record.locked_terms
    assert again.rules[0] == start.rules[1]
    assert again.inputs[index].terms[position] == start.inputs[0].terms[1]
    for lifted in ([], "none"):
        assert fit(TABLE, start=model, lock_rules=lifted).rule_base.rules[0] != start.rules[1]


def test_a_lock_on_nothing_is_refused():
    document = json.loads(by_hand().to_json())
    for record in ({"locked_rules": [2]}, {"locked_terms": [[None, 0]]}, {"limits": [1, 0]}):
        with pytest.raises(InputError, match="not valid"):
            RuleBase.from_json(json.dumps(document | {"record": record}))


def test_own_terms_stay_and_added_rules_use_them():
    model = saved(by_hand(terms=OLD))
    assert fit(TABLE, start=model, lock_terms=[]).rule_base.inputs[1] == model.inputs[1]
    larger = fit(TABLE, start=editing.delete_rule(model, 1), add_rules=6).rule_base
    assert 1 in larger.used_inputs and larger.inputs[1].terms == model.inputs[1].terms
    renamed = editing.change_terms(model, 1, {0: {"name": "senior"}})
    assert fit(TABLE, start=renamed).rule_base.inputs[1] == renamed.inputs[1]


def test_attaching_renames_what_the_model_was_told():
    model = by_hand(terms=OLD).with_record(directions={"dose": 1})
    table = read_table({"mg": DOSE, "years": AGE, "effect": EFFECT})
    record = attached(model, table, {"dose": "mg", "age": "years"}).record
    assert [*record.directions, *record.own_terms] == ["mg", "years"]


def test_own_terms_that_miss_all_rows_do_not_cost_the_input():
    result = fit(TABLE, terms={"dose": {"high": (500, 800, None, None)}})
    assert 0 in result.rule_base.used_inputs
    assert any("own terms of “dose” are not used" in note for note in result.notes)


CONTROLLER = """Engine: cart
InputVariable: tilt
  range: -1 1
  term: left Ramp 1 -1
  term: right Ramp -1 1
OutputVariable: force
  range: -10 10
  defuzzifier: WeightedAverage
  term: pull {}
  term: push {}
RuleBlock: rules
  rule: if tilt is left then force is pull
  rule: if tilt is right then force is push
"""


@pytest.mark.parametrize("terms", [("Constant -5", "Constant 5"), ("Linear 1 -5", "Linear 1 5")])
def test_an_outputs_range_is_a_limit_unless_it_is_lifted(terms):
    model = saved(SystemFile(CONTROLLER.format(*terms).encode()).model()[0])
    tilt = np.linspace(-1, 1, 200)
    table = read_table({"tilt": tilt, "force": 14 * tilt})
    refitted = fit(table, start=model, tune_terms=False).rule_base
    assert 9 < np.abs(refitted.predict(table)).max() <= 10
    if terms[0].startswith("Constant"):
        assert [rule.consequent.number for rule in refitted.rules] == [-10, 10]
        assert export(refitted, "fis")
    back = SystemFile(export(refitted, "fll").encode()).model()[0]
    np.testing.assert_allclose(back.predict(table), refitted.predict(table), atol=1e-9)
    assert fit(table, start=model, keep_limits=False).rule_base.predict(table).max() > 13


def test_a_refit_counts_the_rows_by_the_column_that_weighted_its_start():
    people = {
        "deck": ["upper", "upper", "lower", "lower"],
        "saved": ["yes", "no", "yes", "no"],
        "people": [270, 30, 100, 400],
    }
    start = fit(people, target="saved", weight="people", weight_kind="counts").rule_base
    result = fit(people, start=start)
    decks = {"deck": ["upper", "lower"]}
    chances = result.rule_base.probabilities(decks)[:, start.classes.index("yes")]
    assert chances == pytest.approx([0.9, 0.2], abs=0.03)
    assert any("count by “people”" in note for note in result.notes)
