"""Splitting a PDF into documents, or saying that it is one."""

from collections.abc import Sequence
from itertools import product
from pathlib import PurePosixPath

from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents import hooks
from documents.bundles.models import Part, Split
from documents.fulltext.index import refresh_names
from documents.intake import Details, receive_document
from documents.jobs import RESCORE
from documents.locking import lock_document
from documents.models import HAS_STARTS, Document
from documents.reading import UnreadableError
from documents.reading.client import run_on_pdf
from documents.reasons import message_for
from documents.recording import set_aside
from documents.storage.files import readable_bytes
from documents.teaching import withdraw_document

SPLIT = Action("bundle_split", gettext_lazy("Split a PDF into documents"))
DISMISSED = Action("bundle_dismissed", gettext_lazy("Kept a PDF as one document"))
MOST_PARTS = 300
_INHERITED = ("source_path", "external_id", "unit", "date")


def suspected_bundles() -> QuerySet[Document]:
    return Document.objects.filter(HAS_STARTS, bundle_starts__1__isnull=False, retention_only=False)


def page_ranges(starts: Sequence[int], page_count: int) -> list[tuple[int, int]]:
    return list(zip(starts, [*(start - 1 for start in starts[1:]), page_count], strict=False))


def split_bundle(document: Document, starts: Sequence[int], *, by: User) -> list[Document]:
    """Make a document of each range, and set the original aside, whole. Doing so twice adds nothing."""
    starts = sorted({1, *starts})
    if starts[0] < 1 or starts[-1] > document.page_count or not 1 < len(starts) <= MOST_PARTS:
        message = _("Mark the first page of each document: from 2 to %(most)d of this PDF's pages.")
        raise RefusedError("invalid_ranges", message % {"most": MOST_PARTS})
    files = _cut(document, starts)  # Before the lock, since it is slow.
    with transaction.atomic():
        lock_document(document)
        if split := Split.objects.filter(original=document).first():
            if starts != document.bundle_starts:
                raise ConflictError("already_split", _("This PDF has already been split at other pages."))
            return [row.document for row in split.parts if row.document]
        parts = _store_parts(document, files, by)
        if was_example := withdraw_document(document):
            RESCORE.enqueue()
        Split.objects.create(
            original=document, was_example=was_example, was_retention_only=document.retention_only
        )
        for hook in hooks.AFTER_SPLIT:
            hook(document, parts, by)
        document.decisions.update(standing=False)
        document.bundle_starts, document.retention_only = starts, True
        document.template_class, document.confidence = None, 0
        document.group = document.claimed_by = document.claimed_until = None
        set_aside(document, None)
        SPLIT.record(by, document.pk, starts=starts)
    return parts


@transaction.atomic
def dismiss_bundle(document: Document, *, by: User) -> None:
    if suspected_bundles().filter(pk=document.pk).update(bundle_starts=[]):
        hooks.after_checking([document.pk])
        DISMISSED.record(by, document.pk)


def fill_details(original: Document, parts: Sequence[Document]) -> None:
    """Give parts, whose rows the caller has locked, those of the original's details that they lack."""
    for part in parts:
        lacking = [name for name in _INHERITED if getattr(original, name) and not getattr(part, name)]
        for name in lacking:
            setattr(part, name, getattr(original, name))
        if lacking:
            part.save(update_fields=lacking)
            refresh_names(part)


def _store_parts(document: Document, files: Sequence[ContentFile], by: User) -> list[Document]:
    details = Details(**{name: getattr(document, name) for name in _INHERITED})
    links = {}
    for file in files:
        part, duplicate = receive_document(file, details, by=by)
        if not duplicate:
            Document.objects.filter(pk=part.pk).update(parent=document, bundle_starts=[])
            part.refresh_from_db()
        # The bytes may also be those of a part that an undo left in the bin.
        links[part] = Part.Link.CREATED if part.parent_id == document.pk else Part.Link.FOUND
    above = set(Part.objects.filter(document=document).values_list("whole", flat=True))
    below = set(
        Part.objects.filter(whole__in=list(links)).exclude(document=None).values_list("document", flat=True)
    )
    indirect = {*product(above, (part.pk for part in links)), *product({document.pk, *above}, below)}
    Part.objects.bulk_create(
        [Part(whole=document, document=part, link=link) for part, link in links.items()]
        + [Part(whole_id=whole, document_id=pk, link=Part.Link.INDIRECT) for whole, pk in indirect]
    )
    return list(links)


def _cut(document: Document, starts: Sequence[int]) -> list[ContentFile]:
    stem = PurePosixPath(document.filename).stem[:230]
    try:
        data = readable_bytes(document)
        return [
            ContentFile(run_on_pdf("cut_pages", data, first=first, last=last), f"{stem} ({first}-{last}).pdf")
            for first, last in page_ranges(starts, document.page_count)
        ]
    except UnreadableError as error:
        raise RefusedError(error.problem, message_for(error.problem)) from None
