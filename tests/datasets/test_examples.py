import pytest

from apps.datasets.examples import EXAMPLES, add_example


@pytest.mark.parametrize("key", EXAMPLES)
def test_every_column_of_an_example_is_used(owner, key):
    version = add_example(owner.user, key)
    assert version.task == version.table().task == EXAMPLES[key].task
    assert version.n_inputs == version.n_columns - 1


def test_each_member_gets_one_copy(owner, teammate):
    first = add_example(owner.user, "sinc")
    assert add_example(owner.user, "sinc") == first != add_example(teammate.user, "sinc")
