"""A run as a background job: fit, report the progress, and store the outcome."""

from typing import Any

from apps.core.disk import all_or_nothing
from apps.core.jobs.attempt import Attempt, reconnecting
from apps.experiments.models import Run
from apps.experiments.results.conclusion import conclude
from apps.experiments.runs import storage
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments.runs import Outcome, perform
from fuzzyweb.engine.evaluation.experiments.traces import thinned
from fuzzyweb.engine.methods.method import Snapshot


class RunAttempt(Attempt[Run]):
    model = Run

    def __init__(self, job: Run) -> None:
        super().__init__(job)
        self.snapshots: list[Snapshot] = []

    def work(self) -> None:
        run = self.job
        if obstacle := run.entrant.obstacle:
            raise InputError(f"On the worker {run.worker}, {obstacle}")
        folds = reconnecting(lambda: run.experiment.folds(run.dataset))
        plan = run.experiment.plan
        knowledge = plan.knowledge(run.dataset, run.entrant, folds)
        outcome = perform(
            folds,
            run.entrant,
            run.fold,
            run.seed,
            self._observe,
            knowledge,
            plan.balances_baselines,
        )
        reconnecting(lambda: self._store(outcome))
        conclude(run.experiment_id)

    def progress(self) -> dict[str, Any]:
        snapshots = self.snapshots[:]
        has_trace = snapshots and not self.job.entrant.is_baseline
        return {
            "done": float(snapshots[-1].done) if snapshots else 0.0,
            "seconds": self.seconds,
            "trace": thinned(snapshots) if has_trace else [],
        }

    def fail(self, reason: str, **fields: Any) -> bool:
        if failed := super().fail(reason, **fields):
            conclude(self.job.experiment_id)
        return failed

    def _observe(self, snapshot: Snapshot) -> None:
        self.stop_if_superseded()
        self.snapshots.append(snapshot)

    def _store(self, outcome: Outcome) -> None:
        model, detail = storage.stored_model(self.job, outcome), storage.detail(self.job, outcome)
        with all_or_nothing():
            if model:
                model.save()
            self.finish(done=1.0, figures=outcome.figures, rule_base=model)
            detail.save(force_insert=True)
