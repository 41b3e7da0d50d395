"""Making documents of a message's attachments.

Each is stored in one transaction with its row, and a place that has a row is never stored anew. So the work
can be cut or repeated anywhere, and brings back nothing that was binned or erased.
"""

import hashlib
import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.errors import RefusedError, UnavailableError
from core.jobs import Claim, JobKind
from core.text import storable
from documents.access import may_see
from documents.fulltext.index import refresh_names
from documents.intake import Details, receive_document, store_file
from documents.jobs import READ
from documents.mail import UNNAMED
from documents.mail.headings import index_headings
from documents.mail.models import Attachment, Message
from documents.mail.reasons import HARMLESS, NOT_STORED, is_refusal
from documents.mail.standing import mark_covers
from documents.models import Document, Status
from documents.reading import MESSAGES, UnreadableError
from documents.reading.attachments import Found, open_message
from documents.reading.letters import Heading
from documents.storage.files import delete_unused_original, original_name, readable_bytes

SLICE_SECONDS = 10  # Then the job goes behind the readings that it queued.
EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)


def queue_opening(document: Document, process: str, retention_only: bool) -> None:
    """Queue a received message to be opened. One that is sent again is reopened only if something is new."""
    asked = {"date": document.date, "process": process, "retention_only": retention_only}
    message, created = Message.objects.get_or_create(document=document, defaults=asked)
    news: dict[str, object] = {"process": process} if process and process != message.process else {}
    if message.retention_only and not retention_only:
        news["retention_only"] = False
    if created or news or message.failed:
        Message.objects.filter(pk=message.pk).update(next_place=0, **news)
        OPEN.enqueue(document.pk, priority=-1 if retention_only else None)


def follow_messages(documents: Sequence[Document]) -> None:
    """Queue the unopened messages that left the bin, or were found to be messages on a second reading."""
    if ids := [one.pk for one in documents if one.kind in MESSAGES and not one.binned_at]:
        Message.objects.bulk_create([Message(document_id=pk) for pk in ids], ignore_conflicts=True)
        unopened = Message.objects.filter(pk__in=ids, next_place__isnull=False)
        OPEN.enqueue_all(unopened.values_list("pk", flat=True))


def _open(claim: Claim) -> None:
    pk = uuid.UUID(claim.subject)
    Message.objects.filter(pk=pk, failed=True, next_place=None).update(next_place=0)  # A retry.
    seen = Message.objects.filter(pk=pk, document__binned_at=None).select_related("document").first()
    if seen is None or (place := seen.next_place) is None:
        return
    try:
        opened = open_message(readable_bytes(seen.document), settings.MAX_UPLOAD_BYTES)
    except UnreadableError:
        with claim.completing():
            _give_up(claim.subject)
        return
    _keep_heading(seen, opened.heading)
    until = time.monotonic() + SLICE_SECONDS
    while place < len(opened.files) and time.monotonic() < until and _take(seen, place, opened.files[place]):
        place += 1
    with claim.completing():
        if (message := _locked(pk)) is None or message.next_place is None:
            return
        if message.next_place < len(opened.files):
            OPEN.enqueue(claim.subject, priority=claim.job.priority)
        else:
            _finish(message, failed=False)


def _locked(pk: uuid.UUID) -> Message | None:
    """Lock a message by its document's row. None if it has gone to the bin or been erased."""
    if not Document.objects.select_for_update().filter(pk=pk).values_list("pk"):
        return None
    return Message.objects.select_related("document").filter(pk=pk).first()


@transaction.atomic
def _keep_heading(seen: Message, heading: Heading) -> None:
    if (message := _locked(seen.pk)) is None:
        return
    message.sender, message.subject, message.sent_at = _cleaned(heading)
    message.save()
    if message.document.filename == UNNAMED and (title := message.subject or message.sender):
        name = title.replace("/", "-").replace("\\", "-")[:200]
        Document.objects.filter(pk=message.pk).update(filename=f"{name}.eml")
        refresh_names(message.document)


def _cleaned(heading: Heading) -> tuple[str, str, datetime | None]:
    """Return a heading's sender, subject and date, ready to store. An impossible date is dropped."""
    sent_at = heading.sent_at
    plausible = sent_at and EARLIEST <= sent_at <= timezone.now() + timedelta(days=2)
    return storable(heading.sender)[:300], storable(heading.subject)[:500], sent_at if plausible else None


def _take(seen: Message, place: int, found: Found) -> bool:
    """Store the file at this place. False if the message has gone, or is no longer at that place."""
    sha256 = ""
    if not found.reason and not seen.attachments.filter(place=place).exists():
        sha256 = hashlib.sha256(found.data).hexdigest()
        store_file(original_name(sha256), ContentFile(found.data))  # Before the lock, since it is slow.
    try:
        with transaction.atomic():
            if (message := _locked(seen.pk)) is None or message.next_place != place:
                return False
            _store(message, place, found)
            Message.objects.filter(pk=message.pk).update(next_place=place + 1)
        return True
    finally:
        if sha256 and not Document.with_binned.filter(sha256=sha256).exists():
            delete_unused_original(sha256)


def _store(message: Message, place: int, found: Found) -> None:
    if row := message.attachments.select_related("document").filter(place=place).first():
        again = row.document is not None and not row.document.binned_at
        if not (found.data and (again or row.wanted)):
            return
    else:
        name = storable(found.path)[-1024:]
        row = Attachment(message=message, place=place, name=name, size=found.size, reason=found.reason)
        if found.forwarded:
            row.forwarded_sender, row.forwarded_subject, row.forwarded_at = _cleaned(found.forwarded)
        if found.reason:
            _pass_over(row, found.reason)
            return
    try:
        with transaction.atomic():
            document = _receive(message, row, found)
    except UnavailableError:
        raise  # Not this file's fault: the job is tried again.
    except RefusedError:
        if row.document is None:
            _pass_over(row, NOT_STORED)
        return
    if row.document is None:
        row.document, row.reason, row.wanted = document, "", False
        row.keeps_heading = message.document.unit == document.unit
        row.save()
        index_headings([document])


def _pass_over(row: Attachment, reason: str) -> None:
    row.reason, row.wanted = reason, False
    row.save()
    if is_refusal(reason):
        Message.objects.filter(pk=row.message_id).update(to_check=True)


def _receive(message: Message, row: Attachment, found: Found) -> Document:
    source = row.document or message.document  # One that is sent again stays in its own unit.
    folder, _slash, name = row.name.rpartition("/")
    path = "/".join(filter(None, (message.document.source_path, folder and row.name)))[-1024:]
    details = Details(path, message.document.external_id, source.unit, message.date, message.process)
    by = message.document.uploaded_by
    if name.startswith(".") or not name:
        name = f"{row.place + 1}{name}"
    return receive_document(
        ContentFile(found.data, name),
        details.with_process(),
        by=by if may_see(by, source) else None,
        retention_only=message.retention_only,
    )[0]


@transaction.atomic
def _give_up(subject: str) -> None:
    if message := _locked(uuid.UUID(subject)):
        _finish(message, failed=True)


def _finish(message: Message, *, failed: bool) -> None:
    """Mark a message as opened, and queue the reading of its own text.

    That comes last, so that the message stays queued until its attachments are documents.
    """
    if failed != message.failed:
        message.to_check = failed or message.attachments.exclude(reason__in=HARMLESS).exists()
    message.next_place, message.failed = None, failed
    message.save()
    mark_covers([message.pk])
    document = message.document
    if document.date is None and message.sent_at and document.status == Status.QUEUED:
        Document.objects.filter(pk=document.pk).update(date=timezone.localdate(message.sent_at))
    if document.status == Status.QUEUED:
        READ.enqueue(document.pk, priority=-1 if message.retention_only else None)


OPEN = JobKind("open_message", _("Open a message's attachments"), _open, on_failure=_give_up)
