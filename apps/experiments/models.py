"""Experiments and their runs."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
from django.db import models, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Cast
from django.urls import reverse

from apps.core.models import Job, Owned, State
from apps.datasets.models import DatasetVersion
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.defining import has_exposure
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.metrics import Metric, metric_for, metrics_for
from fuzzyweb.engine.tables.table import Table, Task
from fuzzyweb.engine.tables.validation.folds import Folds, Validation

SEARCHED = ("name", "notes", "entries__version__dataset__name")


@lru_cache(maxsize=2)
def _folds(
    table: Table,
    test: Table | None,
    validation: Validation,
    left_out: tuple[str, ...],
    positive: str | None,
) -> Folds:
    """Kept for the next run, since a large table is slow to split."""
    plan = Definition.model_construct(validation=validation, left_out=left_out, positive=positive)
    return plan.folds(0, table, test)


class Experiment(Owned):
    """Datasets x configured methods x folds x seeds. Its state derives from its runs."""

    name = models.CharField(max_length=200)
    notes = models.TextField(blank=True, max_length=10_000)
    definition = models.JSONField(editable=False)
    test_version = models.ForeignKey(
        DatasetVersion, models.PROTECT, null=True, editable=False, related_name="tested_by"
    )
    # One for each showing of the launch form, so that a second click finds the first's experiment.
    launch_key = models.UUIDField(null=True, unique=True, editable=False)
    # Set once no run is active: the position of the contender whose model is the one to use.
    offered = models.PositiveSmallIntegerField(null=True, editable=False)
    is_concluded = models.BooleanField(default=False, editable=False)

    shared_contents = "its name, notes, scores, charts, runs, rule bases and their checks"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiments:detail", args=[self.pk])

    @cached_property
    def plan(self) -> Definition:
        return Definition.model_validate(self.definition)

    @cached_property
    def versions(self) -> list[DatasetVersion]:
        """The datasets, at the positions by which runs name them."""
        return [entry.version for entry in self.entries.all()]

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(each.method for each in self.plan.contenders))

    @property
    def task(self) -> Task:
        return cast(Task, self.versions[0].task)

    @property
    def metric(self) -> Metric:
        return metric_for(self.task, self.plan.metric)

    @property
    def metrics(self) -> list[Metric]:
        """Those that its runs are scored by."""
        is_rate = self.task == "regression" and has_exposure([v.outline for v in self.versions])
        return metrics_for(self.task, has_exposure=is_rate)

    @cached_property
    def obstacles(self) -> dict[int, str]:
        """For each contender whose method has changed or gone since the launch, what happened."""
        found = ((position, each.obstacle) for position, each in enumerate(self.plan.contenders))
        return {position: obstacle for position, obstacle in found if obstacle}

    def folds(self, dataset: int) -> Folds:
        test = self.test_version.table() if self.test_version else None
        plan, table = self.plan, self.versions[dataset].table()
        positive = self.positive_class(dataset)
        return _folds(table, test, plan.validation_of(dataset), plan.left_out, positive)

    def positive_class(self, dataset: int) -> str | None:
        return self.versions[dataset].outline.positive(self.plan.positive, self.plan.prefers_yes)

    def shares(self, thing: object) -> bool:
        if isinstance(thing, Run):
            return thing.experiment_id == self.pk
        if isinstance(thing, StoredModel):
            return self.runs.filter(rule_base=thing).exists()
        return super().shares(thing)

    def exposed_rows(self) -> str:
        """Asks the few models that have the most rules for their rows."""
        rules_a_row = Cast("n_rules", models.FloatField()) / F("dataset__n_rows")
        stored = StoredModel.objects.filter(run__experiment=self).defer("document")
        likeliest = stored.order_by("is_fold", rules_a_row.desc())[:3]
        return next(filter(None, (model.exposed_rows() for model in likeliest)), "")

    def belongings(self) -> list[QuerySet]:
        return [StoredModel.objects.filter(run__experiment=self)]

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self.runs.stop()  # Or a run could finish, and add its model, halfway through.
        return super().delete(*args, **kwargs)


class Entries(models.Manager["Entry"]):
    def get_queryset(self) -> QuerySet["Entry"]:
        bulky = (f"version__{name}" for name in DatasetVersion.BULKY)
        return super().get_queryset().select_related("version__dataset").defer(*bulky)


class Entry(models.Model):
    """One of an experiment's datasets."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="entries")
    version = models.ForeignKey(DatasetVersion, models.PROTECT, related_name="entries")
    position = models.PositiveSmallIntegerField()

    objects = Entries()

    class Meta:
        ordering = ["position"]
        verbose_name = "experiment"  # as the page that deletes a dataset counts them

    def __str__(self) -> str:
        return str(self.experiment)

    def get_absolute_url(self) -> str:
        return self.experiment.get_absolute_url()


class Run(Job):
    """One cell of an experiment. The dataset and the contender are positions in their lists."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="runs", db_index=False)
    dataset = models.PositiveSmallIntegerField()
    contender = models.PositiveSmallIntegerField()
    fold = models.PositiveSmallIntegerField(null=True)  # None for the fit on all rows
    seed = models.PositiveBigIntegerField()

    # Runs start in this order. Each experiment counts on from the head of the queue, so that
    # experiments take turns.
    turn = models.BigIntegerField()
    done = models.FloatField(default=0)
    seconds = models.FloatField(default=0)  # of the latest attempt, with loading and scoring

    rule_base = models.OneToOneField(StoredModel, models.SET_NULL, null=True, related_name="run")
    figures = models.JSONField(null=True)  # the engine's `Figures`
    trace = models.JSONField(default=list)  # thinned: [evaluations, seconds, objective, stage]

    progress_fields = ("done", "seconds", "trace")

    class Meta:
        indexes = [
            models.Index(fields=["experiment", "state"], name="runs_of_experiment"),
            models.Index(fields=["state", "turn"], name="runs_in_turn"),
            models.Index(fields=["experiment"], condition=Q(fold=None), name="fits_on_all_rows"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=~Q(state="finished") | Q(figures__isnull=False),
                name="finished_run_has_figures",
            )
        ]

    def __str__(self) -> str:
        return f"{self.entrant.label}, {self.part}"

    def get_absolute_url(self) -> str:
        return reverse("experiments:run", args=[self.pk])

    @classmethod
    def next_to_send(cls) -> QuerySet:
        return super().next_to_send().order_by("turn")

    @property
    def entrant(self) -> Contender:
        return self.experiment.plan.contenders[self.contender]

    @property
    def version(self) -> DatasetVersion:
        return self.experiment.versions[self.dataset]

    @property
    def part(self) -> str:
        """Which rows it learns from, in words: "fold 2, seed 3"."""
        if self.fold is None:
            return "all rows"
        plan = self.experiment.plan
        name = plan.validation_of(self.dataset).fold_name(self.fold)
        return f"{name}, seed {self.seed}" if plan.seeds > 1 else name

    def score(self, rows: str, metric: Metric) -> str:
        """Its score on the "train" or "test" rows as text, or a dash if it has none."""
        scores = self.figures[rows] if self.figures else {}
        return metric.format(scores.get(metric.name, np.nan))

    def directions(self, positive_class: str | None) -> dict[str, int]:
        """Those that it was given, by input, as they read with this positive class."""
        if not self.entrant.follows_directions:
            return {}
        plan = self.experiment.plan
        up = 1 if positive_class == self.experiment.positive_class(self.dataset) else -1
        return dict.fromkeys(plan.increasing, up) | dict.fromkeys(plan.decreasing, -up)

    def models_of_other_folds(self) -> QuerySet[StoredModel]:
        """What its contender learned with the same seed in each other fold, in the folds' order."""
        alike = {"dataset": self.dataset, "contender": self.contender, "seed": self.seed}
        runs = self.experiment.runs.filter(fold__isnull=False, **alike).exclude(pk=self.pk)
        return StoredModel.objects.filter(run__in=runs).order_by("run__fold")

    def out_of_fold(self) -> Predictions | None:
        """Its contender's answers for rows that it did not learn from, with their truths.

        For a fold's run they are its own test rows. For the fit on all rows they are those of the
        first repeat and seed, so that no row counts twice. Classes are positions among those that
        the dataset's rows have, which are the classes of the fit on all rows.

        Returns:
            None unless all these runs have finished.
        """
        if not (run_ids := self.held_out_runs()):
            return None
        pooled = RunDetail.pooled_predictions(run_ids)
        counts = self.version.outline.class_counts
        return pooled.among(np.flatnonzero(counts), len(counts)) if counts else pooled

    def held_out_runs(self) -> list[int]:
        """The ids of the runs behind `out_of_fold`, or none unless all of them have answers."""
        per_repeat = self.experiment.plan.validation_of(self.dataset).per_repeat
        folds = range(per_repeat) if self.fold is None else [self.fold]
        alike = {"dataset": self.dataset, "contender": self.contender, "seed": self.seed}
        runs = self.experiment.runs.filter(state=State.FINISHED, fold__in=folds, **alike)
        runs = runs.filter(detail__predictions__isnull=False)
        run_ids = list(runs.order_by("fold").values_list("pk", flat=True))
        return run_ids if len(run_ids) == len(folds) else []


class RunDetail(models.Model):
    """The bulky part of a finished run, which lists and comparisons need not load."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="detail")
    notes = models.JSONField(default=list)
    facts = models.JSONField(default=list)  # [name, value, is a share], in the method's order
    charts = models.JSONField(default=list)  # the engine's `Chart`s, with lines as pairs
    untuned = models.TextField(blank=True)  # the rule base before its terms were tuned
    size_choices = models.JSONField(default=list)  # other numbers of rules that a user may keep
    size_conditions = models.JSONField(default=list)  # the conditions of each, if they are known
    sizes = models.BinaryField(default=b"")  # those rule bases, a line each, compressed
    size_scores = models.JSONField(default=list)  # the engine's `SizeScore` for each of them
    predictions = models.BinaryField(null=True)  # the engine's `Predictions`

    class Meta:
        verbose_name = "set of predictions"
        verbose_name_plural = "sets of predictions"

    def __str__(self) -> str:
        return f"Detail of {self.run}"

    @classmethod
    def pooled_predictions(cls, run_ids: Sequence[int], with_chances: bool = True) -> Predictions:
        stored = cls.objects.filter(run__in=run_ids).order_by("run")
        contents = stored.values_list("predictions", flat=True)
        folds = [Predictions.from_bytes(each, with_chances) for each in contents if each]
        return folds[0] if len(folds) == 1 else Predictions.pooled(folds)
