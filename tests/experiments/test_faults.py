"""Real workers, brokers and databases that are killed, frozen, restarted and starved."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from urllib.request import Request, urlopen
from uuid import uuid4

import psutil
import pytest
from django.db import transaction

from apps.core.models import State, Worker
from apps.datasets import drafts
from apps.datasets.fields import TableFile
from apps.datasets.models import Draft
from apps.experiments.models import Experiment, Run, RunDetail
from apps.rulebases.models import Batch, StoredModel
from apps.rulebases.predictions.jobs import BatchAttempt
from fuzzyweb.engine import fit, read_table
from fuzzyweb.engine.model.rule_base import RuleBase
from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.jobs import broker_down
from tests.processes import wait_for

# Long enough to be caught in the middle.
SLOW = {"method": "wrl", "generations": 60_000}
ENDLESS = {"method": "wrl", "generations": 10**6, "population": 1000}


@cache
def undisturbed():
    return fit(read_table(csv_bytes(smooth("regression"))), **SLOW).rule_base


@pytest.fixture
def site(installation):
    undisturbed()  # This compiles the kernels, which the workers then load.
    installation.env["FUZZYWEB_HEARTBEAT_SECONDS"] = "3"
    return installation


@pytest.fixture(params=["files", "redis"])
def either_broker(request, site):
    if request.param == "redis":
        site.env["REDIS_URL"] = request.getfixturevalue("redis_url")
    return site


@pytest.fixture
def one_run(launch, regression_data, monkeypatch):
    """Launches the fit on all rows alone, and leaves it to the real sweep to send."""
    monkeypatch.setattr("apps.experiments.launching.top_up", lambda model: 0)

    def launched(method):
        with transaction.atomic():
            runs = launch(regression_data, method, scheme="holdout").runs
            runs.exclude(fold=None).delete()
        return runs.all()

    return launched


def reached(runs, **condition):
    return wait_for(lambda: runs.filter(**condition).first(), explain=lambda: list(runs.values()))


def in_the_middle(runs, attempt):
    """The pool process that is performing this attempt."""
    run = reached(runs, state=State.RUNNING, attempt=attempt, done__gt=0)
    return psutil.Process(int(run.worker.rpartition(":")[2]))


def assert_finished_once(runs):
    run = reached(runs, state=State.FINISHED)
    assert StoredModel.objects.get() == run.rule_base
    assert run.rule_base.rule_base == undisturbed()
    return run


def test_a_run_outlives_every_end_of_its_worker(either_broker, one_run):
    worker = either_broker.worker()
    either_broker.sweep()
    runs = one_run(SLOW)
    in_the_middle(runs, attempt=1).kill()
    in_the_middle(runs, attempt=2)

    assert worker.stop() == 0  # A worker that is shut down hands its run back, and that is no loss.
    assert runs.get().state in (State.WAITING, State.QUEUED)
    assert runs.get().losses == 1
    assert not Worker.objects.alive().exists()

    worker.start()
    in_the_middle(runs, attempt=3)
    worker.kill()
    worker.start()
    finished = assert_finished_once(runs)
    assert (finished.attempt, finished.losses) == (4, 2)

    psutil.Process(Worker.objects.latest("pk").pid).kill()  # It is idle now.
    reached(one_run("wm"), state=State.FINISHED)


def test_a_frozen_worker_wakes_to_find_its_run_given_away(site, redis_url, one_run):
    site.env["REDIS_URL"] = redis_url
    runs, frozen = one_run(SLOW), site.worker()
    site.sweep()
    in_the_middle(runs, attempt=1)
    with transaction.atomic():
        # On SQLite a process frozen in the middle of a write would hold up every other.
        frozen.freeze()
    other = site.worker()
    finished = assert_finished_once(runs)
    other.kill()
    frozen.thaw()
    reached(one_run("wm"), state=State.FINISHED)
    assert (runs.get().attempt, runs.get().finished) == (2, finished.finished)
    assert StoredModel.objects.count() == 2


def test_a_message_that_comes_twice_or_mangled_makes_one_run(site, one_run):
    runs = one_run(SLOW)
    twice_and_unknown = [runs.get().pk, runs.get().pk, 0]
    messages = [f"broker.send('fits', 'experiments.Run', {pk})" for pk in twice_and_unknown]
    site.shell("; ".join(["from fuzzyweb.celery import broker", *messages]))
    (site.home / "queue").mkdir(exist_ok=True)
    (site.home / "queue" / "0_half.fits.msg").write_text('{"body": "W1sx')
    site.worker(2)
    assert assert_finished_once(runs).attempt == 1


def test_a_run_past_a_limit_or_that_kills_its_process_fails_alone(site, one_run):
    site.env |= {"FUZZYWEB_RUN_SECONDS": "4"}
    worker = site.worker()
    site.sweep()
    assert "time limit of 4.0 s" in reached(one_run(ENDLESS), state=State.FAILED).error

    deadly = one_run(ENDLESS)
    for attempt in (1, 2, 3):
        in_the_middle(deadly, attempt).send_signal(signal.SIGSEGV)
    assert "fell silent on each of 3 attempts" in reached(deadly, state=State.FAILED).error
    reached(one_run("wm"), state=State.FINISHED)

    worker.kill()
    site.env["FUZZYWEB_RUN_MEGABYTES"] = "50"
    worker.start()
    assert "memory limit of 50 MB" in reached(one_run(ENDLESS), state=State.FAILED).error


def test_stop_frees_the_worker_and_races_leave_a_consistent_state(
    site, one_run, launch, regression_data, owner
):
    site.worker(2)
    site.sweep()
    endless = one_run(ENDLESS)
    in_the_middle(endless, attempt=1)
    assert owner.post(f"/experiments/{endless.get().experiment_id}/stop/").status_code == 302
    for action in ("/experiments/{}/stop/", "/delete/experiment/{}/") * 2:
        experiment = launch(regression_data, "wm", folds=10, repeats=30)
        wait_for(lambda e=experiment: e.runs.filter(state=State.FINISHED).count() > 5)
        assert owner.post(action.format(experiment.pk)).status_code == 302
    reached(one_run("wm"), state=State.FINISHED)
    finished = Run.objects.filter(state=State.FINISHED).count()
    assert finished == StoredModel.objects.count() == RunDetail.objects.count()
    assert set(Run.objects.values_list("state", flat=True)) == {"finished", "stopped"}
    assert Experiment.objects.count() == 4


def test_files_do_not_wait_for_the_fits_that_fill_the_workers(site, experiment, one_run, teammate):
    site.start([*site.fuzzyweb, "serve", "--only=worker", "--workers=1"])
    site.sweep()
    endless = one_run(ENDLESS)
    reached(endless, state=State.RUNNING)
    reached(one_run(ENDLESS), state=State.QUEUED)

    file = TableFile("large.csv", csv_bytes(smooth("regression", rows=60_000)))
    assert file.is_large
    with broker_down():  # This process's broker would perform them here. The sweep sends them.
        drafts.upload(teammate.user, file)
        BatchAttempt.submit(experiment.runs.get(fold=None).rule_base, teammate.user, file, {})
    reached(Draft.objects, state=State.FINISHED)
    reached(Batch.objects, state=State.FINISHED)
    assert endless.get().state == State.RUNNING


SET_UP = """
from apps.datasets.storage import add_dataset
user = User.objects.create_user("ada")
print(ApiToken.issue(user=user, name="test"), add_dataset(user, "a.csv", {content!r}).pk)
"""


def test_a_team_server_rides_out_redis_and_postgresql(empty_installation, redis, postgres):
    site, expected = empty_installation, undisturbed()
    site.env |= {"REDIS_URL": redis.url, "DATABASE_URL": postgres.url}
    site.env["FUZZYWEB_HEARTBEAT_SECONDS"] = "8"
    web = site.web()
    token, version = site.shell(SET_UP.format(content=csv_bytes(smooth("regression")))).split()

    def ask(path, **body):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        request = Request(
            f"{web.url}/api{path}", json.dumps(body).encode() if body else None, headers
        )
        with urlopen(request, timeout=60) as answer:
            return json.load(answer)

    def wait(condition):
        return wait_for(
            lambda: condition(ask(f"/experiments/{pk}")),
            explain=lambda: ask(f"/experiments/{pk}/runs"),
        )

    site.worker()
    site.sweep()
    redis.freeze()  # It takes connections and never answers, which is worse than being down.
    method = {"method": "wrl", "settings": {"generations": SLOW["generations"]}}
    wanted = {
        "versions": [version],
        "methods": [method],
        "validation": {"folds": 2},
        "key": str(uuid4()),
    }
    with ThreadPoolExecutor() as pool:  # Launch is clicked twice, too.
        [pk] = {each["id"] for each in pool.map(lambda _: ask("/experiments", **wanted), "ab")}
    assert ask("/experiments")["count"] == 1
    wait(lambda now: now["hold_up"] == "no_broker")

    redis.kill()
    redis.start()
    wait(lambda now: now["runs"].get("running") and now["runs"].get("queued"))
    redis.kill()
    redis.start()
    postgres.stop()
    postgres.start()
    wait(lambda now: now["runs"] == {"finished": 3})
    documents = site.shell(
        "print(StoredModel.objects.count(), StoredModel.objects.get(fold=None).document)"
    )
    count, document = documents.split(" ", 1)
    assert (count, RuleBase.from_json(document)) == ("3", expected)
