"""The year under which a record stands on the papers."""

import uuid
from collections.abc import Sequence

from django.db.models import Min

from documents.models import Document
from documents.retention.custody.models import Custody, Event


def record_years(documents: Sequence[Document]) -> dict[uuid.UUID, int]:
    """The year of each one's own date, or else of its first recorded event, or else of its dossier's."""
    undated = [document.pk for document in documents if document.date is None]
    recorded = Event.objects.filter(state=Event.State.RECORDED).order_by()
    dossiers = dict(Custody.objects.filter(pk__in=undated).exclude(dossier="").values_list("pk", "dossier"))
    shared = recorded.filter(document__custody__dossier__in=set(dossiers.values()))
    firsts = dict(shared.values_list("document__custody__dossier").annotate(Min("date")))
    days = {pk: firsts[dossier] for pk, dossier in dossiers.items() if dossier in firsts}
    days |= dict(recorded.filter(document__in=undated).values_list("document").annotate(Min("date")))
    days |= {document.pk: document.date for document in documents if document.date}
    return {pk: day.year for pk, day in days.items()}
