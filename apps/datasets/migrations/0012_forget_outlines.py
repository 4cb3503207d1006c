"""A year or a clock now counts as time. Each version gets its outline again on first use."""

from django.db import migrations


def forget_outlines(apps, schema_editor):
    for name in ("DatasetVersion", "Draft"):
        rows = apps.get_model("datasets", name).objects.using(schema_editor.connection.alias)
        rows.update(stored_outline={})


class Migration(migrations.Migration):
    dependencies = [("datasets", "0011_test_file_draft")]
    operations = [migrations.RunPython(forget_outlines, migrations.RunPython.noop)]
