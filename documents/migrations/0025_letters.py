"""The DOCX and ODT files that exist are read again by a job, for their embedded text and notes."""

from django.db import migrations

KIND = "reread_letters"


def ask_for_letters(apps, editor):
    if apps.get_model("documents", "Document")._base_manager.filter(kind__in=["docx", "odt"]).exists():
        apps.get_model("core", "Job").objects.create(kind=KIND, subject="", queue="ocr", priority=-6)


def drop_job(apps, editor):
    apps.get_model("core", "Job").objects.filter(kind=KIND).delete()


class Migration(migrations.Migration):
    dependencies = [("documents", "0024_bundles_index"), ("core", "0001_initial")]

    operations = [migrations.RunPython(ask_for_letters, drop_job)]
