"""What goes with an object when it is deleted, counted without loading any of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.contrib.auth.models import User
from django.db.models import CASCADE, PROTECT, RESTRICT, SET_NULL, Model, Q, QuerySet

from apps.core.models import Owned
from apps.core.relations import incoming_relations

NAMED = 10

OnDelete = Callable[..., None] | None


@dataclass
class ObjectCount:
    """Objects of one kind, with the first few by name."""

    count: int
    noun: str
    examples: list[Model]


@dataclass
class Consequences:
    deleted: list[ObjectCount]
    obstacles: list[ObjectCount]  # What depends on the object, and is not this member's to delete.
    bereft: list[ObjectCount]  # Work of another kind that stays, but loses its rows.


def consequences(thing: Owned, user: User) -> Consequences:
    itself = type(thing)._base_manager.filter(pk=thing.pk)
    belongings = thing.belongings()
    reached: list[tuple[QuerySet, OnDelete]] = [(rows, CASCADE) for rows in belongings]
    for rows in (itself, *belongings):
        reached += _dependants(rows, {rows.model})
    deleted = _by_model([rows for rows, on_delete in reached if on_delete is CASCADE])

    def staying(*kinds: OnDelete) -> list[QuerySet]:
        found = (rows for rows, on_delete in reached if on_delete in kinds)
        return [rows.exclude(pk__in=deleted.get(rows.model, rows.none())) for rows in found]

    obstacles = staying(PROTECT, RESTRICT)
    bereft = [
        rows
        for rows in staying(SET_NULL)
        if issubclass(rows.model, Owned) and rows.model not in (type(thing), *deleted)
    ]
    if not user.is_staff:
        owned = [rows for model, rows in deleted.items() if issubclass(model, Owned)]
        obstacles += [rows.exclude(owner=user) for rows in owned]
    # A row that only ties the thing to another goes by the thing's name, and is no news.
    others = {
        model: rows
        for model, rows in deleted.items()
        if model is type(thing) or model._meta.verbose_name != thing._meta.verbose_name
    }
    return Consequences(_groups(others), _groups(_by_model(obstacles)), _groups(_by_model(bereft)))


def _dependants(rows: QuerySet, path: set[type[Model]]) -> Iterator[tuple[QuerySet, OnDelete]]:
    """The rows that point at these, each with what their deletion does to it."""
    for relation in incoming_relations(rows.model):
        model = relation.related_model
        pointing = model._base_manager.filter(**{f"{relation.field.name}__in": rows.values("pk")})
        if not model._meta.auto_created:
            yield pointing, relation.on_delete
            if relation.on_delete is CASCADE and model not in path:
                yield from _dependants(pointing, path | {model})


def _by_model(querysets: list[QuerySet]) -> dict[type[Model], QuerySet]:
    conditions: dict[type[Model], list[Q]] = {}
    for rows in querysets:
        conditions.setdefault(rows.model, []).append(Q(pk__in=rows.values("pk")))
    return {
        model: model._default_manager.filter(reduce(or_, any_of))
        for model, any_of in conditions.items()
    }


def _groups(querysets: dict[type[Model], QuerySet]) -> list[ObjectCount]:
    groups = []
    for model, rows in querysets.items():
        if count := rows.count():
            noun = model._meta.verbose_name if count == 1 else model._meta.verbose_name_plural
            examples = list(rows[:NAMED]) if hasattr(model, "get_absolute_url") else []
            groups.append(ObjectCount(count, str(noun), examples))
    return groups
