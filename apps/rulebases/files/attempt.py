"""Applying a model to a file: at once if that is quick, and otherwise on a worker."""

from typing import Any, Generic, TypeVar

from django.contrib.auth.models import User

from apps.core.disk import all_or_nothing
from apps.core.jobs.attempt import Attempt
from apps.core.models import Blob
from apps.datasets.fields import TableFile
from apps.rulebases.limits import MOST_WORK, work_a_row
from apps.rulebases.models import FileForModel, StoredModel

AnyFile = TypeVar("AnyFile", bound=FileForModel)
Found = TypeVar("Found")


class FileAttempt(Attempt[AnyFile], Generic[AnyFile, Found]):
    """A kind of job on a file names its `model`, and defines `read` and `keep`."""

    @staticmethod
    def read(stored: StoredModel, content: bytes, options: dict[str, Any]) -> Found:
        """Do all that may refuse the file, with an `InputError`."""
        raise NotImplementedError

    def keep(self, found: Found) -> None:
        """Store what comes of it, and call `finish`."""
        raise NotImplementedError

    @classmethod
    def submit(
        cls, stored: StoredModel, owner: User, file: TableFile, options: dict, **fields: Any
    ) -> AnyFile:
        """A small file that the model cannot read is refused, and leaves no job."""
        is_large = file.is_large or len(file.content) * work_a_row(stored.rule_base) > MOST_WORK
        found = None if is_large else cls.read(stored, file.content, options)
        job = cls.model(
            model=stored,
            owner=owner,
            filename=file.name[-255:],
            is_large=is_large,
            options=options,
            **fields,
        )
        with all_or_nothing():
            job.file = Blob.store(file.content)
            job.save()
        cls.start(job, found=found)
        return job

    def work(self, found: Found | None = None) -> None:
        job = self.job
        assert job.file_id, "Only a job that is over has no file."
        self.keep(found or self.read(job.model, Blob.read(job.file_id), job.options))

    def finish(self, **fields: Any) -> None:
        super().finish(file=None, **fields)
