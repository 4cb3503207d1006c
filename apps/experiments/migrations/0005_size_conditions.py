from django.db import migrations, models


def read_from_charts(apps, schema_editor):
    """Release 0.2.0 had them only as the axis of a chart."""
    details = apps.get_model("experiments", "RunDetail").objects.using(schema_editor.connection.alias)
    for pk in list(details.exclude(size_choices=[]).values_list("pk", flat=True)):
        for chart in details.values_list("charts", flat=True).get(pk=pk):
            if chart["x_title"] == "Conditions":
                details.filter(pk=pk).update(size_conditions=chart["x"])


class Migration(migrations.Migration):

    dependencies = [
        ('experiments', '0004_keep_folds'),
    ]

    operations = [
        migrations.AddField(
            model_name='rundetail',
            name='size_conditions',
            field=models.JSONField(default=list),
        ),
        migrations.RunPython(read_from_charts),
    ]
