from django.db import migrations

from documents.retention.schedule.defaults import ensure_defaults


def add_default_rules(apps, schema_editor):
    ensure_defaults(apps)


class Migration(migrations.Migration):
    dependencies = [("retention", "0001_initial")]

    operations = [migrations.RunPython(add_default_rules, migrations.RunPython.noop)]
