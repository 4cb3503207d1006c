"""Static files are served from where their packages put them, with no step to collect them."""

import gzip
import zlib
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from whitenoise.middleware import WhiteNoiseFileResponse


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
    """Compresses pages, and each static file once. A download keeps its length and its speed."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if isinstance(response, WhiteNoiseFileResponse):
            return _static_response(request, response)
        if response.get("Content-Disposition", "").startswith("attachment"):
            return response
        return super().process_response(request, response)


def _static_response(request: HttpRequest, plain: WhiteNoiseFileResponse) -> HttpResponseBase:
    plain["Vary"] = "Accept-Encoding"
    whole_file = plain.status_code == 200 and plain.file_to_stream
    if not whole_file or "gzip" not in request.headers.get("Accept-Encoding", ""):
        return plain
    with plain.file_to_stream as file:
        body = _compressed(file.name, plain["ETag"])
    changed = {"Content-Encoding": "gzip", "Content-Length": len(body)}
    return HttpResponse(body, headers={**plain.headers, **changed})


@cache
def _compressed(path: str, version: str) -> bytes:
    return gzip.compress(Path(path).read_bytes(), compresslevel=6)
