from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0012_conflicts"),
    ]

    operations = [
        migrations.AddField(
            model_name="searchentry",
            name="scans_left",
            field=models.JSONField(null=True),
        ),
    ]
