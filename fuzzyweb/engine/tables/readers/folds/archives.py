"""Published folds travel as one zip file, so that they are stored and bundled like any other."""

import io
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.limits import require_size
from fuzzyweb.engine.tables.readers import compression
from fuzzyweb.engine.tables.readers.folds.names import FoldFile, fold_sets, name_of, pairs_of


class FoldArchive:
    """A zip file that holds training and test files. Any other table is among its `others`."""

    def __init__(self, archive: ZipFile, datasets: list[list[FoldFile]]) -> None:
        self._archive = archive
        self.datasets = datasets
        self.paths = [file.path for files in datasets for file in files]
        self.size = sum(archive.getinfo(path).file_size for path in self.paths)
        self.others = sorted(set(compression.tables_in(archive)).difference(self.paths))

    @classmethod
    def of(cls, data: bytes) -> "FoldArchive | None":
        """None for any other file."""
        if not data.startswith(compression.ZIP):
            return None
        try:
            archive = ZipFile(io.BytesIO(data))
        except compression.DAMAGE:
            return None
        datasets = fold_sets(compression.tables_in(archive))
        return cls(archive, datasets) if datasets else None

    def pairs(self) -> list[tuple[str, str]]:
        """The paths of each fold's training and test file."""
        return pairs_of(_only(self.datasets, "zip file"))

    def read(self, path: str) -> bytes:
        require_size(max(self.size, self._archive.getinfo(path).file_size), "The unpacked file")
        with compression.refusing_damage():
            return self._archive.read(path)


def zip_of_folder(folder: Path) -> bytes:
    """The folds in a folder, and the names of its other tables. The bytes are always the same."""
    paths = [path for path in (*folder.glob("*"), *folder.glob("*/*")) if path.is_file()]
    names = (path.relative_to(folder).as_posix() for path in paths)
    tables = dict.fromkeys(filter(compression.may_be_table, names), b"")
    files = _only(fold_sets(tables), "folder")
    require_size(sum((folder / file.path).stat().st_size for file in files), "The folder")
    return zipped(tables | {file.path: (folder / file.path).read_bytes() for file in files})


def split_archive(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """A zip file with the folds of several datasets as a file for each, or any other as it is."""
    archive = FoldArchive.of(content)
    if not archive or len(archive.datasets) == 1:
        yield name, content
        return
    for files in archive.datasets:
        yield f"{name_of(files)}.zip", zipped({f.path: archive.read(f.path) for f in files})
    for path in archive.others:
        yield PurePosixPath(path).name, archive.read(path)


def _only(datasets: list[list[FoldFile]], container: str) -> list[FoldFile]:
    if not datasets:
        raise InputError(f"The {container} holds no pair of a training file and a test file.")
    if len(datasets) > 1:
        first, second, *_ = (files[0].path for files in datasets)
        raise InputError(
            f"The {container} holds the folds of {len(datasets):,} datasets, such as “{first}” and"
            f" “{second}”. Give one at a time."
        )
    return datasets[0]


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """A zip file with no dates and no compression, whose bytes would differ between machines."""
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for path in sorted(contents):
            archive.writestr(ZipInfo(path), contents[path])
    return file.getvalue()
