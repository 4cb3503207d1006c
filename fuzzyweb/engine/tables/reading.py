"""Read a file or a frame into a typed table: from bytes to cells, to typed columns, to roles."""

from collections.abc import Iterable
from dataclasses import fields, replace
from numbers import Real
from typing import Any, TypeAlias

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.options import DATE_PARTS, Options, Task
from fuzzyweb.engine.tables.raw_table import RawTable
from fuzzyweb.engine.tables.readers.cleaning import clean
from fuzzyweb.engine.tables.readers.sources import read_source
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.typing.columns import typed_columns
from fuzzyweb.engine.tables.typing.dates import part_name, with_asked_parts, with_telling_parts
from fuzzyweb.engine.tables.typing.decimals import with_decimal_mark
from fuzzyweb.engine.tables.typing.missing import notes_on_codes, notes_on_marks
from fuzzyweb.engine.tables.typing.roles import with_roles
from fuzzyweb.engine.tables.typing.target import default_target, with_target
from fuzzyweb.engine.tables.typing.weighting import with_rates, with_weight_kind, with_weighting
from fuzzyweb.engine.tables.weights import WeightKind

# A `Table`, or whatever `read_table` takes. Frames are known by their methods, and need no import.
Data: TypeAlias = Any


def read_table(
    source: Any,
    *,
    target: str | None = None,
    task: Task | None = None,
    weight: str | None = None,
    weight_kind: WeightKind | None = None,
    exposure: str | None = None,
    **corrections: Any,
) -> Table:
    """Read a table, and work out its layout, the types and roles of its columns, and its target.

    Args:
        source: A path, the bytes of a file, a pandas or polars frame, or a dict of columns. A zip
            file or folder of training and test pairs gives one table, with its `published` folds.
        target: The column to predict. By default the declared one, or the last usable one.
        task: "regression" or "classification". By default the target's cells decide.
        weight: The column that says how much each row counts. By default an ARFF file's weights.
        weight_kind: "counts" if a row is that many equal cases, or "survey" if it is one case that
            speaks for many. By default the table decides, and a note says how.
        exposure: The column that the target is a rate of, such as the years for which it counts
            claims. The task is then a regression.
        **corrections: The other fields of `Options`, such as `decimal`, `missing`, or a `group`
            or `time` column that held-out rows must follow.

    Returns:
        The table. A fault in one column is raised only when that column is needed, so a file can
        serve for prediction whatever else it holds.

    Raises:
        InputError: If the file is no table, is past a limit, has a broken row, or has a weight or
            an exposure that is blank or negative.
    """
    options = checked_options(
        target=target,
        task=task,
        weight=weight,
        weight_kind=weight_kind,
        exposure=exposure,
        **corrections,
    )
    return typed_table(read_source(source, options), options)


def as_table(data: Data, **options: Any) -> Table:
    """`data` itself if it is a table, or else what `read_table` makes of it with these options."""
    if not isinstance(data, Table):
        return read_table(data, **options)
    for name, value in options.items():
        if value != getattr(data, name, None):
            raise InputError(f"This table has been read already. Give “{name}” to read_table.")
    return data


def checked_options(**given: Any) -> Options:
    """The keyword arguments of `read_table`, refused if no file could be read with them."""
    if unknown := given.keys() - {each.name for each in fields(Options)}:
        raise InputError(f"There is no option “{unknown.pop()}”.")
    options = Options(**given)
    options.require_valid()
    keep = {name: _texts(spellings) for name, spellings in options.keep.items()}
    missing_in = {name: _texts(marks) for name, marks in options.missing_in.items()}
    return replace(options, missing=_texts(options.missing), missing_in=missing_in, keep=keep)


def _texts(marks: Iterable[Any]) -> list[str]:
    """A caller may give one mark in place of a list, and a number in place of its text."""
    return [str(mark).strip() for mark in ([marks] if isinstance(marks, str | Real) else marks)]


def typed_table(raw: RawTable, options: Options) -> Table:
    """The table that the cells of a file or a frame make."""
    raw = clean(raw, options)
    raw = with_decimal_mark(raw, options)
    with_other_role = (options.target, options.exposure, *options.use)
    if raw.weight and not options.weight and raw.weight not in with_other_role:
        options = replace(options, weight=raw.weight)
    columns = with_roles(typed_columns(raw, options), raw, options)
    origin = raw.with_notes(*notes_on_codes(columns), *notes_on_marks(columns, options)).origin
    table = Table(tuple(columns), origin=origin, published=raw.published)
    parts = {part_name(column.name, part) for column in columns for part in DATE_PARTS}
    for name in {*options.kinds, *options.use, *options.keep, *options.missing_in} - parts:
        table[name]  # a misspelt name is refused
    table = with_weighting(table, options.weight, options.exposure, raw.lines)
    table = table.with_dependence(options.group, options.time)
    declared = None if raw.target in options.weighting else raw.target
    candidates = [c for c in table.columns if c.kind == "number" or not options.exposure]
    target = options.target or declared or default_target(candidates, raw)
    table = with_target(with_asked_parts(table, options), target, options.task)
    table = with_weight_kind(with_rates(table, raw.lines), options.weight_kind, raw.lines)
    return table if options.verbatim else with_telling_parts(table, options)
