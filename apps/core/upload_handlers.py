"""Receives the uploads that are too large for memory."""

import io
import logging
import tempfile
from contextlib import suppress
from typing import IO, Any, cast

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

from apps.core.disk import spare_bytes
from fuzzyweb.engine.tables.limits import MEGABYTE, limit

logger = logging.getLogger(__name__)


class DroppedFile(UploadedFile):
    """Stands for a file that was too large for the limit or the disk, and so was not kept."""


class Stretch(io.RawIOBase):
    """One upload's bytes in the file that holds all of a request's. They are closed together."""

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file = file
        self._start = start
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        base = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        self._position = min(max(base + offset, 0), self._size)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        if not (left := self._size - self._position):
            return b""
        self._file.seek(self._start + self._position)
        data = self._file.read(left if size is None or size < 0 else min(size, left))
        self._position += len(data)
        return data

    def close(self) -> None:
        self._file.close()
        super().close()


class NamelessFileUploadHandler(FileUploadHandler):
    """Writes to a temporary file with no name, which even a killed process cannot leave behind.

    All of a request's uploads share that file, since a process may have as few as 256 open. It
    takes in the rest of an upload that it cannot keep, or the browser would show no answer.
    """

    spool: IO[bytes] | None = None
    end = 0  # of the uploads that are complete
    is_kept = False  # the upload that is coming in

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.is_kept = True
        try:
            self.folder = settings.FILE_UPLOAD_TEMP_DIR or tempfile.gettempdir()
            self.spool = self.spool or tempfile.TemporaryFile(buffering=0, dir=self.folder)  # noqa: SIM115
        except OSError as error:
            self._drop(error)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        if not (self.spool and self.is_kept):
            return
        if start > limit("megabytes") * MEGABYTE:
            self.upload_interrupted()
        elif spare_bytes(self.folder) < len(raw_data):
            self._drop("the disk is nearly full")
        else:
            try:
                self.spool.seek(self.end + start)
                if self.spool.write(raw_data) < len(raw_data):
                    self._drop("the disk is full")
            except OSError as error:
                self._drop(error)

    def file_complete(self, file_size: int) -> UploadedFile:
        if not (self.spool and self.is_kept):
            return DroppedFile(io.BytesIO(), self.file_name, size=file_size)
        stretch = cast(IO[bytes], Stretch(self.spool, self.end, file_size))
        self.end += file_size
        return UploadedFile(stretch, self.file_name, self.content_type, file_size)

    def upload_interrupted(self) -> None:
        self.is_kept = False
        if self.spool:
            with suppress(OSError):
                self.spool.truncate(self.end)

    def upload_complete(self) -> None:
        if self.spool and not self.end:  # No upload will read from it, or close it.
            self.spool.close()

    def _drop(self, reason: object) -> None:
        logger.error("An upload cannot be written to the temporary folder: %s", reason)
        self.upload_interrupted()
