"""Static files, which the web server collects and compresses as it starts."""

import hashlib
import logging
import zlib
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.management import call_command
from whitenoise.storage import CompressedStaticFilesStorage

# Large files in other packages that no page loads. Compressing them would slow each start.
UNUSED = ["*.map", "widgetbundle.js", "redoc.*", "datasets", "templates", "i18n"]


class VersionedStorage(CompressedStaticFilesStorage):
    """Puts a checksum in each address, so that browsers may keep the file for a year."""

    def url(self, name: str | None) -> str:
        return super().url(name) + _version(name)


def collect_static_files() -> None:
    """Copy and compress the files, unless none has changed since the last start."""
    stamp = Path(settings.STATIC_ROOT) / ".collected"
    sources = _sources()
    if stamp.exists() and stamp.read_text() == sources:
        return
    try:
        options = {"clear": True, "interactive": False, "verbosity": 0}
        call_command("collectstatic", ignore_patterns=UNUSED, **options)
        stamp.write_text(sources)
    except OSError as error:  # On a full disk, people need the pages in order to delete things.
        logging.getLogger(__name__).warning("Static files are served uncompressed: %s", error)
        settings.WHITENOISE_USE_FINDERS = True


def _sources() -> str:
    """A hash of the name, size and time of every static file."""
    found = [
        (name, storage.size(name), storage.get_modified_time(name).timestamp())
        for finder in finders.get_finders()
        for name, storage in finder.list(UNUSED)
    ]
    return hashlib.sha256(repr(sorted(found)).encode()).hexdigest()


@cache
def _version(name: str) -> str:
    found = finders.find(name)
    if not found or not Path(found).is_file():
        return ""
    return f"?v={zlib.crc32(Path(found).read_bytes()):x}"
