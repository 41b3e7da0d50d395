"""The documents that exist get the other spellings of their numbers and words into the index, by a job."""

from django.db import migrations

KIND = "respell"


def ask_for_spellings(apps, editor):
    if apps.get_model("documents", "SearchEntry").objects.exists():
        apps.get_model("core", "Job").objects.create(kind=KIND, subject="", queue="ocr", priority=-6)


def drop_job(apps, editor):
    apps.get_model("core", "Job").objects.filter(kind=KIND).delete()


class Migration(migrations.Migration):
    dependencies = [("documents", "0022_more_kinds"), ("core", "0001_initial")]

    operations = [migrations.RunPython(ask_for_spellings, drop_job)]
