"""Several files at once: each table, and each set of published folds, becomes a dataset."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from apps.datasets import drafts
from apps.datasets.fields import TableFile
from apps.datasets.models import Draft
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.limits import require_size
from fuzzyweb.engine.tables.readers.compression import may_be_table
from fuzzyweb.engine.tables.readers.folds.archives import split_archive, zipped
from fuzzyweb.engine.tables.readers.folds.names import fold_sets, name_of

MOST_DATASETS = 100
MOST_READ_AT_ONCE = 10  # Workers read the others, so that the answer comes soon.


class Refused(NamedTuple):
    """A file that could not even be stored."""

    filename: str
    error: str


def table_files(
    uploads: Sequence[UploadedFile], paths: Sequence[str] = ()
) -> Iterator[TableFile | Refused]:
    """One file for each dataset among the uploads. Each is loaded only when its turn comes.

    Args:
        uploads: The files of a request.
        paths: Where each stands in a folder that was chosen, since a file's name drops that.
    """
    if len(paths) != len(uploads):
        paths = [upload.name or "table" for upload in uploads]
    for name, members in _groups(list(zip(paths, uploads, strict=True))):
        try:
            if len(members) == 1:
                file = TableFile.of(members[0][1])
                if not file.content:
                    raise InputError("The file is empty.")
                for own_name, content in split_archive(file.name, file.content):
                    yield TableFile(own_name, content)
                continue
            if len(dict(members)) < len(members):
                raise InputError("Several of its files have one name. Zip each dataset's files.")
            require_size(sum(upload.size or 0 for _, upload in members), "The set of folds")
            yield TableFile(name, zipped({path: TableFile.of(u).content for path, u in members}))
        except InputError as error:
            yield Refused(name, str(error))


def _groups(files: list[tuple[str, UploadedFile]]) -> Iterator[tuple[str, list[Any]]]:
    """Each dataset's file name and its files."""
    files = [(path, upload) for path, upload in files if "/" not in path or may_be_table(path)]
    joined: set[str] = set()
    for own in fold_sets({path for path, _ in files}):
        paths = {file.path for file in own}
        joined |= paths
        yield f"{name_of(own)}.zip", [file for file in files if file[0] in paths]
    for path, upload in files:
        if path not in joined:
            yield PurePosixPath(path).name, [(path, upload)]


def upload_all(
    owner: User, files: Iterator[TableFile | Refused], options: dict[str, Any] | None = None
) -> list[Draft | Refused]:
    """Save each file with no preview. One that fails does not stop the others."""
    outcomes: list[Draft | Refused] = []
    for count, file in enumerate(files):
        if count == MOST_DATASETS:
            return [*outcomes, Refused("The other files", f"Upload {count} datasets at a time.")]
        if isinstance(file, Refused):
            outcomes.append(file)
            continue
        if count >= MOST_READ_AT_ONCE:
            file.is_large = True
        try:
            outcomes.append(drafts.upload(owner, file, options=options, skips_preview=True))
        except InputError as error:
            outcomes.append(Refused(file.name, str(error)))
    return outcomes


def only_file(files: Iterable[TableFile | Refused]) -> TableFile:
    """The one dataset that an upload must be."""
    first, *others = [*islice(files, 2)] or [Refused("", "Choose a file.")]
    if others:
        raise InputError("These files are several datasets. Give one table, or one set of folds.")
    if isinstance(first, Refused):
        raise InputError(first.error)
    return first
