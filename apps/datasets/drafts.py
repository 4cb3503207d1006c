"""The life of an upload: stored, read here or on a worker, corrected, and saved as a version."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from apps.core.disk import all_or_nothing
from apps.core.jobs.attempt import Attempt
from apps.core.models import Blob, State
from apps.datasets import corrections, inheriting
from apps.datasets.corrections import Corrected, Options
from apps.datasets.differences import differences
from apps.datasets.fields import TableFile
from apps.datasets.models import Dataset, DatasetVersion, Draft, Reading, name_of
from apps.datasets.storage import add_version, copies, findings, stored_file
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.matching import require_testable
from fuzzyweb.engine.tables.readers.preview import preview, preview_of_workbook
from fuzzyweb.engine.tables.serialization import pack
from fuzzyweb.engine.tables.table import Table

READING_FIELDS = [field.attname for field in Reading._meta.fields if field.name != "created"]
NOTHING_FOUND = {
    name: Draft._meta.get_field(name).get_default()  # type: ignore[union-attr]
    for name in ("packed", "n_rows", "n_columns", "origin", "cautions", "profile", "first_rows")
}


def upload(
    owner: User,
    file: TableFile,
    dataset: Dataset | None = None,
    options: Options | None = None,
    **fields: Any,
) -> Draft:
    """A new file for a dataset inherits the corrections of its current version."""
    fields |= {
        "dataset": dataset,
        "name": dataset.name if dataset else fields.get("name") or name_of(file.name),
        "asked": options or {},
        "inherits": dataset is not None or "to_test" in fields,
    }
    with all_or_nothing():
        stored = stored_file(file.name, file.content)
        draft = Draft.objects.create(owner=owner, is_large=file.is_large, **stored, **fields)
    ReadAttempt.start(draft)
    return draft


def upload_test_file(
    owner: User, file: TableFile, versions: Sequence[DatasetVersion], left_out: Sequence[str]
) -> Draft:
    """A file that is read as the first version was, and saved if it can test them all.

    Args:
        owner: Who uploads it.
        file: The test file, which may hold a single class.
        versions: The datasets that it is to test.
        left_out: The inputs that it need not have.
    """
    if hashlib.sha256(file.content).hexdigest() in (version.checksum for version in versions):
        raise InputError("The test file is the training file, so it would test nothing.")
    to_test = {"versions": [version.pk for version in versions], "left_out": list(left_out)}
    options = {"task": versions[0].task}
    return upload(owner, file, options=options, to_test=to_test, skips_preview=True)


def reopen(owner: User, version: DatasetVersion) -> Draft:
    """A version to correct. For somebody who may not change its dataset, a copy of their own."""
    dataset = version.dataset
    file = TableFile(version.filename, version.content())
    if sheets := version.origin.get("sheets"):  # Opening a workbook may load all of its cells.
        raw_preview = preview_of_workbook(sheets)
    else:
        raw_preview = preview(file.content, version.options.get("encoding"))
    return Draft.objects.create(
        owner=owner,
        dataset=dataset if dataset.may_change(owner) else None,
        name=dataset.name,
        description=dataset.description,
        asked=version.options,
        asked_of=version.own_names,
        state=State.FINISHED,
        is_large=file.is_large,
        raw_preview=raw_preview,
        **{name: getattr(version, name) for name in READING_FIELDS},
    )


def correct(draft: Draft, options: Options) -> Draft:
    """Read the file again. A reading that is still under way can no longer be written."""
    # A column that stands in the same place on another sheet is another column.
    is_same_sheet = options.get("sheet") == draft.asked.get("sheet")
    Draft.objects.filter(pk=draft.pk, version=None).resubmit(
        asked=options, asked_of=draft.asked_of if is_same_sheet else [], skips_preview=False
    )
    ReadAttempt.start(draft)
    return draft


class ReadAttempt(Attempt[Draft]):
    model = Draft

    def work(self) -> None:
        found, packed = _outcome(self.job)
        if packed is None:
            self.fail(found.pop("error"), **found)
            return
        with all_or_nothing():
            self.finish(packed=Blob.store(packed), **found)
            if self.job.skips_preview:
                save(self.job.pk)


def _outcome(draft: Draft) -> tuple[dict[str, Any], bytes | None]:
    """The draft's new fields, and its table if that can be saved."""
    content, asked, names = draft.content(), draft.asked, draft.asked_of
    current = draft.dataset.current if draft.dataset else None
    found: dict[str, Any] = {"raw_preview": preview(content, asked.get("encoding")), "error": ""}
    try:
        if draft.inherits and (earlier := next(iter(draft.tested_versions), current)):
            asked, names = _inherited(draft, earlier, content, found["raw_preview"])
            found |= {"asked": asked, "asked_of": names, "inherits": False}
            found["raw_preview"] = preview(content, asked.get("encoding"))
        (table, asked, applied), refusal = _read(content, asked, names, draft.is_seen)
        found |= findings(table) | {"asked": asked, "options": applied}
        if asked == applied:
            found["asked_of"] = corrections.own_names(table)
        if current and current.checksum != draft.checksum:
            found["cautions"] = [*differences(current, table, applied), *found["cautions"]]
        if refusal:
            raise refusal
        _require_usable(table, draft, applied)
    except (InputError, MemoryError) as error:
        reason = str(error) if isinstance(error, InputError) else "The server ran out of memory."
        return NOTHING_FOUND | found | {"error": reason}, None
    return found, pack(table)


def _require_usable(table: Table, draft: Draft, options: Options) -> None:
    for training in (version.table() for version in draft.tested_versions):
        left_out = [name for name in draft.to_test["left_out"] if name in training]
        require_testable(table, training.without(left_out))
    if not draft.tested_versions:
        # A file of one class can serve as a test file, if that target was asked for.
        table.require_learnable(one_class_will_do="target" in options and not draft.dataset)


def _inherited(
    draft: Draft, current: DatasetVersion, content: bytes, raw_preview: dict[str, Any]
) -> tuple[Options, list[str]]:
    """The corrections that a new file starts with, and the columns that they were made among."""
    asked = inheriting.inherited(current, content, draft.asked)
    sheets = raw_preview.get("sheets", ())
    # Without a preview nobody would see that the sheet is gone, so the reading fails.
    if draft.is_seen or not sheets:
        asked = corrections.with_sheet_among(asked, sheets)
    is_same_sheet = not sheets or current.origin.get("sheet") in (None, asked.get("sheet"))
    return asked, current.own_names if is_same_sheet else []


def _read(
    content: bytes, asked: Options, names: list[str], is_seen: bool
) -> tuple[Corrected, InputError | None]:
    """If only its weight or exposure is refused, the preview still shows the table without them."""
    try:
        return corrections.read(content, asked, names, is_seen), None
    except InputError as refusal:
        plain = corrections.without_role(corrections.without_role(asked, "weight"), "exposure")
        if plain == asked or not is_seen:
            raise
        table, _, applied = corrections.read(content, plain, names)
        return Corrected(table, asked, applied), refusal


def overtaken_by(draft: Draft) -> DatasetVersion | None:
    """The current version, if it was saved after the draft was begun."""
    current = draft.dataset.current if draft.dataset else None
    if not current or current.created <= draft.created:
        return None
    # A program may send several files at once, which are then saved in that order.
    is_in_turn = draft.skips_preview and Draft.objects.filter(version=current, pk__lt=draft.pk)
    return None if is_in_turn else current


class NotOwnerError(InputError):
    """The draft's owner may no longer change its dataset."""


@transaction.atomic
def save(pk: int, shown: str | None = None, replaces: int | None = None) -> DatasetVersion:
    """Make a version of a draft. Saving twice gives one, and so does a change of nothing.

    Args:
        pk: The draft's key.
        shown: The `corrections.digest` of the reading that its owner saw.
        replaces: The key of a newer version that its owner was told of.
    """
    draft = Draft.objects.select_for_update().get(pk=pk)
    if draft.version:
        return draft.version
    if draft.state != State.FINISHED:
        raise InputError(draft.error or "The file is still being read.")
    if shown and shown != corrections.digest(draft.options):
        raise InputError("The page was out of date. Check the reading below, and save again.")
    if draft.dataset_id:
        draft.dataset = Dataset.objects.select_for_update().get(pk=draft.dataset_id)
        _require_may_replace(draft, draft.dataset, replaces)
    naming = {"name": draft.name, "description": draft.description}
    draft.version = _same_version(draft) or add_version(
        draft.dataset or Dataset.objects.create(owner=draft.owner, **naming),
        author=draft.owner,
        **{name: getattr(draft, name) for name in READING_FIELDS},
    )
    draft.packed = None
    draft.save(update_fields=["version", "packed"])
    return draft.version


def _require_may_replace(draft: Draft, dataset: Dataset, replaces: int | None) -> None:
    if not dataset.may_change(draft.owner):
        raise NotOwnerError(f"You may no longer change “{dataset}”, so no version was added to it.")
    if (newer := overtaken_by(draft)) and newer.pk != replaces and not _same_version(draft):
        raise InputError(
            f"Nothing was saved, since version {newer.number} ({newer.filename}) came in meanwhile."
        )


def _same_version(draft: Draft) -> DatasetVersion | None:
    """In the preview, a member has seen any copy that the team has, and wants another."""
    same = copies(draft.checksum)
    if draft.dataset:
        same = same.filter(pk=draft.dataset.current_id or 0)
    elif draft.skips_preview:
        same = same.filter(dataset__owner=draft.owner, dataset__archived=False)
    else:
        return None
    return next((version for version in same if _reads_alike(version, draft)), None)


def _spelt_out(reading: Reading) -> Options:
    """Equal for two readings of a file, whether its target and format were chosen or found."""
    found = {name: reading.origin.get(name) for name in ("sheet", "decimal", "encoding")}
    implied = {"target": reading.target, "task": reading.task, **found}
    return corrections.changed(reading.options, code_page=None) | implied


def _reads_alike(version: DatasetVersion, draft: Draft) -> bool:
    if _spelt_out(version) != _spelt_out(draft):
        return False
    # An earlier release may have read the same file with the same options differently.
    keys = ("name", "kind", "role", "missing", "labels", "max")
    old, new = ([[c.get(key) for key in keys] for c in each.profile] for each in (version, draft))
    return old == new and version.n_rows == draft.n_rows
