"""`manage restore`."""

import shutil
import sqlite3
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from apps.operations import backups


class Command(BaseCommand):
    help = (
        "Fill the database, SQLite or PostgreSQL, from a backup of either. Stop the server first."
    )
    requires_system_checks: list[str] = []  # They would import every page.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a backup, or - for standard input")
        parser.add_argument("--replace", action="store_true", help="replace a database in use")

    def handle(self, *args: Any, file: str, replace: bool, **options: Any) -> str:
        try:
            self.prepare(replace)
            with backups.scratch_file(backups.roomiest_folder()) as piped:
                if file == "-":
                    with piped.open("wb") as copy:
                        shutil.copyfileobj(sys.stdin.buffer, copy)
                backups.restore(piped if file == "-" else Path(file))
        except (OSError, DatabaseError, sqlite3.Error) as error:
            raise CommandError(f"Nothing was restored from {file}: {error}") from None
        return "Restored."

    def prepare(self, replace: bool) -> None:
        backups.upgrade()
        if not User.objects.exists():
            return
        if not replace:
            raise CommandError("This database is in use. To replace all of it, add --replace.")
        self.stdout.write(f"The present contents are kept in {backups.keep_backup('restore')}")
