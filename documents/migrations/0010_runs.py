"""Move ZIPs and imports out of the registry. They keep their ids, which pages, jobs and the audit log use."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from core.backup.tables import columns_of, continue_after, last_id

JOB_KINDS = {"zip_upload": "unpack_zip", "history_import": "import_table", "backlog_import": "import_table"}


def move(source, target, jobs):
    """A run whose id a report has taken, which can happen only on the way back, gets a new one."""
    last = max(last_id(source), last_id(target))
    moving = source.objects.filter(kind__in=JOB_KINDS)
    for pk in list(moving.values_list("pk", flat=True)):
        row = moving.values(*columns_of(source)).get(pk=pk)
        if target.objects.filter(pk=pk).exists():
            row["id"] = last = last + 1
            jobs.objects.filter(kind=JOB_KINDS[row["kind"]], subject=str(pk)).update(subject=str(last))
        target.objects.create(**row)
    moving.delete()
    if last:
        continue_after(target, last)


def out_of_the_registry(apps, schema_editor):
    move(*map(apps.get_model, ("models_registry.Evaluation", "documents.Run", "core.Job")))


def into_the_registry(apps, schema_editor):
    move(*map(apps.get_model, ("documents.Run", "models_registry.Evaluation", "core.Job")))


class Migration(migrations.Migration):

    dependencies = [
        ('documents', '0009_webhooks'),
        ('models_registry', '0005_class_upkeep'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(db_index=True, max_length=32)),
                ('options', models.JSONField(default=dict)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='waiting', max_length=8)),
                ('progress', models.FloatField(default=0)),
                ('result', models.JSONField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('started_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-id'],
                'abstract': False,
            },
        ),
        migrations.RunPython(out_of_the_registry, into_the_registry),
    ]
