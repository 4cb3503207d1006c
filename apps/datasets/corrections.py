"""A draft's corrections: `read_table`'s options as JSON, changed by one control at a time."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from apps.datasets.models import Reading
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.reading import read_table
from fuzzyweb.engine.tables.table import NoColumnError, Table

Options = dict[str, Any]

BY_COLUMN = ("kinds", "use", "keep", "date_parts")


def inherited(version: Reading, options: Options) -> Options:
    """`options`, over those of an earlier version that do not depend on how its file was saved."""
    kept = ["missing", *BY_COLUMN, *([] if "target" in options else ["target", "task"])]
    earlier = version.options | {"target": version.target}
    found = {name: value for name, value in earlier.items() if name in kept}
    # An encoding that was chosen holds for a new file only if that is not in Unicode either.
    code_page = earlier.get("encoding") or earlier.get("code_page") or "utf"
    if not code_page.lower().startswith("utf"):
        found["code_page"] = code_page
    return changed(found, sheet=version.origin.get("sheet")) | options


def with_sheet_among(options: Options, sheets: Sequence[str]) -> Options:
    """The options, less a sheet that the file does not have."""
    return options if options.get("sheet") in sheets else changed(options, sheet=None)


def spelt_out(reading: Reading) -> Options:
    """Equal for two readings of a file, whether the target and sheet were chosen or implied."""
    implied = {"target": reading.target, "task": reading.task, "sheet": reading.origin.get("sheet")}
    return changed(reading.options, code_page=None) | implied


def digest(options: Options) -> str:
    """A short text by which a page can tell the server which reading it shows."""
    return hashlib.sha256(json.dumps(options, sort_keys=True).encode()).hexdigest()[:16]


def read(content: bytes, options: Options) -> tuple[Table, Options]:
    """The table, and the options less those for columns that it turns out not to have."""
    try:
        return read_table(content, **options), options
    except NoColumnError:
        general = changed(options, **dict.fromkeys(("target", "task", *BY_COLUMN)))
    table = read_table(content, **general)
    if len(table.columns) == 1:
        return table, options  # a wrong separator, which is about to be taken back
    options = _for_columns_of(table, options)
    return table if options == general else read_table(content, **options), options


def _for_columns_of(table: Table, options: Options) -> Options:
    """A column keeps its corrections if only the letter case of its name has changed."""

    def name_now(name: str) -> str | None:
        try:
            return table.find(name).name
        except InputError:
            return None

    for option in BY_COLUMN:
        values = {name_now(name): value for name, value in options.get(option, {}).items()}
        values.pop(None, None)
        options = changed(options, **{option: values})
    target = name_now(options.get("target", ""))
    return changed(options, target=target, task=options.get("task") if target else None)


def changed(options: Options, /, **changes: Any) -> Options:
    """The options with these changes. An empty value goes back to what the file implies."""
    merged = options | changes
    return {name: value for name, value in merged.items() if value not in (None, "", [], {})}


def for_column(options: Options, option: str, column: str, value: Any) -> Options:
    """The options with one column's entry changed, in an option that has one for each."""
    return changed(options, **{option: changed(options.get(option, {}), **{column: value})})
