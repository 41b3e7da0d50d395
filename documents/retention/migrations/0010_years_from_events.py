from django.db import migrations, models
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce, ExtractYear

SPARED = [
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
]


def fill_years(apps, schema_editor):
    """Undated records of unfinished batches take the year of their first event, or of their dossier's."""
    Custody, Event, Item = (apps.get_model("retention", name) for name in ("Custody", "Event", "Item"))
    years = Event.objects.filter(state="recorded").order_by("date").values(year=ExtractYear("date"))
    dossier = Custody.objects.filter(pk=OuterRef(OuterRef("document_id"))).exclude(dossier="").values("dossier")
    own = years.filter(document=OuterRef("document_id"))
    shared = years.filter(document__custody__dossier=Subquery(dossier))
    undated = Item.objects.filter(year=None).exclude(batch__state__in=("done", "cancelled"))
    undated.update(year=Coalesce(Subquery(own[:1]), Subquery(shared[:1])))


def forget_new_reasons(apps, schema_editor):
    apps.get_model("retention", "Item").objects.filter(spared__in=("question", "pages", "doubt")).update(spared="not_due")


class Migration(migrations.Migration):
    dependencies = [("retention", "0009_mixed_dossiers")]

    operations = [
        migrations.AlterField("item", "spared", models.CharField(blank=True, choices=SPARED, max_length=9)),
        migrations.RunPython(fill_years, forget_new_reasons),
    ]
