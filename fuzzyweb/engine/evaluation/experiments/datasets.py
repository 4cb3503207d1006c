"""An experiment's datasets: how a message names one, and which are parts of one table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import NamedTuple

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.readers.folds.names import FoldFile
from fuzzyweb.engine.tables.validation.outline import Outline


class Dataset(NamedTuple):
    name: str
    filename: str
    outline: Outline


def name_prefix(name: str, n_datasets: int) -> str:
    """What a message about one of the datasets starts with."""
    return f"{name}: " if n_datasets > 1 else ""


@contextmanager
def naming(name: str, n_datasets: int) -> Iterator[None]:
    """Have a refusal say which of several datasets it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name_prefix(name, n_datasets)}{error}") from None


def related(datasets: Sequence[Dataset]) -> tuple[tuple[int, ...], ...]:
    """The sets of datasets that share rows, or that are fold files of one table."""
    families = {position: {position} for position in range(len(datasets))}
    sources = [(file := FoldFile.named(each.filename)) and file.dataset for each in datasets]
    for a, b in combinations(families, 2):
        first, second = datasets[a].outline, datasets[b].outline
        named_alike = sources[a] is not None and sources[a] == sources[b]
        if (named_alike and first.names == second.names) or first.overlaps(second):
            joined = families[a] | families[b]
            families.update(dict.fromkeys(joined, joined))
    return tuple(sorted({tuple(sorted(each)) for each in families.values() if len(each) > 1}))
