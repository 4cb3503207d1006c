"""Join the files of published folds into one table, in which each of their rows stands once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells import numerals
from fuzzyweb.engine.tables.cells.equality import patterns_of
from fuzzyweb.engine.tables.cells.spellings import Spellings, shorten
from fuzzyweb.engine.tables.limits import require_shape
from fuzzyweb.engine.tables.raw_table import Cells, Declaration, Numbers, RawTable, unique_names
from fuzzyweb.engine.tables.readers.folds.archives import FoldArchive
from fuzzyweb.engine.tables.wording import listed_names


def read_folds(archive: FoldArchive, read: Callable[[bytes], RawTable]) -> RawTable:
    """The rows of all the files, with each file's rows in its own order as `published`.

    Args:
        archive: The training and test files.
        read: Gives the rows of data in one file.
    """
    paths = [path for pair in archive.pairs() for path in pair]
    parts: list[RawTable] = []
    notes = []
    if archive.others:
        others = listed_names(archive.others)
        notes.append(f"Only the training and test files were read, not {others}.")
    for path in paths:
        content = archive.read(path)
        try:
            part = read(content)
            parts.append(_in_order_of(parts[0], part, paths[0]) if parts else part)
        except InputError as error:
            raise InputError(f"{shorten(path, 80)}: {error}") from None
        notes += [f"{shorten(path, 80)}: {note}" for note in parts[-1].origin.notes]
    first = parts[0]
    columns = [_stacked(cells) for cells in zip(*(part.columns for part in parts), strict=True)]
    patterns = patterns_of([_identities(cells) for cells in columns])
    ends = np.cumsum([part.n_rows for part in parts])[:-1]
    kept, rows = _distinct_rows(np.split(patterns, ends))
    require_shape(len(kept), len(columns))
    files = np.split(rows.astype(np.int32), ends)
    kind = f"{len(paths) // 2} published folds" if len(paths) > 2 else "a training and a test file"
    return replace(
        first,
        columns=[cells.take(kept) for cells in columns],
        lines=None,
        origin=replace(first.origin, format=f"{kind} in {first.origin.format}", notes=notes),
        declarations=[
            _merged(each) for each in zip(*(p.declarations for p in parts), strict=False)
        ],
        published=tuple(zip(files[::2], files[1::2], strict=True)),
    )


def _in_order_of(first: RawTable, part: RawTable, first_path: str) -> RawTable:
    """The part with the columns of the first file, in their order. Any other is passed over."""
    wanted, own = unique_names(first.names), unique_names(part.names)
    places = {name.casefold(): place for place, name in enumerate(own)}
    places |= {name: place for place, name in enumerate(own)}
    order = []
    for name in wanted:
        if (place := places.get(name, places.get(name.casefold()))) is None:
            other = shorten(first_path, 80)
            raise InputError(f"It lacks the column “{shorten(name)}”, which “{other}” has.")
        order.append(place)
    if extra := [name for place, name in enumerate(part.names) if name and place not in order]:
        part = part.with_notes(f"“{shorten(extra[0])}” was passed over, since other files lack it.")
    declarations = [part.declarations[i] for i in order] if part.declarations else ()
    return replace(part, columns=[part.columns[i] for i in order], declarations=declarations)


def _stacked(parts: Sequence[Cells]) -> Cells:
    """One column's cells in all the files, one file after another."""
    if {".", ","} <= {cells.shown_mark for cells in parts}:
        raise InputError("Some of the files have decimal points and some decimal commas.")
    numbers = [cells for cells in parts if isinstance(cells, Numbers)]
    values = [each for each in map(_numbers, parts) if each is not None] if numbers else []
    if len(values) == len(parts):
        return replace(numbers[0], values=np.concatenate(values), texts=None)
    written = [cells.spelt_out() for cells in parts]
    codes: dict[str, int] = {}
    positions = [
        np.array([codes.setdefault(text, len(codes)) for text in each.texts])[each.positions]
        for each in written
    ]
    native = frozenset().union(*(each.native for each in written))
    return Spellings(tuple(codes), np.concatenate(positions), written[0].notation, native=native)


def _numbers(cells: Cells) -> Floats | None:
    """The cells as numbers, unless one of them is a word."""
    if isinstance(cells, Numbers):
        return cells.values
    values = _values(cells)
    is_word = np.isnan(values) & ~cells.among(numerals.MISSING_AMONG_NUMBERS)
    return None if is_word.any() else values[cells.positions]


def _values(cells: Spellings) -> Floats:
    """For each distinct text, the plain number that it is, or NaN."""
    pairs = zip(cells.texts, cells.quantities(), strict=True)
    return np.array(
        [np.nan if unit or numerals.ZERO_PADDED.fullmatch(t) else v for t, (v, unit) in pairs]
    )


def _identities(cells: Cells) -> np.ndarray:
    """A number for each cell that is equal for equal cells, also where one file writes 1.50."""
    if isinstance(cells, Numbers):
        return cells.values
    values = _values(cells)
    words = -1 - np.arange(len(values))
    return np.where(np.isnan(values), words, patterns_of([values]))[cells.positions]


def _distinct_rows(files: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Match rows between folds. Equal rows within one fold stay rows of their own.

    Args:
        files: The patterns of the rows in each training file and then in its test file.

    Returns:
        Which of all these rows make up the table, and for each of them its row in the table.
    """
    n_patterns = max(int(patterns.max()) for patterns in files) + 1
    folds = [np.append(test, train) for train, test in zip(files[::2], files[1::2], strict=True)]
    copies = np.max([np.bincount(fold, minlength=n_patterns) for fold in folds], axis=0)
    starts, tested = np.cumsum(copies) - copies, np.zeros(n_patterns, np.intp)
    slots = []
    for fold, test in zip(folds, files[1::2], strict=True):
        # Each fold tests the next of a row's copies, so that every copy is tested once.
        own = starts[fold] + (_occurrences(fold) + tested[fold]) % copies[fold]
        slots += [own[len(test) :], own[: len(test)]]
        tested += np.bincount(test, minlength=n_patterns)
    _, firsts, slot_of_row = np.unique(
        np.concatenate(slots), return_index=True, return_inverse=True
    )
    kept = np.sort(firsts)
    return kept, np.searchsorted(kept, firsts)[slot_of_row]


def _occurrences(patterns: Ints) -> Ints:
    """For each row, how many equal rows come before it."""
    order = np.argsort(patterns, kind="stable")
    ordered, counts = patterns[order], np.empty(len(patterns), np.intp)
    counts[order] = np.arange(len(patterns)) - np.searchsorted(ordered, ordered)
    return counts


def _merged(declarations: Sequence[Declaration]) -> Declaration:
    """A file may declare only the categories that it holds."""
    labels = dict.fromkeys(label for each in declarations for label in each.labels)
    return declarations[0]._replace(labels=tuple(labels))
