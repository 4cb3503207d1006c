"""Rule bases as the database keeps them."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, Self

from django.db import models
from django.urls import reverse

from apps.accounts.models import Owned
from apps.datasets.models import DatasetVersion
from fuzzyweb.engine import RuleBase

NAME_LENGTH = 200

# Keyed by the text itself, so an entry is never stale.
parse = lru_cache(maxsize=32)(RuleBase.from_json)


class StoredModel(Owned):
    """Its rules never change: an edit makes a new one, with this one as its parent."""

    name = models.CharField(max_length=NAME_LENGTH)
    method = models.CharField(max_length=50, blank=True)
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
    estimate = models.JSONField(default=dict, blank=True)  # metric, mean, spread, folds, validation
    parent = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="versions"
    )
    changes = models.JSONField(default=list, blank=True)  # from the parent, as sentences
    document = models.TextField()

    shared_contents = (
        "the rules, the names of the columns, their categories, ranges and histograms, and scores"
    )

    class Meta:
        verbose_name = "rule base"
        indexes = [
            # Holds all that the list searches, so that no search reads the documents.
            models.Index(
                fields=["is_fold", "archived", "created", "owner", "task", "method", "name"],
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

    @cached_property
    def rule_base(self) -> RuleBase:
        return parse(self.document)

    def shared_through(self) -> Iterable[models.Model]:
        run = getattr(self, "run", None)
        return run.shared_through() if run else []
