from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("doctypes", "0002_todays_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="member",
            name="role",
            field=models.CharField(blank=True, max_length=8),
        ),
    ]
