"""Adding the other spellings to documents that an earlier release indexed, from their stored pages."""

import time

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.fulltext.index import locked_entry, publish, store_pages
from documents.fulltext.properties import BATCH, BATCH_SECONDS
from documents.models import Document, SearchEntry


def _respell_batch(claim: Claim) -> None:
    """Respell the next batch of entries. The job's subject is the last entry that is done."""
    done, ends = None, time.monotonic() + BATCH_SECONDS
    entries = SearchEntry.objects.filter(pk__gt=int(claim.subject or 0)).defer("words")
    for entry in entries.select_related("document").order_by("pk")[:BATCH]:
        _respell(entry.document)
        done = entry.pk
        if time.monotonic() > ends:
            break
    with claim.completing():
        if done:
            RESPELL.enqueue(done)


@transaction.atomic
def _respell(document: Document) -> None:
    """Index a document's stored pages again. Legal holds hear of it, since their searches may now find it."""
    if entry := locked_entry(document):
        store_pages(entry, list(entry.passages.values_list("page", "text")))
        publish(entry)


RESPELL = JobKind(
    "respell", _("Index other spellings of numbers and words"), _respell_batch, "ocr", -6, one_at_a_time=True
)
