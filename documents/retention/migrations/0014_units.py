import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_units"),
        ("retention", "0013_earlier_protection"),
    ]

    operations = [
        migrations.AddField(
            model_name="hold",
            name="units",
            field=models.ManyToManyField(related_name="+", to="core.unit"),
        ),
        migrations.AddField(
            model_name="item",
            name="unit",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="core.unit",
            ),
        ),
        migrations.AlterField(
            model_name="item",
            name="spared",
            field=models.CharField(
                blank=True,
                choices=[
                    ("erased", "It was erased outside this batch."),
                    ("hold", "It is under a legal hold."),
                    ("rule", "Its rule is no longer the one that the batch lists."),
                    ("terms", "Its rule's terms or notes changed after the approval."),
                    ("not_due", "It is no longer due for elimination."),
                    ("override", "It is due only through an override that the approver did not see."),
                    ("example", "It became its template's last example after the execution was ordered."),
                    ("objection", "It was taken out after an objection."),
                    ("question", "A question about its retention waits for an archivist."),
                    ("pages", "A PDF with the same pages is on hold or kept for ever."),
                    ("doubt", "A legal hold may cover it."),
                    ("moved", "It is no longer in a unit of the person who ordered the execution."),
                ],
                max_length=9,
            ),
        ),
    ]
