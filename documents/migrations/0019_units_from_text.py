"""Make a unit of each name that documents carry. Spellings of one name take the most usual of them."""

import re
import unicodedata

from django.db import migrations
from django.db.models import Count


def key_of(name):
    return " ".join(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)).casefold().split())


def make_units(apps, schema_editor):
    documents, units = apps.get_model("documents.Document")._base_manager, apps.get_model("core.Unit").objects
    spellings = documents.exclude(unit="").values_list("unit").annotate(count=Count("pk"))
    for name, _count in sorted(spellings, key=lambda row: (-row[1], row[0])):
        key = key_of(name)
        usual = units.get_or_create(key=key, defaults={"name": name})[0].name if key else ""
        if usual != name:
            documents.filter(unit=name).update(unit=usual)


class Migration(migrations.Migration):
    dependencies = [("core", "0005_units"), ("documents", "0018_units")]

    operations = [migrations.RunPython(make_units, migrations.RunPython.noop)]
