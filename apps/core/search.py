"""Find owned work by words, in the lists, the API and the admin alike."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from django.db.models import Model, Q, QuerySet

MOST_WORDS = 10
OWNER_FIELDS = ("owner__username", "owner__first_name", "owner__last_name")


def search(rows: QuerySet, query: str, fields: Sequence[str]) -> QuerySet:
    """The rows that have every word, in any letter case, in these fields or their owner's name."""
    for word in normalize("NFC", query).replace("\0", " ").split()[:MOST_WORDS]:
        anywhere = Q()
        for field in dict.fromkeys([*fields, *OWNER_FIELDS]):
            anywhere |= _contains(rows.model, field, word)
        rows = rows.filter(anywhere)
    return rows


def _contains(model: type[Model], field: str, word: str) -> Q:
    if word.isascii():
        condition = Q((f"{field}__icontains", word))
    else:  # SQLite, and PostgreSQL in some locales, know the letter cases of ASCII only.
        condition = Q((f"{field}__iregex", "".join(map(_any_spelling, word))))
    if model._meta.get_field(field.partition("__")[0]).one_to_many:
        return Q(pk__in=model._base_manager.filter(condition).values("pk"))  # so as to count once
    return condition


def _any_spelling(letter: str) -> str:
    """In either case, and with its accent as part of it or as a character of its own."""
    cases = {letter, letter.lower(), letter.upper()}
    spellings = sorted(cases | {normalize("NFD", each) for each in cases})
    return f"(?:{'|'.join(map(re.escape, spellings))})"
