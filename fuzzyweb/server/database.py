"""Bringing the database up to date at start."""

from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone


def migrate() -> Path | None:
    """Apply any new migrations. Returns the backup that was made of an SQLite database first."""
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return None
    backup = None
    if connection.vendor == "sqlite" and executor.loader.applied_migrations:
        backup = settings.FUZZYWEB_HOME / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(backup)])
    call_command("migrate", interactive=False, verbosity=0)
    return backup
