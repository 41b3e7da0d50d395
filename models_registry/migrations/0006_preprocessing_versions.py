"""The rows that are there get version 1, which is the database's default."""

from django.db import migrations, models

import models_registry.models


def version():
    return models.PositiveSmallIntegerField(db_default=1, default=models_registry.models.current_preprocessing)


class Migration(migrations.Migration):

    dependencies = [
        ('models_registry', '0005_class_upkeep'),
    ]

    operations = [
        migrations.AddField(model_name='basestate', name='summaries', field=version()),
        migrations.AddField(model_name='modelversion', name='preprocessing', field=version()),
        migrations.AddField(model_name='trainingtext', name='preprocessing', field=version()),
        migrations.AddField(model_name='trainingtext', name='held_out', field=models.BooleanField(null=True)),
    ]
