from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retention", "0005_protection"),
    ]

    operations = [
        migrations.AddField(
            model_name="custody",
            name="suspended_days",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="rule",
            name="suspended_by_holds",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="rulechange",
            name="reason",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="custody",
            name="state",
            field=models.CharField(
                choices=[
                    ("no_rule", "No rule is confirmed"),
                    ("dossier", "Another record of its dossier has no rule"),
                    ("incomplete", "A rule must be completed"),
                    ("event", "Waits for an event"),
                    ("proposal", "A later event is proposed"),
                    ("suspended", "The period is suspended by a legal hold"),
                    ("dated", "Has a date"),
                ],
                default="no_rule",
                max_length=10,
            ),
        ),
    ]
