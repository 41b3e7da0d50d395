from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0007_bin")]

    operations = [
        migrations.AddField(
            model_name="document", name="binned_example", field=models.BooleanField(null=True)
        ),
        migrations.CreateModel(
            name="Leftover",
            fields=[
                ("document_id", models.UUIDField(primary_key=True, serialize=False)),
                ("sha256", models.CharField(max_length=64)),
                ("size", models.PositiveBigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="WatchedFolder",
            fields=[("path", models.CharField(max_length=1024, primary_key=True, serialize=False))],
        ),
    ]
