import pytest

from apps.datasets.examples import EXAMPLES, add_example
from apps.datasets.storage import add_dataset


@pytest.mark.parametrize("key", EXAMPLES)
def test_every_column_of_an_example_is_used(owner, key):
    version = add_example(owner.user, key)
    assert version.task == version.table().task == EXAMPLES[key].task
    assert version.n_inputs == version.n_columns - 1


def test_each_member_gets_one_copy(owner, teammate):
    first = add_example(owner.user, "sinc")
    assert add_example(owner.user, "sinc") == first != add_example(teammate.user, "sinc")


def test_an_example_has_the_manuals_file_name_and_is_not_a_members_own_file(owner):
    own = add_dataset(owner.user, "iris.csv", b"a,b\n1,2\n3,5\n4,4\n", "Iris flowers", "")
    example = add_example(owner.user, "iris")
    assert example != own
    assert example.filename == "iris.csv"
