"""Checks on new data, through the page and the API."""

from datetime import date, timedelta
from unittest.mock import patch

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.accounts.models import ApiToken
from apps.core.models import Blob
from apps.datasets.models import Dataset
from apps.rulebases.analysis.reference import with_reference
from apps.rulebases.checks.jobs import CheckAttempt
from apps.rulebases.models import Check
from fuzzyweb.engine import fit
from tests.engine.samples import loans
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.jobs import broker_down
from tests.rulebases.pages import opened, url, words_of


@pytest.fixture
def lending(keep, store):
    """As release 0.1.0 stored it, with no reference."""
    version = store(loans(2000), "loans")
    model = fit(version.table()).rule_base.with_reference(None)
    estimate = {"metric": "auc", "mean": 0.85, "spread": 0.02, "validation": "5 folds"}
    return keep(model, dataset=version, method="compact", estimate=estimate)


def file_of(rows=800, is_broken=False, name="april.csv"):
    columns = loans(rows, seed=1)
    if is_broken:
        columns["income"] = columns["income"] / 100
        columns["home"] = [cell.replace("tenant", "<b>renting") for cell in columns["home"]]
    return SimpleUploadedFile(name, csv_bytes(columns))


def test_checks_open_with_a_sentence_are_kept_and_are_plotted(lending, owner):
    first = owner.post(
        url("check", lending), {"file": file_of(), "date": "2020-04-30"}, follow=True
    )
    [headline] = words_of(first, "#check-headline")
    assert headline.startswith("The model still holds") and "0.850 was expected" in headline
    assert "Over time" not in first.text

    page = owner.post(url("check", lending), {"file": file_of(is_broken=True)}, follow=True)
    assert "“income” has shifted and “home” has a category" in words_of(page, "#check-headline")[0]
    assert "new: “<b>renting”" in words_of(page, "#shifts-by-input")[0]
    assert 'id="scores"' in page.text and 'id="shifts"' in page.text
    assert Check.objects.earliest("pk").date == date(2020, 4, 30)
    assert not Check.objects.exclude(file=None).exists() and Blob.unused().count() == 2


def test_a_link_holder_sees_no_cell_name_or_handful_of_rows(lending, owner, link_holder):
    owner.post(url("check", lending), {"file": file_of(is_broken=True)})
    owner.post(url("check", lending), {"file": file_of(rows=3)})
    page = link_holder(lending).get(url("check", lending), {"check": Check.objects.latest("pk").pk})
    assert "“income” has shifted" in page.text and len(words_of(page, ".history li")) == 1
    assert not any(word in page.text for word in ("renting", "april", "olive", 'type="file"'))


def test_a_check_cannot_be_dated_ahead_and_says_when_a_link_will_show_it(
    lending, owner, link_holder, client
):
    ahead = {"file": file_of(rows=50), "date": "2206-01-01"}
    page = owner.post(url("check", lending), ahead)
    assert "cannot be in the future" in page.text and "check-is-shared" not in page.text
    token = {"Authorization": f"Bearer {ApiToken.issue(user=owner.user, name='job')}"}
    ahead["file"].seek(0)
    assert client.post(f"/api/models/{lending.pk}/checks", ahead, headers=token).status_code == 422
    assert not Check.objects.exists()
    link_holder(lending)
    assert "check-is-shared" in opened(owner, "check", lending).text


def test_a_file_that_cannot_be_read_is_refused_or_fails_on_its_worker(lending, owner):
    lacking = {"file": SimpleUploadedFile("x.csv", b"a,b\n1,2\n")}
    assert "needs columns that the table lacks" in owner.post(url("check", lending), lacking).text
    assert not Check.objects.exists()
    with patch("apps.datasets.fields.is_heavy", return_value=True), broker_down():
        lacking["file"].seek(0)
        for data in (lacking, {"file": file_of()}):
            assert (
                "Waiting for a worker" in owner.post(url("check", lending), data, follow=True).text
            )
    for check in Check.objects.all():
        CheckAttempt.claim(check.pk).perform()
    page = opened(owner, "check", lending)
    assert "needs columns that the table lacks" in page.text and "still holds" in page.text
    assert not Check.objects.exclude(file=None).exists()


def test_a_check_is_deleted_by_its_author_or_the_models_owner(lending, owner, teammate):
    for client in (owner, teammate):
        client.post(url("check", lending), {"file": file_of(rows=50)})
    owners, teammates = Check.objects.order_by("pk")
    assert teammate.post(url("delete_check", owners)).status_code == 403
    assert owner.post(url("delete_check", teammates)).status_code == 302
    assert list(Check.objects.all()) == [owners]


def test_the_api_checks_and_lists(lending, owner, client):
    token = {"Authorization": f"Bearer {ApiToken.issue(user=owner.user, name='job')}"}
    path = f"/api/models/{lending.pk}/checks"
    made = client.post(path, {"file": file_of(is_broken=True), "date": "2020-05-31"}, headers=token)
    assert made.status_code == 201
    result = made.json()["result"]
    assert {each["name"] for each in result["inputs"] if each["has_shifted"]} == {"income", "home"}
    assert client.get(f"/api/checks/{made.json()['id']}", headers=token).json() == made.json()
    [listed] = client.get(path, headers=token).json()["items"]
    assert (listed["date"], listed["verdict"]) == ("2020-05-31", result["verdict"])


@pytest.mark.parametrize("has_reference", [True, False])
def test_a_check_outlives_the_deletion_of_the_dataset(lending, teammate, has_reference):
    if has_reference:
        lending.document = with_reference(lending, lending.rule_base).to_json()
        lending.save()
    with patch("apps.datasets.fields.is_heavy", return_value=True), broker_down():
        teammate.post(url("check", lending), {"file": file_of()})
    attempt = CheckAttempt.claim(Check.objects.get().pk)
    attempt.job.model.dataset.created += timedelta(1)  # so that nothing of it is remembered
    Dataset.objects.get().delete()
    attempt.perform()
    check = Check.objects.get()
    assert (check.state, check.error) == ("finished", "")
    assert check.verdict == "holds" or not has_reference
