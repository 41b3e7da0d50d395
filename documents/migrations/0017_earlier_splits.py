from django.db import migrations
from django.db.models import Q


def describe_splits(apps, schema_editor):
    """Note each earlier split, and queue the job that gives its parts the original's protection."""
    Document, Part, Split = (apps.get_model("documents", name) for name in ("Document", "Part", "Split"))
    documents = Document._base_manager
    cut = documents.exclude(parent=None).order_by("uploaded_at")
    parts = {}
    for parent, pk in cut.values_list("parent", "pk"):
        parts.setdefault(parent, []).append(pk)

    def below(pk):
        return [one for part in parts.get(pk, ()) for one in (part, *below(part))]

    set_aside = Q(retention_only=True, bundle_starts__1__isnull=False)
    for original in list(documents.filter(set_aside | Q(pk__in=cut.values("parent")))):
        decisions = list(original.decisions.filter(undone_at=None).order_by("version"))
        never_matched = not original.predictions.exists()
        Split.objects.create(
            original=original,
            was_example=bool(decisions) and decisions[-1].enrolled,
            was_retention_only=never_matched and (not decisions or decisions[0].before.get("status") == "retention_only"),
        )
        own = parts.get(original.pk, [])
        erased = [None] * (len(original.bundle_starts or ()) - len(own))
        deeper = [one for part in own for one in below(part)]
        Part.objects.bulk_create(
            Part(whole=original, document_id=pk, link=link)
            for link, ids in (("created", own + erased), ("indirect", deeper))
            for pk in ids
        )
        apps.get_model("core", "Job").objects.create(kind="hand_down", subject=str(original.pk), queue="read")


def forget_splits(apps, schema_editor):
    apps.get_model("core", "Job").objects.filter(kind="hand_down").delete()
    for name in ("Part", "Split"):
        apps.get_model("documents", name).objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("documents", "0016_splits"), ("core", "0004_heartbeats")]

    operations = [migrations.RunPython(describe_splits, forget_splits)]
