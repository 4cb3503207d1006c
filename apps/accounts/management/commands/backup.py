"""`manage backup`."""

import os
import shutil
import sqlite3
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from apps.accounts.backups import snapshot


class Command(BaseCommand):
    help = "Write everything to one file, while the server runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a new file, or - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        if file != "-" and Path(file).exists():
            raise CommandError(f"{file} exists already. Choose a new name.")
        os.umask(0o077)  # It holds the team's data, password hashes and share links.
        try:
            with snapshot() as path, path.open("rb") as backup:
                if file == "-":
                    shutil.copyfileobj(backup, sys.stdout.buffer)
                else:
                    shutil.move(path, file, copy_function=shutil.copyfile)
        except (OSError, DatabaseError, sqlite3.Error) as error:
            raise CommandError(f"The backup failed: {error}") from None
