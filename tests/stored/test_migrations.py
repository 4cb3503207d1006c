"""What migrations work out from the fields that release 0.2.0 had."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from django.core.management import call_command

from apps.datasets.models import DatasetVersion
from apps.experiments.models import RunDetail
from apps.experiments.runs.storage import at_size
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.tables.validation.outline import Outline

# What 0.2.0 wrote for the origins that its stored workbench lacks.
ADDED = {
    "edited": {"parent_id": 1, "changes": '["Rule 1 is off."]'},
    "kept": {"parent_id": 1, "method": "compact"},
    "started": {"method": "by-hand"},
}


def test_origins_sizes_and_outlines_are_worked_out(transactional_db, tmp_path):
    backup = shutil.copyfile(Path(__file__).parent / "0.2.0/workbench.backup", tmp_path / "backup")
    with closing(sqlite3.connect(backup)) as database, database:
        database.row_factory = sqlite3.Row
        uploaded = dict(database.execute("SELECT * FROM rulebases_storedmodel").fetchone())
        for name, fields in ADDED.items():
            row = uploaded | fields | {"id": None, "name": name}
            places = ", ".join("?" * len(row))
            database.execute(
                f"INSERT INTO rulebases_storedmodel VALUES ({places})", [*row.values()]
            )
    call_command("restore", backup)

    assert not DatasetVersion.objects.exclude(stored_outline={})
    assert all(each.outline == Outline.of(each.table()) for each in DatasetVersion.objects.all())

    origins = dict(StoredModel.objects.filter(run=None).values_list("name", "origin"))
    assert origins == {name: name for name in ADDED} | {
        "guess": "uploaded",
        "guess on regression-folds": "attached",
        "guess on regression-folds, refitted": "refitted",
    }
    assert set(StoredModel.objects.exclude(run=None).values_list("origin")) == {("learned",)}
    details = RunDetail.objects.exclude(size_choices=[])
    assert details
    for kept in details:
        models = [at_size(kept, n_rules) for n_rules in kept.size_choices]
        assert kept.size_conditions == [model.n_conditions for model in models]
