"""Taking files in, changing their details, and sending them to be read again."""

import datetime
import hashlib
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError, TooLargeError, UnavailableError
from core.locks import run_unqueued
from core.models import User
from core.text import storable
from documents.bin import restore_documents
from documents.fulltext.index import after_indexing, open_entry, refresh_names
from documents.hooks import AFTER_REDATING, IN_PROCESS, MESSAGE_RECEIVED
from documents.jobs import READ, READ_BACKLOG, RECOGNISE, RECOGNISE_BACKLOG
from documents.locking import lock_document
from documents.models import Document, Extraction, Status
from documents.processes import cleaned_process, process_in_path
from documents.reading import HEAD_BYTES, MESSAGES, PAGED, Kind, Problem, UnreadableError, kind_of, unlock_pdf
from documents.reasons import message_for
from documents.storage.files import (
    delete_derived,
    delete_unused_original,
    lock_original,
    original_name,
    stored_bytes,
    unlocked_name,
)
from documents.units import stored_copy, unit_for

RECEIVED = Action("document_received", gettext_lazy("Uploaded a document"))
DESCRIBED = Action("document_described", gettext_lazy("Changed a document's details"))
UNLOCKED = Action("document_unlocked", gettext_lazy("Unlocked a document"))
SENT_TO_CLASSIFY = Action("document_sent_to_classify", gettext_lazy("Sent a record to be classified"))


@dataclass(frozen=True)
class Details:
    """What the sender knows about a document."""

    source_path: str = ""
    external_id: str = ""
    unit: str = ""
    date: datetime.date | None = None
    process: str = ""

    def with_process(self) -> "Details":
        """Return these details with the process number normalised, or taken from a folder in the path."""
        return replace(
            self, process=cleaned_process(self.process) or process_in_path(self.source_path[-1024:])
        )

    def cleaned(self) -> dict[str, object]:
        """Validate the details, and return those that are columns of `Document`. Raises RefusedError."""
        values = {k: storable(v) if isinstance(v, str) else v for k, v in asdict(self).items()}
        cleaned_process(values.pop("process"))
        for name, value in values.items():
            field = Document._meta.get_field(name)
            try:
                field.run_validators(value)  # type: ignore[union-attr]
            except ValidationError as error:
                label = field.verbose_name  # type: ignore[union-attr]
                raise RefusedError(f"invalid_{name}", f"{label}: {error.messages[0]}") from error
        return values


def check_size(size: int) -> None:
    if size > settings.MAX_UPLOAD_BYTES:
        message = _("The file is larger than the limit of %(limit)d MB.")
        raise TooLargeError("file_too_large", message % {"limit": settings.MAX_UPLOAD_BYTES // 2**20})


def receive_document(
    file: File, details: Details | None = None, *, by: User | None, retention_only: bool = False
) -> tuple[Document, bool]:
    """Store a file and queue its reading. The flag is true for bytes that were already stored.

    Another unit's document with these bytes does not count. If theirs was in the bin, it comes back with
    `restored` set. A PDF that was kept for retention only is classified once it comes without that option;
    the reverse changes nothing.
    """
    check_size(file.size)
    details = details or Details()
    values = details.cleaned()
    values["unit"] = unit = unit_for(details.unit, by)
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    sha256 = digest.hexdigest()
    filename = storable((file.name or "").replace("\\", "/").rpartition("/")[2])[-255:] or "document.pdf"
    file.seek(0)
    kind = kind_of(filename, file.read(HEAD_BYTES))
    form = {
        "filename": filename,
        "kind": kind.value,
        "retention_only": retention_only or kind not in PAGED,
    }
    store_file(original_name(sha256), file)  # Before the lock, since it is slow.

    def register() -> tuple[Document, bool]:
        lock_original(sha256)
        stored = stored_copy(sha256, unit, by)
        document = stored or Document.objects.create(
            sha256=sha256, size=file.size, uploaded_by=by, **form, **values
        )
        # An erasure or a failed upload of the same bytes may have taken the file before the lock.
        store_file(original_name(sha256), file)
        if document.binned_at:
            restore_documents([document.pk], by=by)
            document.refresh_from_db()
            document.restored = True
        if stored is None:
            open_entry(document)
            if kind not in MESSAGES:
                (READ_BACKLOG if document.retention_only else READ).enqueue(document.pk)
            RECEIVED.record(by, document.pk)
        else:
            if _was_mistaken(document, kind):
                _change_kind(document, **form)
                _queue_again(document)
                refresh_names(document)
            _set_details(document, {k: v for k, v in values.items() if v and not getattr(document, k)}, by)
        if process := cleaned_process(details.process):
            for hook in IN_PROCESS:
                hook(document, process, by)
        for opener in MESSAGE_RECEIVED if document.kind in MESSAGES else ():
            opener(document, process, retention_only)
        return document, stored is not None

    try:
        document, known = run_unqueued(register)  # So that uploads go on during a long change.
    except DatabaseError:
        with suppress(DatabaseError, OSError):  # Then the sender's next try adopts the file.
            delete_unused_original(sha256)
        raise
    # A PDF that was split is set aside for good: its parts have the templates.
    if document.retention_only and document.kind in PAGED and not (retention_only or document.bundle_starts):
        _classify_after_all(document, by)
    return document, known


@transaction.atomic
def describe_document(document: Document, details: Details, *, by: User) -> None:
    lock_document(document)
    values = details.cleaned() | {"unit": unit_for(details.unit, by)}
    _set_details(document, {k: v for k, v in values.items() if v != getattr(document, k)}, by)


def unlock_document(document: Document, password: str, *, by: User) -> None:
    """Keep a decrypted working copy beside the original, and read that. The password is not kept."""
    try:
        decrypted = unlock_pdf(stored_bytes(original_name(document.sha256)), password)
    except UnreadableError as error:
        if error.problem is Problem.PASSWORD_NEEDED:
            raise RefusedError("wrong_password", _("That password does not open the PDF.")) from None
        raise RefusedError(error.problem, message_for(error.problem)) from None
    with transaction.atomic():
        lock_document(document)  # So that no erasure misses the copy.
        store_file(unlocked_name(document), ContentFile(decrypted))
        Document.objects.filter(pk=document.pk).update(unlocked=True)
        UNLOCKED.record(by, document.pk)
        _queue_again(document)


@transaction.atomic
def retry_document(document: Document) -> None:
    """Queue an unreadable document to be read again, correcting its kind if that was mistaken."""
    if not document.is_unreadable:
        raise ConflictError("not_unreadable", _("This document has already been read."))
    if _was_mistaken(document, kind := _kind_today(document)):
        _change_kind(document, kind=kind.value, retention_only=document.retention_only or kind not in PAGED)
    _queue_again(document)


def is_worth_retrying(document: Document) -> bool:
    """Whether another reading may succeed: the failure was temporary, or the file's kind was mistaken."""
    if document.reason in ("processing_failed", Problem.TOO_COMPLEX):
        return True
    return document.is_unreadable and _was_mistaken(document, _kind_today(document))


def _kind_today(document: Document) -> Kind:
    try:
        return _stored_kind(document.sha256, "." + document.filename.rpartition(".")[2])
    except OSError:
        return Kind(document.kind)


@lru_cache(maxsize=1024)
def _stored_kind(sha256: str, suffix: str) -> Kind:
    """Find an original's kind. It is cached, since each view of an unreadable document's page asks."""
    with default_storage.open(original_name(sha256)) as file:
        return kind_of(suffix, file.read(HEAD_BYTES))


def _was_mistaken(document: Document, kind: Kind) -> bool:
    """Whether it could not be read under its stored kind, and its name or content now shows another."""
    if kind in (Kind.PDF, document.kind) or (document.status == Status.CONFIRMED and kind not in PAGED):
        return False
    unread = Extraction.objects.filter(document=document, summary__isnull=True)
    if document.kind != Kind.PDF or kind not in (*PAGED, *MESSAGES):  # Perhaps only its name says so.
        unread = unread.filter(reading__problem__in=(Problem.NOT_A_PDF, Problem.WRONG_CONTENT))
    return unread.exists()


def _change_kind(document: Document, **form: object) -> None:
    Document.objects.filter(pk=document.pk).update(**form)
    if not document.unlocked:
        delete_derived(document)  # An envelope that was taken for a PDF may have left garbled pages.


@transaction.atomic
def _classify_after_all(document: Document, by: User | None) -> None:
    """Send a PDF that was kept for retention only to be classified. A person's decision stays."""
    undecided = document.status != Status.CONFIRMED
    if undecided:
        # A job under way would set it aside again.
        for kind in (READ, READ_BACKLOG, RECOGNISE, RECOGNISE_BACKLOG):
            kind.cancel(document.pk)
    lock_document(document)
    if document.retention_only:
        document.retention_only = False
        document.save(update_fields=["retention_only"])
        SENT_TO_CLASSIFY.record(by, document.pk)
    if undecided:
        _queue_again(document)


def _queue_again(document: Document) -> None:
    unreadable = Document.objects.filter(
        pk=document.pk, status__in=(Status.UNREADABLE, Status.RETENTION_ONLY)
    )
    unreadable.update(status=Status.QUEUED, reason="queued", version=F("version") + 1)
    READ.enqueue(document.pk)
    document.refresh_from_db()


def _set_details(document: Document, changes: dict[str, object], by: User | None) -> None:
    if changes:
        date = document.date
        after_indexing([document])  # Whoever listens sees it under its old details a last time.
        Document.objects.filter(pk=document.pk).update(**changes)
        DESCRIBED.record(by, document.pk, fields=sorted(changes))
        document.refresh_from_db()
        for hook in AFTER_REDATING if "date" in changes else ():
            hook(document, date)
        refresh_names(document)


def store_file(name: str, file: File) -> None:
    try:
        if not default_storage.exists(name):
            default_storage.save(name, file)
    except OSError as error:
        message = _("The file could not be stored; the storage may be full. Send it again later.")
        raise UnavailableError("storage_unavailable", message) from error
