"""Multi-page PDFs are checked for bundles after they are classified, behind all other work."""

from collections.abc import Sequence
from contextlib import suppress

from django.utils.translation import gettext_lazy as _

from core.batches import update_rows, while_there_is_time
from core.jobs import Claim, JobKind
from core.redacted import Summary
from documents.bundles.detection import propose_starts
from documents.bundles.sheets import read_sheets
from documents.fulltext.indexing import TOGETHER, first_chunk, store_chunks, unless_erased, waiting_entries
from documents.hooks import after_checking
from documents.models import Document
from documents.reading import UnreadableError
from documents.storage.files import readable_bytes
from models_registry.base import match
from models_registry.layout.match import Match
from models_registry.models import Example


def _lookup(summary: Summary) -> tuple[Match, int]:
    found = match(summary)[0]
    example = Example.objects.filter(pk__in=[candidate.example for candidate in found.candidates[:1]])
    nearest = Document.objects.filter(pk__in=example.values("document_id"))
    return found, nearest.values_list("page_count", flat=True).first() or 0


def _check(claim: Claim) -> None:
    """Look for several documents in each PDF. The pages are indexed too, so that they are read only once."""
    unchecked = Document.objects.filter(bundle_starts__isnull=True)
    wanted = unchecked.filter(pk__in=[job.subject for job in claim.jobs])
    documents, entries = {str(one.pk): one for one in wanted}, waiting_entries(claim)
    checked, chunks = [], []
    for subject in while_there_is_time(claim):
        if (document := documents.get(subject)) is None:
            continue
        sheets = []
        with suppress(UnreadableError), unless_erased(document):
            sheets = read_sheets(data := readable_bytes(document))
        document.bundle_starts = propose_starts(sheets, _lookup)
        checked.append(document)
        if sheets and (entry := entries.get(subject)) and entry.next_page == 1:
            chunks.append(first_chunk(entry, data, [sheet.indexed for sheet in sheets]))
    with claim.completing() as held:
        still = unchecked.filter(pk__in=held).select_for_update(no_key=True).order_by("pk")
        ids = set(still.values_list("pk", flat=True))
        update_rows([document for document in checked if document.pk in ids], "bundle_starts")
        store_chunks([read for read in chunks if str(read.seen.document_id) in held])
        after_checking(document.pk for document in checked)


CHECK_BUNDLE = JobKind(
    "check_bundle", _("Look for several documents in a PDF"), _check, "ocr", priority=-3, together=TOGETHER
)


def check_for_bundles(documents: Sequence[Document]) -> None:
    unchecked = (d for d in documents if d.bundle_starts is None and d.page_count > 1)
    CHECK_BUNDLE.enqueue_all(d.pk for d in unchecked if not d.retention_only and not d.is_unreadable)
