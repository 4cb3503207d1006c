"""Rule bases as the database keeps them."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property
from typing import Any, Protocol, Self, cast

from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.core.disk import all_or_nothing
from apps.core.models import Blob, FileJob, Job, JobQuerySet, Owned
from apps.datasets.models import DatasetVersion
from apps.rulebases.caches import parse
from apps.rulebases.privacy import describe_exposed_rows
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.evaluation.experiments.defining import usual_metric
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.methods.refit.learner import require_refittable
from fuzzyweb.engine.metrics import METRICS, Metric, metric_for
from fuzzyweb.engine.model.checking.results import CheckResult
from fuzzyweb.engine.tables.table import Task

NAME_LENGTH = 200
VERDICTS = {"holds": "Holds", "doubtful": "In doubt", "fails": "Fails", "unknown": "Unclear"}
MOST_ANCESTORS = 50
SEARCHED = ("name", "method")
BY_HAND = "by-hand"  # in place of a method, for a model that a person started from nothing


class Origin(models.TextChoices):
    """How a model came to be."""

    LEARNED = "learned"  # by a run
    KEPT = "kept"  # from a run, at another size
    UPLOADED = "uploaded"
    STARTED = "started"  # with no rules
    ATTACHED = "attached"  # to a dataset
    EDITED = "edited"
    REFITTED = "refitted"


class LearningRun(Protocol):
    """All that this app may ask of the run that learned a model, which is in an app above it."""

    @property
    def experiment(self) -> Owned: ...

    def out_of_fold(self) -> Predictions | None: ...

    def models_of_other_folds(self) -> models.QuerySet["StoredModel"]: ...

    def directions(self, positive_class: str | None) -> dict[str, int]: ...


class StoredModel(Owned):
    """Its rules never change: an edit makes a new one, with this one as its parent."""

    name = models.CharField(max_length=NAME_LENGTH)
    origin = models.CharField(max_length=8, choices=Origin, default=Origin.UPLOADED)
    method = models.CharField(max_length=50, blank=True)  # A version keeps its parent's.
    task = models.CharField(max_length=20)
    n_rules = models.PositiveIntegerField("rules")
    dataset = models.ForeignKey(
        DatasetVersion, models.SET_NULL, null=True, blank=True, related_name="rule_bases"
    )
    test_file = models.ForeignKey(
        DatasetVersion, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    validation = models.JSONField(default=dict, blank=True)  # a `Validation`, and `left_out`
    fold = models.PositiveIntegerField(null=True, blank=True)  # None if it learned from all rows
    is_fold = models.BooleanField(default=False)
    estimate = models.JSONField(default=dict, blank=True)  # its experiment's test score
    parent = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="versions"
    )
    changes = models.JSONField(default=list, blank=True)  # from the parent, as sentences
    notes = models.JSONField(default=list, blank=True)  # of its fit or its import, as sentences
    document = models.TextField()
    # Its `out_of_fold` predictions, where no run has them.
    held_out = models.ForeignKey(Blob, models.DO_NOTHING, null=True, blank=True, related_name="+")

    shared_contents = "its rules, scores, histograms and checks"

    class Meta:
        verbose_name = "rule base"
        indexes = [
            # Holds all that the list searches, so that no search reads the documents.
            models.Index(
                fields=["is_fold", "created", "archived", "owner", "task", "method", "name"],
                name="rule_base_list",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("rulebases:detail", args=[self.pk])

    @classmethod
    def of(cls, rule_base: RuleBase, **fields: Any) -> Self:
        """An unsaved instance."""
        fields["name"] = fields.get("name", rule_base.target)[:NAME_LENGTH]
        return cls(
            document=rule_base.to_json(),
            task=rule_base.task,
            n_rules=len(rule_base.rules),
            **fields,
        )

    @classmethod
    def listed(cls, folds: bool, task: str | None, method: str) -> models.QuerySet[Self]:
        chosen = {name: value for name, value in (("task", task), ("method", method)) if value}
        # As a list, since SQLite uses no index for a bare boolean column.
        return cls.objects.filter(is_fold__in=[folds], **chosen).defer("document", "changes")

    @classmethod
    def lock(cls, pk: int) -> None:
        """Keep other work on this model waiting until the transaction ends."""
        list(cls.objects.select_for_update().filter(pk=pk).values_list("pk"))

    @cached_property
    def rule_base(self) -> RuleBase:
        return parse(self.document)

    @property
    def metric(self) -> Metric:
        """The score to show: that of its experiment, or else the one that suits its dataset."""
        name = self.estimate.get("metric")
        if not name and self.dataset:
            name = usual_metric([self.dataset.outline]).name
        return metric_for(cast(Task, self.task), name)

    @property
    def expected_score(self) -> list[str]:
        """The mean of `estimate` and any spread, as its experiment writes them."""
        return self.metric.rounded(self.estimate["mean"], self.estimate.get("spread"))

    @property
    def guessing_score(self) -> str:
        """What ignoring the inputs scored in its experiment, if that is known."""
        guess = self.estimate.get("guess")
        return "" if guess is None else self.metric.format(guess)

    @property
    def has_learned(self) -> bool:
        """Whether its dataset's rows are training rows, which it has seen before."""
        return self.method not in ("", BY_HAND)

    @property
    def newer_dataset(self) -> DatasetVersion | None:
        """The current version of its dataset, if that is not its own."""
        current = self.dataset.dataset.current if self.dataset else None
        return None if current == self.dataset else current

    @property
    def unread_columns(self) -> list[str]:
        """Those that its experiment left out, or kept for splitting the rows."""
        named = self.validation.get("group"), self.validation.get("time")
        inputs = {each.name for each in self.rule_base.inputs}  # A year is both.
        splitting = [name for name in named if name and name not in inputs]
        return [*self.validation.get("left_out", ()), *splitting]

    @property
    def rows_name(self) -> str:
        return "training rows" if self.has_learned else "rows of its dataset"

    @property
    def learning_run(self) -> LearningRun | None:
        """A version has none of its own: ask its `root`."""
        try:
            return self.run
        except ObjectDoesNotExist:
            return None

    def out_of_fold(self) -> Predictions | None:
        """Answers and chances for rows that its method did not learn from, with their truths.

        An edited version has none, since they are of the rules before the edit: ask its `parent`.
        """
        if self.held_out_id:
            return Predictions.from_bytes(Blob.read(self.held_out_id))
        return self.learning_run.out_of_fold() if self.learning_run else None

    @property
    def has_folds(self) -> bool:
        """Whether `out_of_fold` may have anything to give."""
        return bool(self.held_out_id or self.learning_run)

    def lineage(self) -> Iterator["StoredModel"]:
        """Itself, its parent, and so on back to the model that was not made by editing."""
        stored = self
        for _ in range(MOST_ANCESTORS):
            yield stored
            if not stored.parent_id:
                return
            stored = StoredModel.objects.defer("document").get(pk=stored.parent_id)

    @property
    def root(self) -> "StoredModel":
        """The oldest of its lineage."""
        return list(self.lineage())[-1]

    def take_estimate(self, model: RuleBase) -> None:
        """Show the score that `model` expects, if that comes from held-out rows."""
        if model.reference and (expected := model.reference.expected) and expected.is_held_out:
            self.estimate = {
                "metric": expected.metric_name,
                "mean": expected.score,
                "spread": expected.spread,
                "validation": expected.source,
            }

    def save_with(self, held_out: Predictions | None) -> None:
        """Save it with the `out_of_fold` predictions that no run keeps for it."""
        with all_or_nothing():
            self.held_out = Blob.store(held_out.to_bytes()) if held_out else None
            self.save()

    def refit_obstacle(self, model: RuleBase) -> str | None:
        """Why `model`, which is its own or an edit of it, cannot be refitted, if it cannot."""
        try:
            require_refittable(model)
        except InputError as error:
            return str(error)
        if not self.dataset_id:
            return "A refit needs rows, and this model has no dataset here."
        return None

    def has_unsaved_edits(self, user: User) -> bool:
        return self.edits.filter(author=user).exists()

    def exposed_rows(self) -> str:
        if not self.dataset:
            return ""
        return describe_exposed_rows(self.rule_base, self.name, self.dataset)


class Edit(models.Model):
    """A member's model after one more unsaved change. The newest is what their pages show."""

    original = models.ForeignKey(StoredModel, models.CASCADE, related_name="edits")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    document = models.TextField()

    class Meta:
        verbose_name = "unsaved edit"

    def __str__(self) -> str:
        return f"Unsaved edit of {self.original}"


class FileForModelQuerySet(JobQuerySet):
    def fail(self, reason: str, **fields: Any) -> int:
        """Neither the file nor half a result is kept."""
        return super().fail(reason, file=None, **self.no_progress(), **fields)


class FileForModel(FileJob):
    """An uploaded table that a model is applied to. The file is kept only until that is done."""

    model = models.ForeignKey(StoredModel, models.CASCADE)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    filename = models.CharField(max_length=255)
    file = models.ForeignKey(Blob, models.DO_NOTHING, null=True, related_name="+")
    options = models.JSONField(default=dict)  # the keyword arguments with which it is read
    n_rows = models.PositiveIntegerField(default=0)

    objects = FileForModelQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.filename


class Batch(FileForModel):
    """A file that gets a model's predictions added."""

    kept_for = timedelta(days=7)
    progress_fields = ("n_done", "n_uncovered", "result")

    result = models.ForeignKey(Blob, models.DO_NOTHING, null=True, related_name="+")
    n_done = models.PositiveIntegerField(default=0)
    n_uncovered = models.PositiveIntegerField(default=0)
    notes = models.JSONField(default=list)  # what was skipped or assumed

    class Meta:
        default_related_name = "batches"
        verbose_name = "file of predictions"
        verbose_name_plural = "files of predictions"


class Check(FileForModel):
    """A model compared with new rows."""

    date = models.DateField(default=timezone.localdate)  # of the data
    document = models.TextField(blank=True)  # the engine's `CheckResult`
    # Copied from it, for the list and the charts.
    verdict = models.CharField(max_length=8, blank=True, choices=VERDICTS)
    metric = models.CharField(max_length=20, blank=True)
    score = models.FloatField(null=True)
    largest_psi = models.FloatField(null=True)

    class Meta:
        default_related_name = "checks"
        ordering = ["-date", "-pk"]  # the newest data first

    def get_absolute_url(self) -> str:
        return f"{reverse('rulebases:check', args=[self.model_id])}?check={self.pk}"

    @cached_property
    def result(self) -> CheckResult | None:
        return CheckResult.model_validate_json(self.document) if self.document else None

    @property
    def score_text(self) -> str:
        return "–" if self.score is None else METRICS[self.metric].format(self.score)

    def may_change(self, user: User) -> bool:
        return self.model.may_change(user) or user.pk == self.owner_id


class Refit(Job):
    """A model's unlocked parts, learned from its dataset. What it finds is a new version."""

    progress_fields = ("done", "trace")

    model = models.ForeignKey(StoredModel, models.CASCADE, related_name="refits")
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    settings = models.JSONField()  # the engine's `RefitSettings`
    done = models.FloatField(default=0)
    trace = models.JSONField(default=list)
    notes = models.JSONField(default=list)  # on rows and inputs that were left out
    has_changed = models.BooleanField(default=False)
    version = models.OneToOneField(StoredModel, models.SET_NULL, null=True, related_name="refit")
    start_score = models.FloatField(null=True)  # of `model` on the folds that test the version

    def __str__(self) -> str:
        return f"Refit of {self.model}"

    def get_absolute_url(self) -> str:
        return reverse("rulebases:refit", args=[self.pk])

    def may_change(self, user: User) -> bool:
        return user.is_staff or user.pk == self.owner_id

    @property
    def start_score_text(self) -> str:
        return "–" if self.start_score is None else self.model.metric.format(self.start_score)

    @property
    def is_worse(self) -> bool:
        """Whether the folds give the version a worse score than the model that it started from."""
        if not (self.version and self.version.estimate and self.start_score is not None):
            return False
        return self.model.metric.sign * (self.version.estimate["mean"] - self.start_score) < 0
