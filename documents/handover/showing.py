"""A document's readiness, as its page and the API give it."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.db.models import Max

from core.models import User
from documents.access import documents_for, visible
from documents.handover.assessing import MOST_COMPARED, assess
from documents.handover.models import Entry, Handed, State
from documents.handover.readiness import examine
from documents.models import Document

EXPORTS_SHOWN = 3


def public_readiness(documents: Sequence[Document]) -> dict[uuid.UUID, dict[str, Any]]:
    """Assess documents now, and give the API's keys `ready` and `readiness` for each.

    Whoever may see a document may see what it is marked as a copy of.
    """
    ids = [document.pk for document in documents]
    if all(document.just_stored for document in documents):
        findings, exported = dict(zip(ids, examine(documents, {}), strict=True)), {}
    else:
        handed = Handed.objects.filter(document__in=ids).values_list("document")
        findings, exported = assess(ids), dict(handed.annotate(Max("export__created_at")))
    shown = {}
    for pk in ids:
        finding = findings.get(pk)  # It may just have been erased.
        state, reasons = (finding.state, finding.reasons) if finding else (State.ASIDE, [])
        twins = finding.originals if finding and state in (State.DUPLICATE, State.COPY) else []
        readiness = {
            "state": state,
            "reasons": [{"reason": one.code, "message": one.message, "names": one.names} for one in reasons],
            "duplicate_of": next(iter(twins), None),
            "exported_at": exported.get(pk),
        }
        shown[pk] = {"ready": state == State.READY, "readiness": readiness}
    return shown


def card_of(document: Document, viewer: User) -> dict[str, Any]:
    if (finding := assess([document.pk]).get(document.pk)) is None:
        return {}
    handed = Handed.objects.filter(document=document).select_related("export__by").defer("rows")
    entries = Entry.objects.filter(document=document).select_related("profile")
    twins = finding.originals if finding.state in (State.DUPLICATE, State.COPY) else []
    copies = documents_for(viewer).filter(
        standing__original=document, standing__state__in=(State.DUPLICATE, State.COPY)
    )
    return {
        "finding": finding,
        "originals": list(visible(viewer, Document.objects).filter(pk__in=twins).order_by("uploaded_at")),
        "copies": list(copies.order_by("uploaded_at")[:MOST_COMPARED]),
        "exports": list(handed.order_by("-pk")[:EXPORTS_SHOWN]),
        "again": [entry.profile for entry in entries.filter(stage=Entry.Stage.CORRECTED)],
    }
