"""The documents whose values wait for a person, oldest first."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from core.models import User
from documents.access import documents_for
from documents.fields.desk.models import SpotCheck
from documents.fields.desk.screen import label_of
from documents.fields.jobs import follow_document
from documents.fields.models import Value
from documents.fields.values import DOUBTS
from documents.models import CLASSIFIED, Document
from documents.reviewing.queue import CLAIM_LASTS


class Entry(NamedTuple):
    document: Document
    problems: dict[str, list[str]]  # The names of what is in doubt, by reason. With none, it is a spot check.


def queued_documents(viewer: User | None) -> QuerySet[Document]:
    waiting = [Value.objects.filter(flag__gt=""), SpotCheck.objects.filter(checked_at=None)]
    first, *rest = (rows.order_by().values("document") for rows in [*waiting, *_doubts()])
    documents = documents_for(viewer).filter(pk__in=first.union(*rest, all=True), status__in=CLASSIFIED)
    return documents.order_by("uploaded_at", "pk")


def is_doubted(document: Document) -> bool:
    """Whether something other than a value, such as a table or a sum, makes the document wait."""
    return any(rows.filter(document=document).exists() for rows in _doubts())


def entries(documents: Sequence[Document]) -> list[Entry]:
    problems: dict[uuid.UUID, dict[str, list[str]]] = defaultdict(dict)
    for rows in (Value.objects.filter(flag__gt="").order_by("field"), *_doubts()):
        for row in rows.filter(document__in=documents):
            problem = getattr(row, "problem", "") or _("Needs review")
            names = problems[row.document_id].setdefault(str(problem), [])
            names += [label_of(row.name)] if hasattr(row, "name") else []
    return [Entry(document, problems[document.pk]) for document in documents]


@transaction.atomic
def claim_next(reviewer: User, after: Document | None = None) -> Document | None:
    """Claim the waiting document after `after`, or else the first, passing over those of colleagues."""
    now = timezone.now()
    claimed = Document.objects.filter(claimed_by__gt=0)  # Unlike "is not null", this seeks in the index.
    taken = claimed.exclude(Q(claimed_by=reviewer) | Q(claimed_until__lte=now))
    line = queued_documents(reviewer).exclude(pk__in=taken.values("pk"))
    later = line
    if after:
        line = line.exclude(pk=after.pk)
        moment = after.uploaded_at
        later = line.filter(Q(uploaded_at__gt=moment) | Q(uploaded_at=moment, pk__gt=after.pk))
    mine = Document.objects.filter(claimed_by=reviewer, status__in=CLASSIFIED)
    mine.update(claimed_by=None, claimed_until=None)
    if document := later.first() or line.first():
        Document.objects.filter(pk=document.pk).update(claimed_by=reviewer, claimed_until=now + CLAIM_LASTS)
        follow_document(document)  # If its values are out of date, it is read before the rest.
    return document


def _doubts() -> list[QuerySet[Value]]:
    return [rows() for rows in DOUBTS.values()]
