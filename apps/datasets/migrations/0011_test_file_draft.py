from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0010_corrections_by_name'),
    ]

    operations = [
        migrations.AddField(
            model_name='draft',
            name='to_test',
            field=models.JSONField(default=dict),
        ),
    ]
