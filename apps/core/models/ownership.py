"""Work that has an owner, and the links that share it."""

import secrets
from typing import Any

from django.contrib.auth.models import User
from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

SHARE_PREFIX = "/shared/"


def new_token() -> str:
    return secrets.token_urlsafe(24)


class ShareLink(models.Model):
    """Lets anybody who holds it read one experiment or rule base."""

    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = models.PositiveBigIntegerField(db_index=True)
    target = GenericForeignKey()
    creator = models.ForeignKey(User, models.SET_NULL, null=True, related_name="share_links")
    created = models.DateTimeField(default=timezone.now, editable=False)
    expires = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return f"Link to {self.target}"

    def get_absolute_url(self) -> str:
        return f"{SHARE_PREFIX}{self.token}/"

    @staticmethod
    def unexpired() -> Q:
        return Q(expires=None) | Q(expires__gt=timezone.now())

    def may_change(self, user: User) -> bool:
        return user.pk == self.creator_id or bool(self.target and self.target.may_change(user))

    def opens(self, thing: object) -> bool:
        return bool(self.target and self.target.shares(thing))


class Owned(models.Model):
    """Work that every member sees, and that its owner and staff may change."""

    owner = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created = models.DateTimeField(default=timezone.now, editable=False, db_index=True)
    archived = models.BooleanField(default=False)
    share_links = GenericRelation(ShareLink)

    # What the share dialog says a link will show. A model without it cannot be shared.
    shared_contents = ""

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    def may_change(self, user: User) -> bool:
        return user.is_staff or user.pk == self.owner_id

    def shares(self, thing: object) -> bool:
        """Whether a link to this object opens `thing`."""
        return thing == self

    def exposed_rows(self) -> str:
        """A sentence on the single rows of data that a link would reveal, if any are known."""
        return ""

    def has_unsaved_edits(self, user: User) -> bool:
        return False

    def belongings(self) -> list[QuerySet]:
        """What is deleted with this object, beyond what foreign keys cascade to."""
        return []

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        for rows in self.belongings():
            rows.only("pk").delete()
        return super().delete(*args, **kwargs)
