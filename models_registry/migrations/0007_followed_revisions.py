from django.db import migrations, models


def overhaul(apps, _schema_editor):
    """Waiting documents have no sketches yet, so the next change must reach them all."""
    state = apps.get_model("models_registry", "BaseState").objects
    state.filter(revision=0).update(revision=1)
    state.update(overhauled=models.F("revision") + 1, followed=models.F("revision"))


class Migration(migrations.Migration):

    dependencies = [
        ('models_registry', '0006_preprocessing_versions'),
    ]

    operations = [
        migrations.AddField(
            model_name='basestate',
            name='followed',
            field=models.PositiveBigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='basestate',
            name='overhauled',
            field=models.PositiveBigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='templateclass',
            name='revision',
            field=models.PositiveBigIntegerField(db_default=0, default=0),
        ),
        migrations.RunPython(overhaul, migrations.RunPython.noop),
    ]
