"""The documents that exist get their properties and source paths into the index, by a job."""

from django.db import migrations, models

KIND = "index_properties"


def ask_for_properties(apps, editor):
    if apps.get_model("documents", "SearchEntry").objects.update(properties_due=True):
        apps.get_model("core", "Job").objects.create(kind=KIND, subject="", queue="ocr", priority=-6)


def drop_job(apps, editor):
    apps.get_model("core", "Job").objects.filter(kind__in=[KIND, "read_binned"]).delete()


class Migration(migrations.Migration):
    dependencies = [("documents", "0014_waiting_sketches"), ("core", "0001_initial")]

    operations = [
        # Null and without a default, so that SQLite keeps the table and its triggers.
        migrations.AddField("searchentry", "properties_due", models.BooleanField(null=True)),
        migrations.AddIndex(
            "searchentry",
            models.Index(fields=["document"], name="properties_due", condition=models.Q(properties_due=True)),
        ),
        migrations.RunPython(ask_for_properties, drop_job),
    ]
