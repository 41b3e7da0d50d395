from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="AuditHead",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("count", models.PositiveBigIntegerField(default=0)),
                ("hash", models.CharField(default="0" * 64, max_length=64)),
            ],
        ),
        migrations.AddField("auditentry", "uid", models.UUIDField(null=True, unique=True)),
        migrations.AddField("auditentry", "digest", models.CharField(blank=True, max_length=64)),
        migrations.AddField("auditentry", "sequence", models.PositiveBigIntegerField(null=True)),
        migrations.AddField("auditentry", "previous", models.CharField(blank=True, max_length=64)),
        migrations.AddField("auditentry", "hash", models.CharField(blank=True, max_length=64)),
        migrations.AddIndex("auditentry", models.Index(fields=["sequence", "id"], name="core_audit_chain_order")),
    ]
