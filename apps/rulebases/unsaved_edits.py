"""One member's edits of a stored model, which all their tabs share until they are saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from apps.rulebases.analysis.reference import with_reference
from apps.rulebases.caches import digest, parse, remembered
from apps.rulebases.models import Edit, Origin, StoredModel
from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.differences import costs_of, differences


@contextmanager
def one_edit_at_a_time(pk: int) -> Iterator[None]:
    """Two requests that both built on the same edit would lose one of their changes."""
    with transaction.atomic():
        StoredModel.lock(pk)
        yield


def version_of(
    parent: StoredModel, model: RuleBase, name: str, owner: User | None, origin: Origin
) -> StoredModel:
    """An unsaved child of `parent` that holds `model`."""
    inherited = "method", "dataset", "test_file", "validation", "fold", "notes"
    model = with_reference(parent, model)
    version = StoredModel.of(
        model,
        name=name,
        owner=owner,
        origin=origin,
        parent=parent,
        changes=differences(parent.rule_base, model),
        **{field: getattr(parent, field) for field in inherited},
    )
    if parent.fold is None and not parent.test_file_id:  # Else its page has its test score.
        version.take_estimate(model)
    if version.estimate and version.estimate.items() <= parent.estimate.items():
        version.estimate = parent.estimate  # with the score of guessing
    return version


def _is_same(first: RuleBase, second: RuleBase) -> bool:
    has_same_numbers = first.record.named_answers == second.record.named_answers
    return first == second and has_same_numbers and costs_of(first) == costs_of(second)


@dataclass
class UnsavedEdits:
    """It is false while there are none. It stands for the moment at which it was first read."""

    stored: StoredModel
    author: User | None  # None for a viewer who may not edit, and so has none

    def __bool__(self) -> bool:
        return self._newest is not None

    @property
    def _all(self) -> QuerySet[Edit]:
        return Edit.objects.filter(original=self.stored, author=self.author or 0)

    @cached_property
    def _newest(self) -> Edit | None:
        return self._all.order_by("-pk").first()

    @property
    def revision(self) -> str:
        """What a page sends back, to show which edits it knew of."""
        return str(self._newest.pk) if self._newest else ""

    @property
    def document(self) -> str:
        return self._newest.document if self._newest else self.stored.document

    @cached_property
    def model(self) -> RuleBase:
        return parse(self.document)

    @cached_property
    def changes(self) -> list[str]:
        return remembered(
            ("changes", digest(self.stored.document), digest(self.document)),
            lambda: differences(self.stored.rule_base, self.model),
            lambda lines: sum(100 + 2 * len(line) for line in lines),
        )

    def add(self, edited: RuleBase) -> None:
        """Once all edits are taken back by hand, none is left, and the interval returns."""
        if _is_same(edited, self.stored.rule_base):
            self.discard()
        elif self.author and not _is_same(edited, self.model):
            edit = self.stored.edits.create(author=self.author, document=edited.to_json())
            parse(edit.document, edited)

    def undo(self) -> None:
        if self._newest:
            self._newest.delete()

    def discard(self) -> None:
        self._all.delete()

    @transaction.atomic
    def save_version(self, model: RuleBase, name: str) -> StoredModel:
        """Store `model`, which includes these edits, as a child of the stored one."""
        version = version_of(self.stored, model, name, self.author, Origin.EDITED)
        version.save()
        if self._newest:
            self._all.filter(pk__lte=self._newest.pk).delete()
        return version

    @property
    def newest_version(self) -> StoredModel:
        """The last that the author saved, or else the stored model itself."""
        return self.stored.versions.filter(owner=self.author).last() or self.stored
