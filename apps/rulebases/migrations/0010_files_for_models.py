import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('rulebases', '0009_origin'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveField(model_name='storedmodel', name='is_attached'),
        migrations.RemoveField(model_name='batch', name='created'),
        migrations.RemoveField(model_name='check', name='created'),
        migrations.RenameField(model_name='check', old_name='reading', new_name='options'),
        migrations.AlterModelOptions(
            name='batch',
            options={'default_related_name': 'batches', 'verbose_name': 'file of predictions', 'verbose_name_plural': 'files of predictions'},
        ),
        migrations.AlterModelOptions(
            name='check',
            options={'default_related_name': 'checks', 'ordering': ['-date', '-pk']},
        ),
        migrations.AlterField(
            model_name='batch',
            name='model',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='rulebases.storedmodel'),
        ),
        migrations.AlterField(
            model_name='batch',
            name='owner',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AlterField(
            model_name='check',
            name='model',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='rulebases.storedmodel'),
        ),
    ]
