"""A draft's corrections: `read_table`'s options as JSON, changed by one control at a time."""

from typing import Any

from apps.datasets.models import Reading
from fuzzyweb.engine.tables.reading import read_table
from fuzzyweb.engine.tables.table import NoColumnError, Table

Options = dict[str, Any]

BY_COLUMN = ("kinds", "use", "keep")


def inherited(version: Reading, options: Options) -> Options:
    """`options`, over those of an earlier version that do not depend on how its file was saved."""
    kept = ["missing", *BY_COLUMN, *([] if "target" in options else ["target", "task"])]
    earlier = version.options | {"target": version.target}
    return {name: value for name, value in earlier.items() if name in kept} | options


def spelt_out(reading: Reading) -> Options:
    """Equal for two readings of a file, whether the target was chosen or implied."""
    return reading.options | {"target": reading.target, "task": reading.task}


def read(content: bytes, options: Options) -> tuple[Table, Options]:
    """The table, and the options less those for columns that it turns out not to have."""
    try:
        return read_table(content, **options), options
    except NoColumnError:
        general = changed(options, **dict.fromkeys(("target", "task", *BY_COLUMN)))
    table = read_table(content, **general)
    if len(table.columns) == 1:
        return table, options  # a wrong separator, which is about to be taken back
    options = changed(
        options,
        **{o: {n: v for n, v in options.get(o, {}).items() if n in table} for o in BY_COLUMN},
        **({} if options.get("target", "") in table else {"target": None, "task": None}),
    )
    return table if options == general else read_table(content, **options), options


def changed(options: Options, /, **changes: Any) -> Options:
    """An empty value goes back to what the file implies."""
    return {n: value for n, value in (options | changes).items() if value not in (None, "", [], {})}


def for_column(options: Options, option: str, column: str, value: Any) -> Options:
    return changed(options, **{option: changed(options.get(option, {}), **{column: value})})
