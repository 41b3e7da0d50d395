"""Indexing a file's properties, such as its title, author and signers, which are on no page."""

import time
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.fulltext.index import PROPERTIES_PAGE, locked_entry, publish, store_pages
from documents.models import Coverage, Document, SearchEntry
from documents.reading import Kind, Reading, UnreadableError
from documents.reading.client import read_properties
from documents.storage.files import original_name, readable_bytes, stored_bytes
from documents.teaching import stored_reading

BATCH = 100
BATCH_SECONDS = 5  # Then the job goes to the back of its queue.
_NAMING_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator")


@dataclass(frozen=True)
class Properties:
    text: str
    whole: bool


def properties_of(document: Document, reading: Reading, data: bytes | None = None) -> Properties:
    """Read a file's properties, from its `data` if that is at hand.

    The reading's metadata counts too, since its parser repairs more damage.
    """
    try:
        lines, whole = _read(document, readable_bytes(document) if data is None else data)
    except (FileNotFoundError, UnreadableError):  # `verify` reports a missing original.
        lines, whole = [], False
    stored = [value for key, value in reading.metadata if key in _NAMING_KEYS]
    return Properties("\n".join(dict.fromkeys([*lines, *stored])), whole)


def _read(document: Document, data: bytes) -> tuple[list[str], bool]:
    if document.kind != Kind.ENVELOPE:
        return read_properties(data, Kind(document.kind))
    inside, whole = read_properties(data, Kind.PDF)
    signers, all_signers = read_properties(stored_bytes(original_name(document.sha256)), Kind.ENVELOPE)
    return inside + signers, whole and all_signers


def _due() -> QuerySet[SearchEntry]:
    return SearchEntry.objects.filter(properties_due=True).defer("words")


def _index_batch(claim: Claim) -> None:
    read, ends = [], time.monotonic() + BATCH_SECONDS
    for seen in _due().select_related("document").order_by("pk")[:BATCH]:
        read.append((seen, properties_of(seen.document, stored_reading(seen.document) or Reading())))
        if time.monotonic() > ends:
            break
    for seen, found in read:
        _store(seen, found)
    with claim.completing():
        if read:
            INDEX_PROPERTIES.enqueue()


@transaction.atomic
def _store(seen: SearchEntry, found: Properties) -> None:
    entry = locked_entry(seen.document)
    if entry is None or entry.digest != seen.digest:
        return
    store_pages(entry, [(PROPERTIES_PAGE, found.text)])
    entry.properties_due = None
    entry.has_gaps |= not found.whole
    if entry.has_gaps and entry.coverage == Coverage.COMPLETE:
        entry.coverage = Coverage.PARTIAL
    entry.save()
    publish(entry)


INDEX_PROPERTIES = JobKind(
    "index_properties", _("Index documents' properties"), _index_batch, "ocr", priority=-6, one_at_a_time=True
)
