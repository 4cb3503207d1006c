"""The search box of the lists, the API and the admin."""

from unicodedata import normalize

import pytest
from django.urls import reverse

from tests.engine.samples import smooth


def found(client, name, words):
    page = client.get(reverse(name), {"q": words}).context
    return [str(each) for each in (page["cl"].result_list if "cl" in page else page["page"])]


@pytest.mark.parametrize("page", ["datasets:list", "admin:datasets_dataset_changelist"])
def test_case_is_ignored_in_every_alphabet(store, staff, page):
    for name in ("Ärzte (é+1)", "Продажи", "plain"):
        store(smooth("regression", rows=30), name)
    assert found(staff, page, "äRZTE") == found(staff, page, "(É+1)") == ["Ärzte (é+1)"]
    assert found(staff, page, "пРОДАЖ") == ["Продажи"]
    assert found(staff, page, "ä.") == found(staff, page, "ä\\") == []


@pytest.mark.parametrize("page", ["datasets:list", "admin:datasets_dataset_changelist"])
def test_an_owner_is_found_by_the_name_that_pages_show(regression_data, owner, staff, page):
    owner.user.first_name, owner.user.last_name = "Åsa", "Lind"
    owner.user.save()
    assert found(staff, page, "åsa lind") == ["heights"]


@pytest.mark.parametrize("page", ["experiments:list", "admin:experiments_experiment_changelist"])
def test_an_experiment_is_found_once_by_its_datasets(store, launch, staff, page):
    versions = [store(smooth("regression", seed=n), f"sales {n}") for n in (1, 2)]
    assert found(staff, page, "sales") == []
    experiment = launch(versions, "mean", folds=2)
    assert found(staff, page, "sales") == [experiment.name]


def test_an_accent_is_found_however_it_is_composed(store, staff):
    """A Mac writes the accents of file names as characters of their own."""
    names = [normalize(form, "Café Zürich") for form in ("NFC", "NFD")]
    for rows, name in enumerate(names, 30):
        store(smooth("regression", rows=rows), name)
    for words in names:
        assert len(found(staff, "datasets:list", words.upper())) == 2
