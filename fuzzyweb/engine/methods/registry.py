"""Every method by name, in the order in which they are offered."""

from typing import Any

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods import compact, grammar, michigan, neural, singleton, weighted
from fuzzyweb.engine.methods.method import Method

DEFAULT = "compact"

METHODS: dict[str, Method[Any]] = {
    method.name: method
    for family in (compact, weighted, michigan, grammar, neural, singleton)
    for method in family.METHODS
}


def method_named(name: str) -> Method[Any]:
    if name not in METHODS:
        raise InputError(f"There is no method “{name}”. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
