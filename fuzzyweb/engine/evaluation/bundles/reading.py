"""Open a bundle of this release or an earlier one."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from pydantic import ValidationError

from fuzzyweb.engine.errors import InputError, plain_message
from fuzzyweb.engine.evaluation.bundles.manifest import (
    MANIFEST,
    RUN_ENTRIES,
    RUNS,
    VERSION,
    Manifest,
    checksum,
)
from fuzzyweb.engine.evaluation.experiments.runs import Record
from fuzzyweb.engine.tables.limits import require_size


class Bundle:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        about: Any = json.loads(self._read(MANIFEST))
        if not isinstance(about, dict) or about.get("format") != "fuzzyweb-experiment":
            raise KeyError(MANIFEST)
        if about.get("version") not in range(1, VERSION + 1):
            raise InputError(
                f"The bundle has format version {about.get('version')}, and this fuzzyweb reads"
                f" up to version {VERSION}. Install a newer one."
            )
        if about["version"] == 1:
            about["definition"]["validation"]["splitter"] = 1  # the folds that 0.1.0 made
        self.manifest = Manifest.model_validate(about)
        self.runs = [
            Record(run.cell, run.figures, run.model and self._read(run.model).decode())
            for run in RUN_ENTRIES.validate_json(self._read(RUNS))
        ]
        planned = set(self.manifest.definition.cells(len(self.manifest.datasets)))
        if not planned.issuperset(run.cell for run in self.runs):
            raise InputError("The bundle lists a run that its definition does not have.")

    def contents(self, given: Sequence[bytes] = ()) -> list[bytes]:
        """Each source's file, from among those given or else from the bundle."""
        by_checksum, found = {checksum(content): content for content in given}, []
        for source in self.manifest.sources:
            content = by_checksum.get(source.sha256) or self.optional(source.path)
            if content is None or checksum(content) != source.sha256:
                raise InputError(
                    f"The data file “{source.filename}” is needed: name it after the bundle. It"
                    f" must be unchanged, with a SHA-256 of {source.sha256}."
                )
            found.append(content)
        return found

    def optional(self, path: str) -> bytes | None:
        return self._read(path) if path in self._archive.namelist() else None

    def _read(self, path: str) -> bytes:
        require_size(self._archive.getinfo(path).file_size, f"“{path}” in the bundle")
        with _refusing():
            return self._archive.read(path)


def read_bundle(path: Path) -> Bundle:
    with _refusing():
        return Bundle(ZipFile(path))


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(f"The bundle is damaged. {plain_message(error)}") from None
    except (BadZipFile, KeyError, TypeError, zlib.error, json.JSONDecodeError, UnicodeDecodeError):
        raise InputError("This is not a fuzzyweb bundle, or it is damaged.") from None
