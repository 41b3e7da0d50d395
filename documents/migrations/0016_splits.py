import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0015_properties")]

    operations = [
        migrations.CreateModel(
            name="Split",
            fields=[
                ("original", models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name="split", serialize=False, to="documents.document")),
                ("was_example", models.BooleanField()),
                ("was_retention_only", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("link", models.CharField(choices=[("created", "Created"), ("found", "Found"), ("indirect", "Indirect")], max_length=8)),
                ("document", models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="documents.document")),
                ("whole", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.document")),
            ],
        ),
    ]
