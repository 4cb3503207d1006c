"""What a new file lacks, adds or changes, beside the version that it follows."""

from collections.abc import Iterable, Iterator

from apps.datasets import corrections, inheriting
from apps.datasets.corrections import Options
from apps.datasets.models import DatasetVersion
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.table import Table

NAMED = 5


def differences(earlier: DatasetVersion, table: Table, options: Options) -> list[dict[str, str]]:
    """Warnings in the form of a `Reading`'s cautions. The table was read with `options`."""
    found = (*_of_layout(earlier, table, options), *_of_columns(earlier, table))
    return [{"kind": "version", "title": title, "detail": detail} for title, detail in found]


def _of_layout(
    earlier: DatasetVersion, table: Table, options: Options
) -> Iterator[tuple[str, str]]:
    version = f"version {earlier.number}"
    before = inheriting.options_of(earlier)
    sheet = before.get("sheet")
    if sheet and table.origin.sheet and sheet not in table.origin.sheets:
        yield f"The sheet “{sheet}” of {version} is gone.", f"“{table.origin.sheet}” was read."
    dropped = [
        words
        for name, words in inheriting.LAYOUT.items()
        if name in before and before[name] != options.get(name)
    ]
    if dropped:
        yield (
            f"This file is not read with the {' or '.join(dropped)} of {version}.",
            "It seems to be written in another way. Check its first rows.",
        )


def _of_columns(earlier: DatasetVersion, table: Table) -> Iterator[tuple[str, str]]:
    version = f"version {earlier.number}"
    numbers = {column.name for column in table.inputs if column.kind == "number"}
    if idle := [name for name in earlier.terms if name not in numbers]:
        detail = "This version has no such input that holds numbers. The terms are kept."
        yield f"The own terms of {_names(idle)} cannot be used.", detail

    names = corrections.own_names(table)
    renamed = corrections.renamed(earlier.own_names, names)
    columns = {renamed.get(each["name"], each["name"]): each for each in earlier.profile}
    gone = [name for name in earlier.own_names if name not in table and name not in renamed]
    predicts = f"This one predicts {_names([table.target])}." if table.target else "Choose another."
    without = {
        "target": predicts,
        "weight": "Without it, every row counts the same.",
        "exposure": "Without it, the target is no longer a rate.",
    }
    for name in gone:
        if (role := columns[name]["role"]) in without:
            yield f"The {role} {_names([name])} of {version} is gone.", without[role]
    if renamed:
        pairs = [f"{_names([old])} is now {_names([new])}" for old, new in renamed.items()]
        detail = f"{_listed(pairs)}. They keep their roles and corrections."
        yield f"Columns seem to be renamed since {version}.", detail
    if gone := [name for name in gone if columns[name]["role"] not in without]:
        verb = "is" if len(gone) == 1 else "are"
        detail = "Models that read a lost column cannot use it."
        yield f"{_names(gone)} of {version} {verb} gone.", detail
    if added := [name for name in names if name not in columns]:
        verb = "is" if len(added) == 1 else "are"
        yield f"{_names(added)} {verb} new since {version}.", "Check what is used as an input."
    retyped = [
        f"{_names([name])} was {columns[name]['kind']} and is now {table[name].kind}"
        for name in names
        if name in columns and columns[name]["kind"] != table[name].kind
    ]
    if retyped:
        yield f"Types have changed since {version}.", f"{_listed(retyped)}."


def _names(names: Iterable[str]) -> str:
    return _listed([f"“{shorten(name)}”" for name in names])


def _listed(items: list[str]) -> str:
    more = f" and {len(items) - NAMED:,} more" if len(items) > NAMED else ""
    return ", ".join(items[:NAMED]) + more
