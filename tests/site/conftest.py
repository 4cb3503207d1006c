"""One of everything that has an address, all of it the owner's."""

from types import SimpleNamespace

import numpy as np
import pytest

from apps.accounts.models import ApiToken, Invitation
from apps.core.models import State
from apps.datasets import drafts
from apps.datasets.fields import TableFile
from apps.experiments.models import Run
from apps.experiments.runs.attempt import RunAttempt
from apps.rulebases.checks.jobs import CheckAttempt
from apps.rulebases.models import StoredModel
from apps.rulebases.predictions.jobs import BatchAttempt
from apps.rulebases.refitting.jobs import RefitAttempt
from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.experiments import work
from tests.fixtures.jobs import broker_down


def recognisable(task):
    """Rows of six-digit numbers, which pages show whole, with an identifier each."""
    columns = smooth(task)
    for name in "aby" if task == "regression" else "ab":
        columns[name] = (np.array(columns[name]) * 250_000 + 200_000).astype(int)
    return {"patient": [f"private-{row}" for row in range(len(columns["a"]))], **columns}


@pytest.fixture
def world(owner, staff, store, launch):
    tables = [recognisable("regression"), recognisable("classification")]
    numbers, classes = store(tables[0], "heights"), store(tables[1], "trends")
    neural = {"method": "fuzzy-neural", "preset": "quick"}
    experiment = launch(numbers, {"method": "wm", "labels": 3}, neural, "mean", folds=2)
    other = launch(classes, "compact", "mean", folds=2)
    work()
    assert not Run.objects.active().exists(), "What the tests visit must not depend on timing."
    failed = experiment.runs.last()
    experiment.runs.filter(pk=failed.pk).update(state=State.FAILED, error="Row private-7 is odd.")
    file = TableFile("more.csv", csv_bytes(smooth("regression", seed=1)))
    own_rows = TableFile("private-rows.csv", csv_bytes(tables[0]))
    models = list(StoredModel.objects.filter(is_fold=False).order_by("run__pk"))
    refit = models[0].refits.create(owner=owner.user, settings={"tune_terms": False})
    RefitAttempt.claim(refit.pk).perform()
    ApiToken.issue(user=owner.user, name="job")
    Invitation.issue(inviter=staff.user, note="Nina")
    return SimpleNamespace(
        tables=tables,
        dataset=numbers.dataset,
        draft=drafts.upload(owner.user, file),
        experiment=experiment,
        other_experiment=other,
        runs=[model.run for model in models] + [failed],
        models=models,
        batch=BatchAttempt.submit(models[0], owner.user, file, {}),
        check=CheckAttempt.submit(models[0], owner.user, own_rows, {}),
        refit=refit,
        link=experiment.share_links.create(creator=owner.user),
        token=ApiToken.objects.get(),
        invitation=Invitation.objects.get(),
        member=owner.user,
    )


@pytest.fixture
def half_done(transactional_db, launch, regression_data):
    """An experiment with one of its two folds finished, which stays so until `work()`."""
    with broker_down():
        experiment = launch(regression_data, "wm", "mean", folds=2)
    for run in experiment.runs.filter(fold=0):
        RunAttempt.claim(run.pk).perform()
    return experiment
