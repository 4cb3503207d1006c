"""A draft's corrections: `read_table`'s options as JSON, changed by one control at a time.

A correction belongs to a column's name. It follows the column when that is renamed, and waits
while a reading has no such column.
"""

import hashlib
import json
from collections.abc import Container, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from fuzzyweb.engine.tables.cells.labels import fold
from fuzzyweb.engine.tables.options import DATE_PARTS
from fuzzyweb.engine.tables.reading import read_table
from fuzzyweb.engine.tables.table import NoColumnError, Table
from fuzzyweb.engine.tables.typing.dates import part_name

Options = dict[str, Any]

BY_COLUMN = ("kinds", "use", "keep", "missing_in", "date_parts")
# The options that name one column, each with those that say more about that column.
ROLES = {"target": ("task",), "weight": ("weight_kind",), "exposure": ()}


class Corrected(NamedTuple):
    table: Table
    asked: Options  # all corrections, under the names that their columns have now
    applied: Options  # those that the table was read with


def read(
    content: bytes, options: Options, names: Sequence[str] = (), is_seen: bool = True
) -> Corrected:
    """Read a file with those corrections whose columns it has.

    Args:
        content: The file.
        options: The corrections.
        names: The columns of the reading that they were made in.
        is_seen: Whether somebody will see the result before it is saved. If not, a correction whose
            column is gone is refused, and so is one among columns that are mostly renamed.
    """
    try:
        return Corrected(read_table(content, **options), options, options)
    except NoColumnError:
        general = _for_columns(options, ())
    table = read_table(content, **general)
    names_now = own_names(table)
    renames = renamed(names, names_now)
    if is_seen or 2 * len(renames) <= len(names_now):
        options = _following(options, renames)
    parts = {part_name(name, part) for name in names_now for part in DATE_PARTS}
    applied = _for_columns(options, parts.union(names_now)) if is_seen else options
    table = table if applied == general else read_table(content, **applied)
    return Corrected(table, options, applied)


def own_names(table: Table) -> list[str]:
    """The columns of the file itself, without the parts of its dates."""
    return [column.name for column in table.columns if not column.format.date_column]


def renamed(before: Sequence[str], after: Sequence[str]) -> dict[str, str]:
    """Each lost name with the new one that differs only in case, or that stands in its place."""
    old_names, new_names = set(before), set(after)
    added = {fold(name): name for name in after if name not in old_names}
    lost = [name for name in before if name not in new_names]
    found = {name: added.pop(fold(name)) for name in lost if fold(name) in added}
    matcher = SequenceMatcher(a=[found.get(name, name) for name in before], b=after, autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        if end - start == new_end - new_start:
            for old, new in zip(before[start:end], after[new_start:new_end], strict=True):
                if old not in new_names and old not in found and fold(new) in added:
                    found[old] = new
    return found


def _following(options: Options, renames: Mapping[str, str]) -> Options:
    parts = {
        part_name(old, part): part_name(new, part)
        for old, new in renames.items()
        for part in DATE_PARTS
    }
    now = {**parts, **renames}
    followed = {role: now.get(options[role], options[role]) for role in ROLES if role in options}
    by_column = {
        option: {now.get(name, name): value for name, value in options.get(option, {}).items()}
        for option in BY_COLUMN
    }
    return changed(options, **followed, **by_column)


def _for_columns(options: Options, names: Container[str]) -> Options:
    """The options, less those about any other column."""
    for role in ROLES:
        if role in options and options[role] not in names:
            options = without_role(options, role)
    by_column = {
        option: {name: value for name, value in options.get(option, {}).items() if name in names}
        for option in BY_COLUMN
    }
    return changed(options, **by_column)


def columns_named(options: Options) -> set[str]:
    """The columns that these corrections are about."""
    with_role = {options[role] for role in ROLES if role in options}
    return with_role.union(*(options.get(option, ()) for option in BY_COLUMN))


def without_role(options: Options, role: str) -> Options:
    """The options with no column in one of the `ROLES`."""
    return changed(options, **dict.fromkeys((role, *ROLES[role])))


def with_sheet_among(options: Options, sheets: Sequence[str]) -> Options:
    """The options, less a sheet that the file does not have."""
    return options if options.get("sheet") in sheets else changed(options, sheet=None)


def digest(shown: Any) -> str:
    """A short text by which a page can tell the server what it shows, such as which reading."""
    return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:16]


def changed(options: Options, /, **changes: Any) -> Options:
    """The options with these changes. An empty value goes back to what the file implies."""
    merged = options | changes
    return {name: value for name, value in merged.items() if value not in (None, "", [], {})}


def for_column(options: Options, option: str, column: str, value: Any) -> Options:
    """The options with one column's entry changed, in an option that has one for each."""
    entries = {**options.get(option, {}), column: value}
    return changed(options, **{option: {k: v for k, v in entries.items() if v is not None}})
