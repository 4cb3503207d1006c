"""A refit as a background job: fit, cross-validate where that is honest, and store a version."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User

from apps.core.disk import all_or_nothing
from apps.core.jobs.attempt import Attempt, reconnecting
from apps.rulebases.analysis.rows import source_of, split
from apps.rulebases.limits import require_within_limits
from apps.rulebases.models import Origin, Refit, StoredModel
from apps.rulebases.remembering import start_of
from apps.rulebases.unsaved_edits import version_of
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.evaluation.experiments.contenders import Contender, Start
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset
from fuzzyweb.engine.evaluation.experiments.defining import define
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.evaluation.experiments.traces import thinned
from fuzzyweb.engine.evaluation.statistics.cross_validation import CrossValidation
from fuzzyweb.engine.fitting import learn
from fuzzyweb.engine.methods.method import Snapshot
from fuzzyweb.engine.methods.refit.learner import REFIT, refit_of
from fuzzyweb.engine.methods.refit.settings import Locks, RefitSettings
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.folds import Folds

SEED = 1


def submit(stored: StoredModel, owner: User, values: Mapping[str, Any]) -> Refit:
    """Locks that are not given are the model's own. A second click gets the refit under way."""
    model = stored.rule_base
    if reason := stored.refit_obstacle(model):
        raise InputError(reason)
    settings = refit_of(model).configure(None, **values)
    Locks.of(model, settings)
    asked = settings.model_dump(mode="json")
    with all_or_nothing():
        StoredModel.lock(stored.pk)
        for job in stored.refits.active().filter(owner=owner):
            if job.settings == asked:
                return job
        job = stored.refits.create(owner=owner, settings=asked)
    RefitAttempt.start(job)
    return job


class RefitAttempt(Attempt[Refit]):
    model = Refit

    def __init__(self, job: Refit) -> None:
        super().__init__(job)
        self.snapshots: list[Snapshot] = []  # of the fit on all rows
        self.n_folds = 0
        self.folds_done = 0.0  # as a share of them all

    def work(self) -> None:
        stored, start, table = reconnecting(self._load)
        [contender] = Contender.grid(REFIT, self.job.settings, Start.of(stored.name, start))
        is_new = not (stored.has_learned or start.has_learned_from(table))
        if folds := _folds(stored, contender) if is_new else None:
            table = folds.table
            self.n_folds = folds.validation.per_repeat
        settings = RefitSettings(**self.job.settings)
        result = learn(table, refit_of(start), settings, SEED, self._observe_fit)
        fields: dict[str, Any] = {"notes": list(result.fit_notes)}
        if (model := result.rule_base) == start:
            self.finish(**fields)
            return
        require_within_limits(model)
        held_out = None
        if folds:
            tested = CrossValidation.of_fits(folds, contender, SEED, self._observe_folds)
            model = tested.validated(model, stored.metric)
            held_out = tested.pooled(model)
            before = CrossValidation.of_models(folds, [start] * self.n_folds).score(stored.metric)
            fields["start_score"] = before.mean if before else None
        reconnecting(lambda: self._store(model, held_out, fields))

    def progress(self) -> dict[str, Any]:
        snapshots = self.snapshots[:]
        fits_done = (snapshots[-1].done if snapshots else 0) + self.n_folds * self.folds_done
        return {"done": fits_done / (1 + self.n_folds), "trace": thinned(snapshots)}

    def _load(self) -> tuple[StoredModel, RuleBase, Table]:
        """The rows that the model learned from, without the columns that it was not to read."""
        stored = self.job.model
        if not (source := source_of(stored)):
            raise InputError("The model’s dataset has been deleted.")
        table = split(source)["training"].table()
        table = table.without([name for name in stored.unread_columns if name in table])
        table = replace(table, positive=stored.rule_base.positive_class)
        return stored, start_of(stored), table

    def _observe_fit(self, snapshot: Snapshot) -> None:
        self.stop_if_superseded()
        self.snapshots.append(snapshot)

    def _observe_folds(self, snapshot: Snapshot) -> None:
        self.stop_if_superseded()
        self.folds_done = snapshot.done

    def _store(self, model: RuleBase, held_out: Predictions | None, fields: dict[str, Any]) -> None:
        stored = self.job.model
        name = f"{stored.name.removesuffix(', refitted')[:190]}, refitted"
        version = version_of(stored, model, name, self.job.owner, Origin.REFITTED)
        version.notes = fields["notes"]
        version.method = stored.method if stored.has_learned else REFIT
        with all_or_nothing():
            StoredModel.lock(stored.pk)
            stored.refresh_from_db(fields=["dataset", "test_file"])  # Either may be gone by now.
            version.dataset = stored.dataset
            version.test_file = stored.test_file
            version.save_with(held_out)
            self.finish(version=version, has_changed=True, **fields)


def _folds(stored: StoredModel, contender: Contender) -> Folds | None:
    """The folds that an experiment would choose."""
    if version := stored.dataset:
        with suppress(InputError):  # as for too few rows, or other classes than the model's
            dataset = Dataset(str(version), version.filename, version.outline)
            positive, left_out = stored.rule_base.positive_class, stored.unread_columns
            plan = define([dataset], [contender], positive=positive, left_out=left_out)
            folds = plan.folds(0, version.table())
            folds.check()
            return folds
    return None
