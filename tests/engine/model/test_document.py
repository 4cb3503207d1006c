import json
from dataclasses import asdict

import numpy as np
import pytest

from fuzzyweb.engine import InputError, RuleBase
from tests.engine.model.random_models import KINDS, random_model, varied_model


@pytest.mark.parametrize(("reasoning", "concludes"), KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_a_model_comes_back_whole(reasoning, concludes, seed):
    model = varied_model(reasoning, concludes, seed)
    assert RuleBase.from_json(model.to_json()) == model
    assert RuleBase.from_json(model.to_json()).calibration == model.calibration
    assert RuleBase.from_json(model.to_json(indent=2).encode("utf-8-sig")) == model


def test_every_field_is_written():
    model = varied_model("centroid", "term", 0)
    document = json.loads(model.to_json())
    assert document.pop("version") == 3 and document.pop("format")
    assert document == json.loads(json.dumps(asdict(model)))


def nested(depth, input=0, terms=(0,)):
    antecedent = {"kind": "terms", "input": input, "terms": terms}
    for _ in range(depth):
        antecedent = {"kind": "join", "operator": "and", "parts": [antecedent]}
    return antecedent


def one_rule(antecedent, position=0, **fields):
    consequent = {"kind": "class", "position": position}
    return {"rules": [{"antecedent": antecedent, "consequent": consequent} | fields]}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 4}, "format version 4"),
        ({"format": "other"}, "not a fuzzyweb model"),
        ({"reasoning": {"kind": "single_winner", "otherwise": 7}}, "one of the classes"),
        ({"reasoning": {"kind": "weighted_sum", "start": 0}}, "only give a number"),
        ({"threshold": 0.5}, "two classes"),
        ({"colour": "red"}, "colour"),
        (one_rule(nested(0), 3), "concludes class 3"),
        (one_rule(nested(0), consequent=1.5), "does not suit"),
        (one_rule(nested(0), weight=-1), "from 0 to 1"),
        (one_rule(nested(40)), "levels deep"),
        (one_rule(nested(0, input=9)), "an input"),
        (one_rule(nested(0, terms=[4])), "a term"),
        (one_rule(nested(0, terms=[0, 2])), "adjacent"),
    ],
)
def test_an_invalid_model_is_refused_with_the_cause(changes, cause):
    document = json.loads(random_model("single_winner", "class", 0).to_json())
    with pytest.raises(InputError, match=cause):
        RuleBase.from_json(json.dumps(document | changes))


VERSION_1 = {
    "format": "fuzzyweb-rule-base",
    "version": 1,
    "target": "y",
    "reasoning": "weighted_sum",
    "base": [100],
    "inputs": [
        {
            "name": "x",
            "low": 0,
            "high": 10,
            "fill": 5,
            "terms": [
                {"name": "small", "left": -10, "peak": 0, "right": 10},
                {"name": "large", "left": 0, "peak": 10, "right": 20},
            ],
        }
    ],
    "rules": [
        {"weight": -80, "antecedent": {"input": 0, "terms": [1]}},
        {"weight": 0, "antecedent": {"input": 0, "terms": [0]}},
    ],
}


def test_version_1_keeps_its_unspoken_shoulders_and_amounts():
    found = RuleBase.from_json(json.dumps(VERSION_1)).infer([np.array([-50, np.nan, 50])])
    assert (found.answers.tolist(), found.covered.tolist()) == ([100, 60, 20], [False, True, True])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"base": []}, "base value"), ({"colour": 1}, "colour"), ({"rules": [7]}, "rules.0")],
)
def test_an_invalid_version_1_is_refused_with_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        RuleBase.from_json(json.dumps(VERSION_1 | changes))


@pytest.mark.parametrize("text", ["", "[]", b"\x89PNG\xff", "[" * 100_000], ids=range(4))
def test_other_files_are_not_models(text):
    with pytest.raises(InputError, match="not a fuzzyweb model"):
        RuleBase.from_json(text)
