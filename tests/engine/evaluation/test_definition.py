import pytest

from fuzzyweb.engine import InputError
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset
from fuzzyweb.engine.evaluation.experiments.defining import define, extended
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.evaluation.experiments.learners import suitable
from fuzzyweb.engine.tables.validation.folds import Validation
from fuzzyweb.engine.tables.validation.outline import Outline
from tests.engine.samples import smooth, table_of

TABLE = table_of(smooth("regression"))
MIXED = (*Contender.grid("wm", {"labels": [3, 5]}), *Contender.grid("linear"))


def test_lists_of_values_expand_into_a_grid():
    grid = Contender.grid("boosting", {"rounds": ["5", 5, 10], "learning_rate": [0.1, 1]})
    assert [each.label for each in grid][:2] == [
        "boosting (rounds=5, learning_rate=0.1)",
        "boosting (rounds=5, learning_rate=1.0)",
    ]
    assert len(grid) == 4
    assert Contender.grid("tree")[0].label == "tree"


def test_each_fuzzy_method_is_also_fitted_once_on_all_rows():
    definition = Definition(contenders=MIXED, validation=Validation(repeats=2), seeds=3)
    cells = list(definition.cells(2))
    assert len(set(cells)) == len(cells) == definition.n_runs(2) == 2 * (3 * 10 * 3 + 2)
    assert {cell.contender for cell in cells if cell.fold is None} == {0, 1}
    assert Definition.model_validate_json(definition.model_dump_json()) == definition


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"validation": {"folds": 100, "repeats": 100}}, "30,002 runs"),
        ({"left_out": ["c"]}, "no column named “c”"),
        ({"left_out": ["a", "b"]}, "nothing to learn"),
        ({"left_out": ["y"]}, "target"),
        ({"contenders": Contender.grid("naive-bayes")}, "predicts classes"),
    ],
)
def test_what_cannot_run_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        define([Dataset("sample", "", Outline.of(TABLE))], **{"contenders": MIXED} | fields)


def test_absurd_grids_and_doubles_are_refused():
    with pytest.raises(InputError, match="98 versions"):
        Contender.grid("tree", {"leaves": list(range(2, 100))})
    with pytest.raises(ValueError, match="twice"):
        Definition(contenders=MIXED * 2)


def test_only_methods_of_the_task_are_suitable():
    names = {learner.name for learner in suitable(TABLE)}
    assert {"compact", "wm", "forest"} <= names
    assert "naive-bayes" not in names


def test_a_range_of_whole_numbers_tries_each():
    assert [each.settings["labels"] for each in Contender.grid("wm", {"labels": "3-5"})] == [
        3,
        4,
        5,
    ]
    with pytest.raises(InputError, match="999,999,999 versions"):
        Contender.grid("wm", {"labels": "1-999999999"})


def test_another_version_of_a_method_never_runs_but_can_stand_beside_it():
    [today] = Contender.grid("wm")
    earlier = today.model_copy(update={"version": 0})
    with pytest.raises(InputError, match="wm has changed from version 0 to version"):
        earlier.configured()
    datasets = [Dataset("sample", "", Outline.of(TABLE))]
    both = extended(Definition(contenders=[earlier]), datasets, [today])
    assert [each.label for each in both.contenders] == ["wm", f"wm [version {today.version}]"]
