"""Learn readable fuzzy rule models from tables. These names are those of `fuzzyweb.engine`."""

from typing import TYPE_CHECKING, Any

from fuzzyweb import engine

if TYPE_CHECKING:
    from fuzzyweb.engine import *  # noqa: F403

    __version__: str

__all__ = engine.__all__


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(engine, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
