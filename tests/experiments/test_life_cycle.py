"""Claims, fences, turns and the sweep, with tasks run in this process."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.core.jobs import dispatch
from apps.core.models import State, Worker
from apps.experiments import launching
from apps.experiments.models import Experiment, Run, RunDetail
from apps.experiments.progress import progress_of
from apps.experiments.runs.attempt import RunAttempt
from apps.operations.sweep import sweep
from apps.operations.worker import perform_job
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import fit
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.traces import TRACE_POINTS, thinned
from fuzzyweb.engine.methods.method import Snapshot
from tests.fixtures.experiments import work

LONG_AGO = timezone.now() - timedelta(minutes=5)


@pytest.fixture
def waiting(launch, regression_data):
    return launch(regression_data, "wm", folds=3)


def worker(**fields):
    return Worker.objects.create(host="here", parent_pid=1, pid=2, **fields)


def states(experiment):
    return list(experiment.runs.order_by("pk").values_list("state", flat=True))


def test_the_model_for_use_is_what_the_library_fits_and_carries_the_folds_score(experiment):
    final = experiment.runs.get(fold=None).rule_base
    assert final.rule_base == fit(experiment.versions[0].table(), "wm").rule_base
    errors = [
        run.figures["test"]["rmse"] for run in experiment.runs.filter(contender=0, fold__gte=0)
    ]
    assert final.estimate["mean"] == pytest.approx(sum(errors) / 3)
    assert (final.is_fold, final.owner) == (False, experiment.owner)
    assert progress_of(experiment).state == "finished"


def test_a_message_that_comes_twice_makes_one_attempt(waiting):
    run = waiting.runs.first()
    perform_job("experiments.Run", run.pk)
    perform_job("experiments.Run", run.pk)
    run.refresh_from_db()
    assert (run.state, run.attempt, StoredModel.objects.count()) == ("finished", 1, 1)


def test_the_late_result_of_a_run_that_was_given_away_is_discarded(waiting):
    run = waiting.runs.first()
    frozen = RunAttempt.claim(run.pk)
    Run.objects.filter(pk=run.pk).update(heartbeat=LONG_AGO)
    sweep()
    kept = Run.objects.values().get(pk=run.pk)
    models = StoredModel.objects.count()
    frozen.perform()
    assert (kept["state"], kept["attempt"]) == ("finished", 2)
    assert Run.objects.values().get(pk=run.pk) == kept
    assert StoredModel.objects.count() == models


@pytest.mark.parametrize("ending", [lambda each: each.runs.stop(), Experiment.delete])
def test_a_run_that_finishes_after_a_stop_or_a_deletion_leaves_nothing(waiting, ending):
    attempt = RunAttempt.claim(waiting.runs.first().pk)
    assert attempt.job.version
    ending(waiting)
    attempt.perform()
    assert not Run.objects.exclude(state=State.STOPPED).exists()
    assert not StoredModel.objects.exists()
    assert not RunDetail.objects.exists()


def test_a_heartbeat_learns_of_a_stop(waiting):
    attempt = RunAttempt.claim(waiting.runs.first().pk)
    attempt.beat()
    assert not attempt.superseded
    waiting.runs.stop()
    attempt.beat()
    assert attempt.superseded


def test_a_run_fails_after_three_lost_attempts_and_can_be_retried(waiting):
    doomed = waiting.runs.filter(fold=0)
    for _ in range(dispatch.MAX_LOSSES):
        doomed.update(state=State.RUNNING, heartbeat=LONG_AGO, turn=10**6)
        sweep()
    work()
    assert states(waiting) == ["finished", "failed", "finished", "finished"]
    assert "fell silent" in doomed.get().error
    launching.run_again(waiting, State.FAILED)
    work()
    assert set(states(waiting)) == {"finished"}


def test_a_lost_message_is_sent_again_and_never_counts_against_its_run(waiting):
    waiting.runs.update(state=State.QUEUED, sent=LONG_AGO)
    sweep()
    assert set(states(waiting)) == {"queued"}, "with no worker, the messages may still be there"
    worker()
    sweep()
    work()
    assert set(waiting.runs.values_list("state", "losses")) == {("finished", 0)}


def test_a_message_that_was_overtaken_is_sent_again_though_no_worker_is_idle(waiting):
    worker()
    waiting.runs.filter(fold=0).update(state=State.QUEUED, sent=LONG_AGO, turn=-5)
    now = timezone.now()
    waiting.runs.filter(fold=1).update(state=State.RUNNING, sent=now, heartbeat=now)
    sweep()
    assert waiting.runs.get(fold=0).state == "finished"


def test_a_small_experiment_takes_turns_with_a_large_one(launch, regression_data):
    large = launch(regression_data, "mean", folds=10, repeats=5)
    for _ in range(5):
        dispatch.top_up(Run)
    small = launch(regression_data, "mean", folds=3)
    while small.runs.active().exists():
        dispatch.top_up(Run)
    assert large.runs.filter(state=State.FINISHED).count() <= 5 + 3


def test_stop_keeps_the_finished_runs_and_continue_does_the_rest(waiting):
    dispatch.top_up(Run)
    waiting.runs.stop()
    work()
    assert states(waiting) == ["finished", "stopped", "stopped", "stopped"]
    assert progress_of(waiting).state == "stopped"
    launching.run_again(waiting, State.STOPPED)
    work()
    assert set(waiting.runs.values_list("state", "attempt")) == {("finished", 1)}


def test_a_run_that_fails_says_why_and_takes_no_other_with_it(launch, store):
    data = store({"a": [1.0] * 11 + [2.5], "y": [0.1 + i / 7 for i in range(12)]})
    experiment = launch(data, "wm", folds=3)
    work()
    assert sorted(states(experiment)) == ["failed", "finished", "finished", "finished"]
    assert "constant" in experiment.runs.get(state=State.FAILED).error


def test_an_added_method_is_tested_on_the_same_rows(experiment):
    from fuzzyweb.engine.evaluation.experiments.predictions import Predictions

    launching.extend(experiment, Contender.grid("linear"))
    work()
    kept = RunDetail.objects.filter(run__fold=1).values_list("predictions", flat=True)
    rows = [tuple(Predictions.from_bytes(each).rows) for each in kept]
    assert (len(rows), len(set(rows))) == (3, 1)


def test_progress_names_what_holds_the_work_up(waiting):
    assert progress_of(waiting).hold_up == "no_worker"
    alive = worker(uncompiled=["wm"])
    assert progress_of(waiting).hold_up == "compiling"
    Run.objects.update(submitted=LONG_AGO)
    assert progress_of(waiting).hold_up == "no_broker"
    Worker.objects.filter(pk=alive.pk).update(uncompiled=["gp"])
    waiting.runs.filter(fold=None).update(state=State.RUNNING, done=0.5, seconds=10)
    progress = progress_of(waiting)
    assert (progress.hold_up, progress.share, progress.seconds_left) == ("", 0.125, 70)


def test_a_thinned_trace_keeps_its_ends_and_the_edges_of_its_stages():
    trace = thinned([Snapshot(0, i, -i, "early" if i < 777 else "late") for i in range(5000)])
    assert len(trace) <= TRACE_POINTS
    assert {0, 776, 777, 4999} <= {point[0] for point in trace}
