"""The writer of each format. It gives the model's own predictions, or raises `InputError`."""

from collections.abc import Callable

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formats import listing
from fuzzyweb.engine.model.formats.code import c, python, sql
from fuzzyweb.engine.model.formats.names import HyphenatedNames
from fuzzyweb.engine.model.formats.systems.fis import writer as fis
from fuzzyweb.engine.model.formats.systems.fll import writer as fll
from fuzzyweb.engine.model.formats.systems.from_model import describe
from fuzzyweb.engine.model.record.system import RecordedSystem

WRITERS: dict[str, Callable[[RecordedSystem], str]] = {
    "json": lambda model: model.to_json(indent=2) + "\n",
    "text": listing.as_text,
    "csv": listing.as_csv,
    "python": python.as_python,
    "sql": sql.as_sql,
    "c": c.as_c,
    "fll": lambda model: fll.write(describe(model, with_sentences=True)),
    "fis": lambda model: fis.write(describe(model, HyphenatedNames)),
}


def write(model: RecordedSystem, format: str, prefix: str | None = None) -> str:
    """The text of `model` in one of the `WRITERS`' formats. Only C takes a `prefix`."""
    if format not in WRITERS:
        raise InputError(f"There is no format “{format}”. Choose from: {', '.join(WRITERS)}.")
    if prefix:
        if format != "c":
            raise InputError("Only the export to C takes a prefix.")
        return c.as_c(model, prefix)
    return WRITERS[format](model)
