"""The list, uploads, exports and the admin."""

from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.rulebases.models import StoredModel
from fuzzyweb.engine.model.exports import FORMATS
from fuzzyweb.engine.model.terms.shapes import Triangle
from tests.engine.model.random_models import random_model
from tests.rulebases.pages import opened, url


def upload(client, content):
    return client.post(
        reverse("rulebases:upload"), {"file": SimpleUploadedFile("risk.json", content)}
    )


def test_the_list_is_searched_and_filtered(stored, keep, teammate):
    votes = keep(random_model("weighted_vote", "class", 0), name="votes", owner=teammate.user)
    fold = keep(stored.rule_base, is_fold=True)
    archived = keep(stored.rule_base, archived=True)

    def listed(**query):
        return list(teammate.get(reverse("rulebases:list"), query).context["page"])

    assert listed() == listed(task="nonsense") == [votes, stored]
    assert listed(q="HEIGHTS olive") == listed(method="wm") == listed(task="regression") == [stored]
    assert (listed(show="mine"), listed(folds=1), listed(show="archived")) == (
        [votes],
        [fold],
        [archived],
    )


def test_no_list_loads_a_document_or_asks_once_a_row(stored, keep, staff):
    for address in (reverse("rulebases:list"), reverse("admin:rulebases_storedmodel_changelist")):
        counts = []
        for _ in range(2):
            with CaptureQueriesContext(connection) as queries:
                assert stored.name in staff.get(address).text
            assert not any("document" in query["sql"] for query in queries)
            counts.append(len(queries))
            keep(stored.rule_base, parent=stored)
        assert counts[0] == counts[1]


def test_an_export_can_be_uploaded(stored, owner, teammate):
    response = upload(teammate, opened(owner, "export", stored, "json").content)
    copy = StoredModel.objects.get(name="risk")
    assert (copy.rule_base, copy.owner) == (stored.rule_base, teammate.user)
    assert response.url == copy.get_absolute_url()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda text: "a,b\n1,2", "not a fuzzyweb model"),
        (lambda text: "[" * 100_000, "not a fuzzyweb model"),
        (lambda text: text.replace('"version":3', '"version":7'), "format version 7"),
        (lambda text: text.replace('"input":0', '"input":5'), "input that does not exist"),
        (lambda text: text.replace('"high":0.', '"high":1e300,"fill":0.', 1), "1e-100 to 1e100"),
        (lambda text: text + " " * 20_000_000, "20 MB at most"),
    ],
)
def test_a_bad_model_is_refused_with_the_reason(change, reason, stored, owner):
    response = upload(owner, change(stored.document).encode())
    assert reason in response.context["form"].errors["file"][0]
    assert StoredModel.objects.count() == 1


def test_a_model_with_too_many_terms_to_show_is_refused(stored, owner):
    model, terms = stored.rule_base, tuple(Triangle(str(n), n, n, n) for n in range(101))
    crowded = replace(model, inputs=(replace(model.inputs[0], terms=terms), model.inputs[1]))
    assert "100 terms at most" in upload(owner, crowded.to_json().encode()).text


def test_a_format_is_offered_or_else_the_page_says_why_not(keep, owner):
    stored = keep(random_model("weighted_vote", "class", 0), name='3 "odd"\nnames')
    page, n_refused = opened(owner, "use", stored), 0
    for format, obstacle in page.context["formats"]:
        response = owner.get(url("export", stored, format.name))
        assert (url("export", stored, format.name) in page.text) == (not obstacle)
        if obstacle:
            n_refused += 1
            assert (response.status_code, response.text) == (404, obstacle)
        else:
            name = f"model_3_odd_names.{format.extension}"
            assert response["Content-Disposition"] == f'attachment; filename="{name}"'
    assert n_refused < len(FORMATS)
    assert owner.get(url("export", stored, "exe")).status_code == 404


def test_staff_rename_and_hand_over_a_model_but_cannot_change_its_rules(stored, staff, teammate):
    address = reverse("admin:rulebases_storedmodel_change", args=[stored.pk])
    assert "IF a is low" in staff.get(address).text
    staff.post(address, {"name": "renamed", "owner": teammate.user.pk, "document": "{}"})
    changed = StoredModel.objects.get()
    assert (changed.name, changed.owner, changed.document) == (
        "renamed",
        teammate.user,
        stored.document,
    )


def test_deleting_a_model_keeps_the_versions_made_from_it(stored, owner, teammate):
    teammate.post(url("switch_off", stored, 0))
    teammate.post(url("save", stored))
    owner.post(reverse("core:delete", args=["storedmodel", stored.pk]))
    assert "switched off" in opened(owner, "detail", StoredModel.objects.get()).text
