import json

import pytest

from fuzzyweb.engine import InputError, RuleBase
from tests.engine.model.random_models import KINDS, random_model


@pytest.mark.parametrize(("reasoning", "concludes"), KINDS)
def test_a_model_comes_back_whole(reasoning, concludes):
    model = random_model(reasoning, concludes, 1)
    assert RuleBase.from_json(model.to_json()) == model
    assert RuleBase.from_json(model.to_json(indent=2).encode("utf-8-sig")) == model


def nested(depth):
    antecedent = {"input": 0, "terms": [0]}
    for _ in range(depth):
        antecedent = {"operator": "and", "parts": [antecedent]}
    return antecedent


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "not a fuzzyweb model"),
        ({"otherwise": 7}, "one of the classes"),
        ({"reasoning": "weighted_sum"}, "does not suit"),
        ({"threshold": 0.5}, "two classes"),
        ({"colour": "red"}, "colour"),
        ({"rules": [{"antecedent": nested(0), "consequent": 3}]}, "concludes 3"),
        ({"rules": [{"antecedent": nested(0), "consequent": 0, "weight": -1}]}, "from 0 to 1"),
        ({"rules": [{"antecedent": nested(40), "consequent": 0}]}, "levels deep"),
        ({"rules": [{"antecedent": {"input": 9, "terms": [0]}, "consequent": 0}]}, "an input"),
        ({"rules": [{"antecedent": {"input": 0, "terms": [4]}, "consequent": 0}]}, "a term"),
        ({"rules": [{"antecedent": {"input": 0, "terms": [0, 2]}, "consequent": 0}]}, "adjacent"),
    ],
)
def test_an_invalid_model_is_refused_with_the_cause(changes, cause):
    document = json.loads(random_model("single_winner", "class", 0).to_json())
    with pytest.raises(InputError, match=cause):
        RuleBase.from_json(json.dumps(document | changes))


@pytest.mark.parametrize("text", ["", "[]", b"\x89PNG\xff", "[" * 100_000], ids=range(4))
def test_other_files_are_not_models(text):
    with pytest.raises(InputError, match="not a fuzzyweb model"):
        RuleBase.from_json(text)
