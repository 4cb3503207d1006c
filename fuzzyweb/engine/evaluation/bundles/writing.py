"""Write a bundle piece by piece, so that it can be sent while it is made."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from fuzzyweb.engine.evaluation.bundles.manifest import (
    MANIFEST,
    RUN_ENTRIES,
    RUNS,
    VERSION,
    Manifest,
    RunEntry,
    folds_path,
)
from fuzzyweb.engine.evaluation.experiments.runs import Record
from fuzzyweb.engine.evaluation.reports import trace_csv
from fuzzyweb.engine.evaluation.reports.formats import as_csv, as_markdown
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.cells.numerals import is_number
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.validation.folds import Folds

PIECE_CELLS = 500_000


class Rows(NamedTuple):
    """The part of a bundle that tells about single rows, which some readers may not get."""

    contents: Iterable[Iterable[bytes]]  # of the manifest's sources, each in pieces
    folds: Iterable[Folds]


class _Outbox(io.RawIOBase):
    """A file that cannot seek, and hands over what has been written to it."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        taken, self.pieces = b"".join(self.pieces), []
        return taken


def bundle_pieces(
    manifest: Manifest, records: Iterable[Record], traces: Iterable[Record], rows: Rows | None
) -> Iterator[bytes]:
    """The bytes of the zip file. Each run and dataset is asked for only when its turn comes.

    Args:
        manifest: The experiment and its files.
        records: The runs that have ended.
        traces: The same runs once more, of which only the `trace` is read.
        rows: The data and the folds, or None for a reader who may see no row or cell.
    """
    outbox = _Outbox()
    with ZipFile(outbox, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path, pieces in _files(manifest, records, traces, rows):
            with archive.open(path, "w") as file:
                for piece in pieces:
                    file.write(piece)
                    if written := outbox.take():
                        yield written
    yield outbox.take()


def _files(
    manifest: Manifest, records: Iterable[Record], traces: Iterable[Record], rows: Rows | None
) -> Iterator[tuple[str, Iterable[bytes]]]:
    shown = _with_plugins(manifest if rows else _without_cells(manifest))
    yield MANIFEST, [shown.model_dump_json(indent=2).encode()]
    entries = []
    for record in records:
        entries.append(entry := RunEntry.of(record))
        if entry.model and record.model:
            yield entry.model, [(record.model if rows else _as_shown(record.model, shown)).encode()]
    yield RUNS, [RUN_ENTRIES.dump_json(entries, indent=1)]
    comparison = manifest.compare(Record(entry.cell, entry.figures) for entry in entries)
    yield "results.csv", [as_csv(comparison)]
    yield "results.md", [as_markdown(comparison).encode()]
    datasets = [(source.name, source.task) for source in manifest.datasets]
    yield "traces.csv", trace_csv.lines(manifest.definition, datasets, traces)
    if rows is None:
        return
    written = set()
    for source, content in zip(manifest.sources, rows.contents, strict=True):
        if source.path not in written:
            written.add(source.path)
            yield source.path, content
    for position, folds in enumerate(rows.folds):
        yield folds_path(position), folds_csv(folds)


def _with_plugins(manifest: Manifest) -> Manifest:
    plugins = [each.package.rpartition(" ") for each in manifest.definition.contenders]
    versions = {name: version for name, _, version in plugins if name}
    return manifest.model_copy(update={"software": manifest.software | versions})


def _without_cells(manifest: Manifest) -> Manifest:
    shown = manifest.model_copy(deep=True)
    shown.datasets = [source.without_cells() for source in shown.datasets]
    shown.test = shown.test.without_cells() if shown.test else None
    contenders = []
    for each in shown.definition.contenders:
        if start := each.start:
            start = start.model_copy(update={"document": _as_shown(start.document, shown)})
        contenders.append(each.model_copy(update={"start": start}))
    shown.definition = shown.definition.model_copy(update={"contenders": tuple(contenders)})
    return shown


def _as_shown(document: str, manifest: Manifest) -> str:
    """A model without its rows' hashes, nor the words for a missing cell if those are withheld.

    It then refuses or reports such a word. It keeps a number such as -999, which it would misread.
    """
    model = RuleBase.from_json(document).with_record(learned=())
    if not any(source.withholds_marks for source in manifest.sources):
        return model.to_json()

    def without_words(format: ColumnFormat) -> ColumnFormat:
        return replace(format, missing=tuple(filter(is_number, format.missing)))

    inputs = tuple(replace(each, format=without_words(each.format)) for each in model.inputs)
    return replace(model, inputs=inputs, target_format=without_words(model.target_format)).to_json()


def folds_csv(folds: Folds, version: int = VERSION) -> Iterator[bytes]:
    """For each row and repeat, the fold that tests it, where every other fold trains on it.

    Other folds have two columns each, with how many of a row's cases they train on and test.
    """
    import pyarrow as pa
    from pyarrow import csv

    validation = folds.validation
    columns: dict[str, np.ndarray] = {"row": np.arange(1, folds.table.n_rows + 1)}
    if version > 2 and (validation.time or folds.shares_counts or validation.scheme == "published"):
        for fold in range(validation.n_folds):
            for side, part in zip(("train", "test"), folds.split(fold), strict=True):
                cases = np.zeros(folds.table.n_rows, np.int64 if folds.shares_counts else np.int8)
                cases[part.rows] = 1 if part.counts is None else part.counts
                columns[f"{side}_{fold + 1}"] = cases
    else:
        columns |= {f"repeat_{at + 1}": folds.tested_in(at) for at in range(validation.repeats)}
    table, names = pa.table(columns), list(columns)
    yield ",".join(names).encode() + b"\n"
    for batch in table.to_batches(PIECE_CELLS // len(names)):
        lines = io.BytesIO()
        csv.write_csv(batch, lines, csv.WriteOptions(include_header=False))
        yield lines.getvalue()
