"""A database is upgraded in place. `make test-postgres` runs these tests on PostgreSQL."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.urls import reverse
from django.utils import timezone

from apps.core.models import Blob, Chunk
from apps.core.models.blobs import CHUNK_BYTES
from apps.datasets import drafts
from apps.datasets.models import Draft
from apps.operations import backups
from apps.operations.sweep import sweep
from apps.rulebases.models import Batch, StoredModel
from tests.stored.test_earlier_releases import RELEASES, assert_answers, expected

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
LONG = bytes(range(251)) * (CHUNK_BYTES // 100)


def go_back_to(backup):
    """Give the test's database the tables and the rows of the release that made the backup."""
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'DROP TABLE "{table}" {cascade}')
    with backups._opened(backup) as earlier:
        applied = MigrationRecorder(earlier).applied_migrations()
        executor = MigrationExecutor(connection)
        newest = {app: (app, name) for app, name in sorted(applied)}
        state = executor.migrate(list(newest.values()))
        with patch.object(backups, "apps", state.apps):
            backups._replace_rows(earlier, connection)
    ContentType.objects.clear_cache()


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_every_model_answers_as_before(release, transactional_db, tmp_path):
    go_back_to(shutil.copyfile(release / "team.backup", tmp_path / "team.backup"))
    backups.upgrade()
    for _, kept in expected(release):
        assert_answers(StoredModel.objects.get(pk=kept["id"]).rule_base, release, kept)


def test_serve_backs_sqlite_up_before_it_migrates(empty_installation):
    empty_installation.home.mkdir()
    shutil.copyfile(STORED / "team.backup", empty_installation.home / "fuzzyweb.sqlite3")
    server = empty_installation.web()
    (backup,) = empty_installation.home.glob("before-upgrade-*")
    assert str(backup) in server.output
    with closing(sqlite3.connect(backup)) as before:
        tables = {name for (name,) in before.execute("SELECT name FROM sqlite_master")}
    assert "auth_user" in tables
    assert "core_blob" not in tables


def insert(database, table, **row):
    places = ", ".join("?" * len(row))
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({places})"
    return database.execute(statement, list(row.values())).lastrowid


def add_unfinished_work(database):
    """Rows as 0.1.0 wrote them."""
    database.row_factory = sqlite3.Row
    now = f"{timezone.now():%Y-%m-%d %H:%M:%S}"
    common = {"owner_id": 1, "created": now, "heartbeat": now}
    version = dict(database.execute("SELECT * FROM datasets_datasetversion").fetchone())
    draft = {name: version[name] for name in drafts.READING_FIELDS if name in version} | common
    draft |= {"description": "", "glance": "{}", "is_large": 1, "skips_preview": 0}
    draft |= {"revision": 0, "attempts": 1}
    for state in ("waiting", "reading", "read"):
        insert(database, "datasets_draft", **draft, name=state, state=state, error="")
    draft["file_id"] = insert(database, "datasets_blob", data=LONG)
    insert(database, "datasets_draft", **draft, name="refused", state="read", error="No table.")

    batch = common | {"model_id": 1, "error": "", "n_rows": 24, "n_done": 9, "n_uncovered": 0}
    pieces = {
        "running": [(0, (STORED / "rows.csv").read_bytes()), (2, b"half")],
        "finished": [(2, b"first,"), (2, b"second")],
    }
    for state, parts in pieces.items():
        pk = insert(database, "rulebases_batch", **batch, filename=state, state=state, attempt=2)
        for attempt, data in parts:
            insert(database, "rulebases_piece", batch_id=pk, attempt=attempt, data=data)


def test_the_first_releases_unfinished_work_goes_on(transactional_db, client, tmp_path):
    backup = shutil.copyfile(STORED / "team.backup", tmp_path / "team.backup")
    with closing(sqlite3.connect(backup)) as database, database:
        add_unfinished_work(database)
    go_back_to(backup)
    backups.upgrade()
    sweep()
    sweep()

    states = dict(Draft.objects.values_list("name", "state"))
    assert states == dict.fromkeys(["waiting", "reading", "read"], "finished") | {
        "refused": "failed"
    }
    assert drafts.save(Draft.objects.get(name="read").pk).table().n_rows == 60
    refused = Draft.objects.get(name="refused")
    assert refused.content() == LONG
    assert Chunk.objects.filter(blob=refused.file_id).count() == 3
    assert Blob.read(Blob.store(b"new").pk) == b"new"

    client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
    results = {
        batch.filename: client.get(reverse("rulebases:download", args=[batch.pk])).getvalue()
        for batch in Batch.objects.all()
    }
    assert results["finished"] == b"first,second"
    assert len(results["running"].splitlines()) == 25
    assert b"half" not in results["running"]
