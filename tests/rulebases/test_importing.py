"""Systems of other tools, from the upload to their scores on a dataset."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.accounts.models import ApiToken
from apps.datasets.models import Dataset
from apps.rulebases.limits import MOST_RULES
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import fit, read_table
from fuzzyweb.engine.model.exports.importing import SystemFile
from tests.engine.model.exports.samples import FAN_FIS, FAN_FLL
from tests.engine.model.random_models import random_model
from tests.engine.samples import smooth
from tests.rulebases.pages import SHARED, opened, url, words_of


def upload(client, name, text):
    file = SimpleUploadedFile(name, text.encode())
    return client.post(reverse("rulebases:upload"), {"file": file}, follow=True)


@pytest.fixture
def fan(keep):
    model, notes = SystemFile(FAN_FLL.encode()).model("speed")
    return keep(model, name="fan", notes=notes)


@pytest.fixture
def log(store, fan):
    """The fan's own answers, each off by 2, under other names and in another order."""
    heat, damp = np.random.default_rng(0).uniform(0, (40, 100), (50, 2)).T
    speed = fan.rule_base.infer([heat, damp]).answers + np.resize([2, -2], 50)
    return store({"Damp %": damp, "room": ["a", "b"] * 25, "celsius": heat, "rpm": speed})


def attach(client, stored, version, *columns):
    fields = {f"input-{place}": column for place, column in enumerate(columns)}
    return client.post(f"{url('attach', stored)}?dataset={version.dataset_id}", fields, follow=True)


def test_each_output_becomes_a_model_whose_pages_all_open(owner):
    assert "2 models, one for each output" in upload(owner, "fan.fll", FAN_FLL).text
    models = StoredModel.objects.order_by("pk")
    assert [stored.name for stored in models] == ["fan: speed", "fan: watts"]
    for stored in models:
        for name in SHARED:
            opened(owner, name, stored)
    assert "gives “speed” no value where no rule" in opened(owner, "detail", models[0]).text


def test_an_input_with_no_terms_that_a_linear_rule_reads(owner):
    text = FAN_FLL.replace("Linear 2", "Linear 9 2").replace(
        "InputVariable: heat", "InputVariable: load\n  range: 0 50\nInputVariable: heat"
    )
    upload(owner, "fan.fll", text)
    for name in SHARED:
        opened(owner, name, StoredModel.objects.get(name="fan: watts"))


def test_imported_names_stay_text(owner):
    page = upload(owner, "fan.txt", FAN_FIS.replace("'speed'", "'<b>x'").replace("'hot'", "'<b>y'"))
    assert "&lt;b&gt;x" in page.text and "&lt;b&gt;y" in page.text and "<b>x" not in page.text


def test_a_refusal_names_the_feature_and_its_line(owner):
    page = upload(owner, "fan.fis", FAN_FIS.replace("centroid", "bisector"))
    assert "“bisector” is not supported" in page.text and "See line 13" in page.text
    page = upload(owner, "fan.fis", FAN_FIS + "1 0, 1 (1) : 1\n" * MOST_RULES)
    assert "rules at most" in page.text and not StoredModel.objects.exists()
    page = upload(owner, "fan.fll", FAN_FLL.replace("Centroid", "Bisector"))
    assert "“speed” was not imported" in page.text
    assert StoredModel.objects.get().name == "fan: watts"


def test_an_attached_dataset_scores_and_explains_a_copy(fan, log, teammate):
    assert url("attach", fan) in opened(teammate, "detail", fan).text
    form = opened(teammate, "attach", fan, dataset=log.dataset_id).context["form"]
    assert [field.initial for field in form] == [None, "Damp %"]
    page = attach(teammate, fan, log, "celsius", "Damp %")
    copy = page.context["stored"]
    assert (copy.dataset, copy.owner) == (log, teammate.user)
    assert page.context["analysis"].results["training"].scores["rmse"] == pytest.approx(2)
    assert "already seen" not in words_of(page, ".stats")[0]
    assert "“celsius” for “heat”" in page.text and "where no rule fires" in page.text
    for name in (*SHARED, "errors"):
        opened(teammate, name, copy)
    fan.refresh_from_db()
    assert (fan.dataset, fan.rule_base.target) == (None, "speed")


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        (("celsius", "celsius"), "only one input"),
        (("room", "Damp %"), "must hold numbers"),
        (("rpm", "Damp %"), "valid choice"),
        (("", "Damp %"), "required"),
    ],
)
def test_columns_that_do_not_fit_are_refused(fan, log, owner, columns, reason):
    assert reason in attach(owner, fan, log, *columns).text
    assert StoredModel.objects.count() == 1


def test_a_dataset_with_another_target_is_refused(fan, keep, store, owner, classification_data):
    numbers = np.linspace(0, 1, 40)
    both = store({"heat": numbers, "damp": numbers**2, "Speed": numbers**3, "watts": numbers**4})
    assert "Make “Speed” its target" in attach(owner, fan, both, "heat", "damp").text
    assert "is read as classes" in attach(owner, fan, classification_data).text
    votes = keep(random_model("weighted_vote", "class", 0))
    assert "none of the model’s classes" in attach(owner, votes, classification_data).text


def test_the_api_imports_and_attaches(owner, log):
    headers = {"Authorization": f"Bearer {ApiToken.issue(user=owner.user, name='test')}"}

    def post(**fields):
        file = SimpleUploadedFile("fan.fll", FAN_FLL.encode())
        return owner.post("/api/models", {"file": file, **fields}, headers=headers).json()

    first = post()
    assert (first["target"], len(first["other_ids"]), len(first["notes"])) == ("speed", 1, 1)
    assert (post(output="watts")["target"], post(output="watts")["other_ids"]) == ("watts", [])

    def attached(**columns):
        address, body = (
            f"/api/models/{first['id']}/attach",
            {"version": log.pk, "columns": columns},
        )
        return owner.post(address, body, content_type="application/json", headers=headers)

    address, body = f"/api/models/{first['id']}/attach", {"dataset_id": log.dataset_id}
    refusal = owner.post(address, body, content_type="application/json", headers=headers)
    assert refusal.status_code == 422 and "version" in refusal.text
    assert attached().status_code == 422
    assert attached(heat="celsius").json()["inputs"] == ["celsius", "Damp %"]


def test_a_model_is_taken_to_the_next_version_of_its_dataset(stored, store, owner):
    stored.validation |= {"left_out": ["leak", "gone"]}
    stored.save()
    rows = smooth("regression", rows=90)
    first, later = stored.dataset, store({"leak": np.arange(90) % 9 / 2} | rows, "later")
    assert "newer version" not in opened(owner, "new_refit", stored).text
    assert "has a dataset already" in api_attach(owner, stored, later)
    later.dataset, later.number = first.dataset, 2
    later.save()
    Dataset.objects.filter(current=later).update(current=None)
    Dataset.objects.filter(pk=first.dataset_id).update(current=later)
    assert "newer version" in opened(owner, "new_refit", stored).text
    copy = attach(owner, stored, later, "a", "b").context["stored"]
    assert (copy.dataset, copy.rule_base.rules) == (later, stored.rule_base.rules)
    assert copy.validation == {"left_out": ["leak"]}
    assert "newer version" not in opened(owner, "new_refit", copy).text


def test_a_part_of_a_date_needs_only_the_dates(keep, store, owner):
    days = (np.datetime64("2023-01-01") + np.arange(400)).astype(str)
    table = read_table({"day": days, "y": np.arange(400) / 2}, date_parts={"day": ["trend"]})
    stored = keep(fit(table, "wm", labels=3).rule_base)
    plain = store({"day": days, "a": np.arange(400) % 3 / 2, "y": np.tile([1.5, 2.5], 200)})
    assert "day (trend)" not in plain.table()
    copy = attach(owner, stored, plain).context["stored"]
    assert copy.dataset == plain
    assert copy.rule_base.predict(plain.table()) == pytest.approx(stored.rule_base.predict(table))


def api_attach(client, stored, version):
    headers = {"Authorization": f"Bearer {ApiToken.issue(user=client.user, name='test')}"}
    address = f"/api/models/{stored.pk}/attach"
    return client.post(address, {"version": version.pk}, "application/json", headers=headers).text


def test_attaching_takes_unsaved_edits_along(fan, log, owner):
    owner.post(url("switch_off", fan, 0))
    assert "unsaved edits" in opened(owner, "attach", fan).text
    copy = attach(owner, fan, log, "celsius", "Damp %").context["stored"]
    assert copy.dataset == log and not copy.rule_base.rules[0].enabled
