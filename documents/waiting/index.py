"""The index of waiting documents by their wording."""

import uuid
from collections.abc import Collection

from django.db import transaction
from django.db.models import Count

from core.redacted import Summary
from documents.models import UNSURE, Document, Extraction
from documents.waiting.models import Band, Sketch
from models_registry.layout.sketches import FEWEST_BANDS, alike, band_keys, sketch


def sketch_documents(ids: Collection[uuid.UUID]) -> None:
    """Index those of the documents that still wait, in place of any sketch of an earlier reading."""
    read = Extraction.objects.filter(pk__in=ids).values_list("pk", "summary", "document__sketch__values")
    made = {
        pk: values
        for pk, summary, stored in read
        if summary and (values := sketch(Summary.from_json(summary))) != bytes(stored or b"")
    }
    if not made:
        return
    with transaction.atomic():
        locked = Document.objects.select_for_update().filter(pk__in=made).order_by("pk")
        waiting = [pk for pk, status in locked.values_list("pk", "status") if status in UNSURE]
        Sketch.objects.filter(pk__in=waiting).delete()
        Sketch.objects.bulk_create(Sketch(document_id=pk, values=made[pk]) for pk in waiting)
        Band.objects.bulk_create(Band(sketch_id=pk, key=key) for pk in waiting for key in band_keys(made[pk]))


def waiting_like(summary: Summary) -> list[uuid.UUID]:
    """Find the waiting documents that share enough wording with a summary. Only its bands are searched."""
    values = sketch(summary)
    hits = Band.objects.filter(key__in=band_keys(values)).values("sketch").annotate(shared=Count("key"))
    near = Sketch.objects.filter(pk__in=hits.filter(shared__gte=FEWEST_BANDS).values("sketch"))
    return alike(values, {pk: bytes(other) for pk, other in near.values_list("pk", "values")})
