"""`manage backup`."""

import shutil
import sqlite3
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from apps.operations.backups import roomiest_folder, snapshot


class Command(BaseCommand):
    help = "Write everything to one file, while the server runs."
    requires_system_checks: list[str] = []  # They would import every page.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a new file, or - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        if file != "-" and Path(file).exists():
            raise CommandError(f"{file} exists already. Choose a new name.")
        try:
            if file == "-":
                with snapshot(roomiest_folder()) as path, path.open("rb") as backup:
                    shutil.copyfileobj(backup, sys.stdout.buffer)
            else:
                # Made where it is to go, and under its name only once it is whole.
                with snapshot(Path(file).absolute().parent) as path:
                    path.chmod(0o600)
                    path.rename(file)
        except (OSError, DatabaseError, sqlite3.Error) as error:
            raise CommandError(f"The backup failed: {error}") from None
