"""There is one reader again. A version that 0.1.0 read keeps its typed table."""

from django.db import migrations


def drop_option(apps, schema_editor):
    for name in ("DatasetVersion", "Draft"):
        rows = apps.get_model("datasets", name).objects.using(schema_editor.connection.alias)
        marked = rows.filter(options__has_key="reader_version")
        for pk, options in list(marked.values_list("pk", "options")):
            del options["reader_version"]
            rows.filter(pk=pk).update(options=options)


class Migration(migrations.Migration):
    dependencies = [("datasets", "0008_own_terms")]
    operations = [migrations.RunPython(drop_option, migrations.RunPython.noop)]
