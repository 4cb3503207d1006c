"""Store an uploaded test file as a dataset, if it can test what was chosen."""

import hashlib
from collections.abc import Sequence

from django.contrib.auth.models import User

from apps.datasets import corrections, inheriting
from apps.datasets.fields import TableFile
from apps.datasets.models import DatasetVersion
from apps.datasets.storage import store_table
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.matching import require_testable
from fuzzyweb.engine.tables.readers.preview import preview
from fuzzyweb.engine.tables.readers.sources import unpacked_size

MOST_UNPACKED = 50_000_000  # bytes


def add_test_file(
    owner: User, file: TableFile, versions: Sequence[DatasetVersion], left_out: Sequence[str]
) -> DatasetVersion:
    """Read a file as the first version was read. One that is refused is not stored.

    Args:
        owner: Who uploads it.
        file: The test file, which may hold a single class.
        versions: The datasets that it is to test.
        left_out: The inputs that it need not have.
    """
    if hashlib.sha256(file.content).hexdigest() in (version.checksum for version in versions):
        raise InputError("The test file is the training file, so it would test nothing.")
    most = max(MOST_UNPACKED, len(file.content))
    if unpacked_size(file.content, most) > most:
        raise InputError(
            "This test file unpacks to too much to be read while you wait. Upload it as a dataset, "
            "and then choose it here."
        )
    options = inheriting.inherited(versions[0], file.content, {"task": versions[0].task})
    options = corrections.with_sheet_among(options, preview(file.content).get("sheets", ()))
    table, _, options = corrections.read(file.content, options, versions[0].own_names)
    for training in (version.table() for version in versions):
        require_testable(table, training.without([name for name in left_out if name in training]))
    return store_table(owner, file.name, file.content, table, options)
