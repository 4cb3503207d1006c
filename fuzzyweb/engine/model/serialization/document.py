"""Writing and reading the JSON. Every field is written, so no default can change a stored model."""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

from fuzzyweb.engine.errors import InputError, plain_message
from fuzzyweb.engine.model.rules import Condition
from fuzzyweb.engine.model.serialization.version_1 import upgrade

T = TypeVar("T")

FORMAT = "fuzzyweb-rule-base"
VERSION = 3
MAX_BYTES = 20_000_000


class Header(BaseModel):
    format: Literal["fuzzyweb-rule-base"]
    version: int


def dump(model: object, indent: int | None) -> str:
    """The JSON of a model, with the name and version of the format."""
    fields = _adapter(type(model)).dump_python(model)
    return to_json({"format": FORMAT, "version": VERSION, **fields}, indent=indent).decode()


def is_json(data: bytes, filename: str) -> bool:
    """Whether a model's file is meant as this JSON, and not as another tool's fuzzy system."""
    return filename.lower().endswith(".json") or data.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{"


def load(cls: type[T], text: str | bytes) -> T:
    """The model of class `cls` in the JSON of any version. Anything else raises `InputError`."""
    if len(text) > MAX_BYTES:
        raise InputError(f"A model's JSON may have {MAX_BYTES // 10**6} MB at most.")
    try:
        fields = json.loads(text, object_hook=partial(_shared_condition, {}))
        version = Header.model_validate(fields).version
    except (ValueError, RecursionError):
        raise InputError(
            "This is not a fuzzyweb model: expected the JSON of a rule base."
        ) from None
    if not 1 <= version <= VERSION:
        raise InputError(
            f"This model has format version {version}, and this fuzzyweb reads up to version"
            f" {VERSION}. Upgrade fuzzyweb to open it."
        )
    # Version 3 only adds fields, whose defaults say that the model has no such thing.
    del fields["format"], fields["version"]
    try:
        return _adapter(cls).validate_python(upgrade(fields) if version == 1 else fields)
    except ValidationError as error:
        raise InputError(f"This model is not valid. {plain_message(error)}") from None


def _shared_condition(made: dict[tuple, Condition], fields: dict[str, Any]) -> Any:
    """Rules repeat their conditions, and making each only once halves the time to read a model."""
    if fields.get("kind") != "terms" or len(fields) != 3:
        return fields
    try:
        key = fields["input"], *fields["terms"]
        return made.get(key) or made.setdefault(key, Condition(fields["input"], fields["terms"]))
    except (KeyError, TypeError, ValueError):
        return fields  # Validation will say what is wrong, and where.


def changed_fields(part: Any, without: set[str]) -> dict[str, Any]:
    """The kind of a part and its fields that differ from their defaults, as JSON values."""
    adapter = _adapter(type(part))
    fields = adapter.dump_python(part, mode="json", exclude=without, exclude_defaults=True)
    return {"kind": part.kind, **fields}


def validated(kind: Any, value: Any) -> Any:
    """A JSON value as this type, or else a `ValueError`."""
    return _adapter(kind).validate_python(value)


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
