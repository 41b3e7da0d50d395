"""Note which documents the old names of merged classes stand for. For past merges, the audit log knows."""

import django.db.models.deletion
from django.db import migrations, models

DECIDED = ("class_confirmed", "class_corrected", "class_taught")
MOST_NOTED = 200


def note_past_merges(apps, schema_editor):
    """A name whose documents have all been divided off into one class is pointed at that class."""
    names = ("models_registry.TemplateClass", "models_registry.ClassAlias", "core.AuditEntry", "documents.Document")
    classes, aliases, entries, documents = (apps.get_model(name)._base_manager for name in names)
    MergedDocument = apps.get_model("documents.MergedDocument")
    targets = classes.filter(merged_into__isnull=False).values("merged_into")
    for alias in aliases.filter(template_class__in=targets).exclude(path=""):
        node = alias.template_class
        decided = entries.filter(action__in=DECIDED, details__template=alias.path)
        ids = list(decided.values_list("subject", flat=True)[:MOST_NOTED])
        inside = models.Q(template_class=node) | models.Q(template_class__path__startswith=f"{node.path}/")
        places = dict(documents.filter(inside, pk__in=ids, status="confirmed").values_list("pk", "template_class"))
        MergedDocument.objects.bulk_create(MergedDocument(alias=alias, document_id=pk) for pk in places)
        if len(set(places.values())) == 1:
            aliases.filter(pk=alias.pk).update(template_class=places.popitem()[1])


class Migration(migrations.Migration):

    dependencies = [
        ('core', '0004_heartbeats'),
        ('documents', '0010_runs'),
        ('models_registry', '0005_class_upkeep'),
    ]

    operations = [
        migrations.CreateModel(
            name='MergedDocument',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('alias', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='models_registry.classalias')),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='documents.document')),
            ],
        ),
        migrations.RunPython(note_past_merges, migrations.RunPython.noop),
    ]
