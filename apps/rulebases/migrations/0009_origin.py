from django.db import migrations, models
from django.db.models import Case, Value, When


def infer_origins(apps, schema_editor):
    """As release 0.2.0 worked them out for each page."""
    database = schema_editor.connection.alias
    refitted = apps.get_model("rulebases", "Refit").objects.exclude(version=None).values("version")
    origin = Case(
        When(pk__in=refitted, then=Value("refitted")),
        When(~models.Q(changes=[]), then=Value("edited")),
        When(parent__isnull=False, then=Value("kept")),
        When(is_attached=True, then=Value("attached")),
        When(method="", then=Value("uploaded")),
        When(method="by-hand", then=Value("started")),
        default=Value("learned"),
    )
    apps.get_model("rulebases", "StoredModel").objects.using(database).update(origin=origin)


class Migration(migrations.Migration):

    dependencies = [
        ('rulebases', '0008_refits'),
    ]

    operations = [
        migrations.AddField(
            model_name='storedmodel',
            name='origin',
            field=models.CharField(choices=[('learned', 'Learned'), ('kept', 'Kept'), ('uploaded', 'Uploaded'), ('started', 'Started'), ('attached', 'Attached'), ('edited', 'Edited'), ('refitted', 'Refitted')], default='uploaded', max_length=8),
        ),
        migrations.RunPython(infer_origins),
    ]
