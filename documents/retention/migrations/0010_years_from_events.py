from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce, ExtractYear


def fill_years(apps, schema_editor):
    """Undated records of unfinished batches take the year of their first event, or of their dossier's."""
    Custody, Event, Item = (apps.get_model("retention", name) for name in ("Custody", "Event", "Item"))
    years = Event.objects.filter(state="recorded").order_by("date").values(year=ExtractYear("date"))
    dossier = Custody.objects.filter(pk=OuterRef(OuterRef("document_id"))).exclude(dossier="").values("dossier")
    own = years.filter(document=OuterRef("document_id"))
    shared = years.filter(document__custody__dossier=Subquery(dossier))
    undated = Item.objects.filter(year=None).exclude(batch__state__in=("done", "cancelled"))
    undated.update(year=Coalesce(Subquery(own[:1]), Subquery(shared[:1])))


class Migration(migrations.Migration):
    dependencies = [("retention", "0009_mixed_dossiers")]

    operations = [migrations.RunPython(fill_years, migrations.RunPython.noop)]
