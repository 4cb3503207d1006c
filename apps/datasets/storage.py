"""Store files, and tables as versions of datasets."""

import hashlib
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from apps.core.disk import all_or_nothing
from apps.core.models import Blob
from apps.datasets.models import Dataset, DatasetVersion, name_of
from fuzzyweb.engine.tables.profiling.profile import first_rows, report
from fuzzyweb.engine.tables.reading import read_table
from fuzzyweb.engine.tables.serialization import pack
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.outline import Outline


def add_dataset(
    owner: User | None,
    filename: str,
    content: bytes,
    name: str = "",
    description: str = "",
    **options: Any,
) -> DatasetVersion:
    """Read a file now, with `read_table`'s options, and store it. Bad input stores nothing."""
    table = read_table(content, **options)
    table.require_learnable()
    found, packed = findings(table), pack(table)
    with all_or_nothing():
        dataset = Dataset.objects.create(
            owner=owner, name=name or name_of(filename), description=description
        )
        return add_version(
            dataset,
            author=owner,
            options=options,
            packed=Blob.store(packed),
            **stored_file(filename, content),
            **found,
        )


def stored_file(filename: str, content: bytes) -> dict[str, Any]:
    """The fields of a `Reading` that describe its file, which is stored unless it already is."""
    checksum = hashlib.sha256(content).hexdigest()
    known = DatasetVersion.objects.filter(checksum=checksum).values_list("file", flat=True).first()
    return {
        "filename": filename.replace("\0", "")[-255:],
        "size": len(content),
        "checksum": checksum,
        "file_id": known or Blob.store(content).pk,
    }


def findings(table: Table) -> dict[str, Any]:
    """The fields of a `Reading` that describe its table."""
    found = report(table)
    return {
        "task": table.task or "",
        "target": table.target or "",
        "task_reason": table.task_reason,
        "n_rows": table.n_rows,
        "n_columns": len(table.columns),
        "n_inputs": len(table.inputs),
        "origin": found["origin"],
        "cautions": found["warnings"],
        "profile": found["columns"],
        "first_rows": first_rows(table),
        "stored_outline": {} if found["problem"] else Outline.of(table).model_dump(),
    }


@transaction.atomic
def add_version(dataset: Dataset, **fields: Any) -> DatasetVersion:
    """Add a version with these fields, and make it the current one."""
    Dataset.objects.select_for_update().get(pk=dataset.pk)  # or two versions could share a number
    dataset.current = dataset.versions.create(number=dataset.versions.count() + 1, **fields)
    dataset.save(update_fields=["current"])
    return dataset.current


def copies(checksum: str) -> QuerySet[DatasetVersion]:
    """The versions that hold this very file, newest first."""
    versions = DatasetVersion.objects.filter(checksum=checksum).select_related("dataset", "author")
    return versions.defer("profile", "first_rows")
