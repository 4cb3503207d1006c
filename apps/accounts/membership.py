"""Joining the team, getting back in, and leaving."""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.sessions.models import Session
from django.db.models.signals import post_save, pre_save
from django.dispatch import receiver
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from apps.accounts.models import Invitation


def invitation_path(**fields: Any) -> str:
    return reverse("accounts:join", args=[Invitation.issue(**fields)])


def admin_invitation_path() -> str:
    """A link that creates an admin, in place of any earlier one from the command line."""
    Invitation.objects.filter(inviter=None).delete()
    return invitation_path(note="An admin", is_staff=True)


def reset_path(person: User) -> str:
    who = urlsafe_base64_encode(str(person.pk).encode())
    return reverse("accounts:reset", args=[who, default_token_generator.make_token(person)])


@receiver(pre_save, sender=User)
def keep_two_roles(instance: User, **_: Any) -> None:
    """Staff change anything, which in Django's admin takes a superuser."""
    instance.is_superuser = instance.is_staff


@receiver(post_save, sender=User)
def end_access(instance: User, **_: Any) -> None:
    """Django only ignores an inactive member's sessions; they would work again on reactivation."""
    if instance.is_active:
        return
    instance.api_tokens.all().delete()
    instance.invitations.all().delete()
    for session in Session.objects.iterator():
        if session.get_decoded().get(SESSION_KEY) == str(instance.pk):
            session.delete()
