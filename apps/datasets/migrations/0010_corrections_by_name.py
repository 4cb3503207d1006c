from django.db import migrations, models


def keep_corrections(apps, schema_editor):
    drafts = apps.get_model("datasets", "Draft").objects.using(schema_editor.connection.alias)
    drafts.update(asked=models.F("options"))


class Migration(migrations.Migration):
    dependencies = [("datasets", "0009_forget_reader_version")]

    operations = [
        migrations.AddField("draft", "asked", models.JSONField(default=dict)),
        migrations.AddField("draft", "asked_of", models.JSONField(default=list)),
        migrations.AddField("draft", "inherits", models.BooleanField(default=False)),
        migrations.RunPython(keep_corrections, migrations.RunPython.noop),
    ]
