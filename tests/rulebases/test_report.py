"""The report of a model: what it holds, and what it leaves out."""

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from apps.accounts.models import ApiToken
from tests.engine.model.random_models import KINDS
from tests.engine.samples import loans, smooth
from tests.fixtures.experiments import work
from tests.rulebases.pages import opened, submit, url, words_of
from tests.rulebases.test_checks import file_of


def report(client, stored):
    response = client.get(reverse("reports:model", args=[stored.pk]))
    assert response.status_code == 200
    page = BeautifulSoup(response.content, "html.parser")
    assert not page.select("script, link, img, use, a, button, form, [src]")
    return response


def test_it_tells_the_whole_way_and_a_link_holder_only_their_part(
    launch, store, owner, link_holder
):
    rows = {"customer": [f"private-{row}" for row in range(1200)], **loans(1200)}
    experiment = launch(store(rows, "loans"), "compact", "mean", folds=3)
    work()
    learned = experiment.runs.get(fold=None).rule_base
    submit(owner, "threshold", learned, percent="8", miss="10", alarm="1")
    owner.post(url("save", learned), {"name": "<i>cautious"})
    version = learned.versions.get()
    owner.post(url("check", version), {"file": file_of(is_broken=True)})
    owner.post(url("switch_off", version, 0))  # unsaved, and so not in it

    whole = report(owner, version)
    outcomes = version.rule_base.reference.outcomes
    for part, words in {
        "data": "loans.csv",
        "validation": "tested with 3 folds",
        "comparison": "compact is best",
        "the-rules": "Found in folds",
        "terms": "income",
        "decision": f"a miss was taken to cost 10, and a false alarm 1. These counts are of"
        f" held-out rows. Found {outcomes.found}",
        "edits": "<i>cautious: edited by olive",
        "check": "“income” has shifted",
    }.items():
        assert words in words_of(whole, f"#{part}")[0]
    assert not words_of(whole, "tr.off") and "private-" not in whole.text
    assert "renting" not in whole.text

    held = report(link_holder(version), version).text
    assert "Threshold for “bad”: 50% → 8%" in held and "“income” has shifted" in held
    assert not any(word in held for word in ("olive", "loans", "customer", "is best", "april"))
    assert "compact is best" in report(link_holder(experiment), learned).text


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_has_one(of_kind, keep, owner, kind):
    stored = of_kind(kind)
    assert len(words_of(report(owner, stored), "#rules [id^=rule-]")) == stored.n_rules
    assert "has no dataset" in report(owner, keep(stored.rule_base)).text


def test_the_api_gives_it(stored, owner, client):
    token = {"Authorization": f"Bearer {ApiToken.issue(user=owner.user, name='job')}"}
    assert "Model report" in client.get(f"/api/models/{stored.pk}/report", headers=token).text


def test_a_holder_is_not_told_the_columns_that_decide_the_folds(launch, store, owner, link_holder):
    rows = {"hiv_case": [f"p{row // 4}" for row in range(150)], **smooth("regression")}
    experiment = launch(store(rows), "wm", "mean", folds=3, group="hiv_case")
    work()
    stored = experiment.runs.get(fold=None).rule_base
    assert "keeping each “hiv_case” together" in report(owner, stored).text
    for holder in (link_holder(stored), link_holder(experiment)):
        for page in (report(holder, stored), opened(holder, "detail", stored)):
            assert "hiv_case" not in page.text and "keeping each" in page.text


def test_its_colours_are_plain_light_ones(stored, owner):
    assert "light-dark(" not in report(owner, stored).text
