"""What all parts of a model have in common: they are validated when made, and never change."""

from dataclasses import field, fields
from typing import Any, TypeVar, dataclass_transform

from pydantic import ConfigDict
from pydantic.dataclasses import dataclass

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def part(cls: type[T]) -> type[T]:
    """Make a frozen dataclass that pydantic validates, in `dataclasses.replace` too.

    Where a part comes in several kinds, its field `kind` tells JSON which class it has.
    """
    config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    cls.__getstate__ = field_values  # type: ignore[method-assign]
    cls.__copy__ = _copy_with_caches  # type: ignore[attr-defined]
    return dataclass(cls, frozen=True, config=config)  # type: ignore[return-value]


def field_values(self: Any) -> dict[str, Any]:
    """A part's fields by name, uncopied. Only these are pickled, and not what it has cached."""
    return {each.name: getattr(self, each.name) for each in fields(self)}


def _copy_with_caches(self: T) -> T:
    twin = object.__new__(type(self))
    vars(twin).update(vars(self))
    return twin


def require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)
