"""Datasets, their unchanging versions, and uploads that are still being checked."""

from datetime import timedelta
from functools import cached_property, lru_cache
from typing import Any

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from apps.core.models import Blob, FileJob, Owned
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners
from fuzzyweb.engine.tables.options import DATE_PARTS
from fuzzyweb.engine.tables.profiling.profile import describe_origin
from fuzzyweb.engine.tables.readers.compression import table_name
from fuzzyweb.engine.tables.serialization import unpack
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.typing.dates import part_name
from fuzzyweb.engine.tables.validation.outline import Outline

SMALL_CELLS = 1_000_000
NAME_LENGTH = 200


class Dataset(Owned):
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True, max_length=5000)
    # By column, the corners of each named term. An experiment keeps those of its launch.
    terms = models.JSONField("own terms", default=dict, editable=False)
    last_used = models.DateTimeField(null=True, editable=False)
    current = models.ForeignKey(
        "DatasetVersion", models.SET_NULL, null=True, editable=False, related_name="+"
    )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("datasets:detail", args=[self.pk])

    @classmethod
    def listed(cls) -> models.QuerySet["Dataset"]:
        """Each with its owner and the main figures of its current version."""
        bulky = (f"current__{name}" for name in Reading.BULKY)
        return cls.objects.select_related("current", "owner").defer(*bulky)

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        Draft.objects.filter(Q(dataset=self) | Q(version__dataset=self)).delete()
        deleted = super().delete(*args, **kwargs)
        Blob.unused().delete()
        return deleted


class Reading(models.Model):
    """A file, the corrections that it is read with, and what was found in it."""

    created = models.DateTimeField(default=timezone.now, editable=False)
    file = models.ForeignKey(Blob, models.DO_NOTHING, related_name="+")
    filename = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    checksum = models.CharField("SHA-256 of the file", max_length=64, db_index=True)
    packed = models.ForeignKey(Blob, models.DO_NOTHING, null=True, related_name="+")
    task = models.CharField(max_length=20, blank=True)
    n_rows = models.PositiveIntegerField("rows", default=0)
    n_columns = models.PositiveIntegerField("columns", default=0)
    n_inputs = models.PositiveIntegerField("inputs", default=0)
    target = models.TextField(blank=True)
    task_reason = models.TextField(blank=True)
    options = models.JSONField(default=dict)  # keyword arguments of `read_table`
    origin = models.JSONField(default=dict)
    cautions = models.JSONField(default=list)
    profile = models.JSONField(default=list)
    first_rows = models.JSONField(default=list)  # for members only
    stored_outline = models.JSONField(default=dict)  # the engine's `Outline`

    # For `defer` in lists: these grow with the number of columns.
    BULKY = ("options", "origin", "cautions", "profile", "first_rows", "stored_outline")

    class Meta:
        abstract = True

    @property
    def format_phrases(self) -> list[str]:
        return describe_origin(self.origin) if self.origin else []

    @property
    def own_names(self) -> list[str]:
        """The columns of the file itself, without the parts of its dates."""
        return [column["name"] for column in self.profile if not column.get("from_date")]

    def role(self, role: str) -> dict[str, Any] | None:
        """The column of the `profile` that is the target, the weight or the exposure."""
        return next((column for column in self.profile if column["role"] == role), None)

    def parts_of(self, column: dict[str, Any]) -> list[str]:
        """For a column of dates in the `profile`, the parts that have a column of their own."""
        derived = {each["name"] for each in self.profile if each.get("from_date")}
        return [part for part in DATE_PARTS if part_name(column["name"], part) in derived]

    def content(self) -> bytes:
        """The original file, byte for byte."""
        return Blob.read(self.file_id)


class DatasetVersion(Reading):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        verbose_name = "version"
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="version_once")]

    def __str__(self) -> str:
        return self.dataset.name + (f" (version {self.number})" if self.number > 1 else "")

    def get_absolute_url(self) -> str:
        return reverse("datasets:version", args=[self.dataset_id, self.number])

    def table(self) -> Table:
        """The typed table, which callers share and must not write to."""
        load = _small_table if self.n_rows * self.n_columns <= SMALL_CELLS else _large_table
        return load(self.packed_id, self.created)

    @cached_property
    def outline(self) -> Outline:
        """What defining an experiment needs. An earlier release's version gets it on first use."""
        if not self.stored_outline:
            self.stored_outline = Outline.of(self.table()).model_dump()
            DatasetVersion.objects.filter(pk=self.pk).update(stored_outline=self.stored_outline)
        return Outline.model_validate(self.stored_outline)

    @property
    def number_inputs(self) -> list[str]:
        return [column.name for column in self.outline.inputs if column.kind == "number"]

    @property
    def terms(self) -> dict[str, NamedCorners]:
        """The dataset's own terms, for those of their columns that this version can use."""
        own = self.dataset.terms
        return {name: own[name] for name in self.number_inputs if name in own} if own else {}

    def mark_used(self) -> None:
        Dataset.objects.filter(pk=self.dataset_id).update(last_used=timezone.now())


def _load(packed_id: int, created: object) -> Table:
    """`created` is part of the cache's key, since a restored database hands out ids again."""
    return unpack(Blob.read(packed_id))


_small_table, _large_table = lru_cache(16)(_load), lru_cache(1)(_load)


class Draft(Reading, FileJob):
    """An upload or a correction that its owner has not saved yet. Nobody else sees it.

    As a job, it has failed if the file cannot be saved as it is read now. Once it is saved, it has
    a `version`.
    """

    kept_for = timedelta(days=2)

    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")  # to add to
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True, max_length=5000)
    # All corrections, while `options` has those that the last reading had columns for.
    asked = models.JSONField(default=dict)
    asked_of = models.JSONField(default=list)  # the names of the columns that they were made among
    inherits = models.BooleanField(default=False)  # the dataset's corrections are yet to be added
    raw_preview = models.JSONField(default=dict)  # what `readers.preview` tells of the file
    skips_preview = models.BooleanField(default=False)  # saved as soon as it is read without error
    # For a test file: the keys of the "versions" that it must fit, and the inputs "left_out".
    to_test = models.JSONField(default=dict)
    version = models.ForeignKey(DatasetVersion, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("datasets:preview", args=[self.pk])

    @cached_property
    def tested_versions(self) -> list[DatasetVersion]:
        pks = self.to_test.get("versions", [])
        found = DatasetVersion.objects.in_bulk(pks)
        return [found[pk] for pk in pks if pk in found]

    @property
    def is_seen(self) -> bool:
        """Whether its reading is checked before it is saved, by its owner or against a dataset."""
        return not self.skips_preview or bool(self.to_test)

    @property
    def found_existing(self) -> bool:
        """Whether saving led to a version that was already there."""
        return bool(self.version and self.version.created < self.created)


def name_of(filename: str) -> str:
    return table_name(filename)[:NAME_LENGTH] or "Table"
