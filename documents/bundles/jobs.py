"""Multi-page PDFs are checked for bundles after they are classified, behind all other work."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from core.redacted import Summary
from documents.bundles.detection import propose_starts
from documents.bundles.sheets import read_sheets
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
    unchecked = Document.objects.filter(pk=claim.subject, bundle_starts__isnull=True)
    if (document := unchecked.first()) is None:
        return
    try:
        starts = propose_starts(read_sheets(readable_bytes(document)), _lookup)
    except UnreadableError:
        starts = []
    with claim.completing():
        unchecked.update(bundle_starts=starts)
        after_checking([document.pk])


CHECK_BUNDLE = JobKind("check_bundle", _("Look for several documents in a PDF"), _check, "ocr", priority=-3)


def check_for_bundles(documents: Sequence[Document]) -> None:
    unchecked = (d for d in documents if d.bundle_starts is None and d.page_count > 1)
    CHECK_BUNDLE.enqueue_all(d.pk for d in unchecked if not d.retention_only and not d.is_unreadable)
