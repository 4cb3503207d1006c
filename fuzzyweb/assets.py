"""Static files are served from where their packages put them, with no step to collect them."""

import zlib
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware


class VersionedStorage(StaticFilesStorage):
    """Puts a checksum in each address, so that browsers may keep the file for a year."""

    def url(self, name: str | None) -> str:
        return super().url(name) + _version(name)


@cache
def _version(name: str) -> str:
    found = finders.find(name)
    if not found or not Path(found).is_file():
        return ""
    return f"?v={zlib.crc32(Path(found).read_bytes()):x}"


class CompressionMiddleware(GZipMiddleware):
    """Compresses pages and static files, but leaves a download its length and its speed."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if response.get("Content-Disposition", "").startswith("attachment"):
            return response
        return super().process_response(request, response)
