"""Originals on their way into a download: checked against their SHA-256, and audited as they leave."""

import errno
import hashlib
import io
import shutil
import tempfile
import time
import uuid
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from typing import IO

from django.core.files.storage import default_storage
from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import AuditEntry, User
from core.outages import outage_behind
from documents.models import Document
from documents.search.selection import BATCH, in_batches
from documents.storage.files import original_name

EXPORTED = Action("documents_exported", gettext_lazy("Exported a list of documents"))
ZIPPED = Action("document_zipped", gettext_lazy("Downloaded a document in a ZIP file"))
CUT_SHORT = Action("export_cut_short", gettext_lazy("Began a download that was cut short"))

CHECKED_AHEAD_SECONDS = 5
KEPT_AHEAD_BYTES = 256 * 2**20
SUSPECTS = 20


class FaultyOriginalError(ConflictError):
    """The storage works, and has lost or changed this document's file."""

    def __init__(self, document: Document, code: str, note: str) -> None:
        message = _(
            "Nothing was downloaded, because of “%(name)s”. %(fault)s "
            "An administrator can restore it from a backup."
        )
        super().__init__(code, message % {"name": document.filename, "fault": note})
        self.document, self.note = document, note


class Shipment:
    """One download of a selection's originals. An outage of the storage raises OSError."""

    def __init__(self, selection: QuerySet[Document], format: str, by: User) -> None:
        self.selection, self.format, self.by = selection, format, by
        self.sent = self.left_out = 0
        self._copies = tempfile.TemporaryFile()  # noqa: SIM115  (It has no name, so no kill leaves it behind.)
        self._offsets: dict[uuid.UUID, int] = {}
        weakref.finalize(self, self._copies.close)

    def faults_ahead(self) -> list[FaultyOriginalError]:
        """Check files for a few seconds, while a refusal can still be shown. Refuses an empty selection.

        They are copied meanwhile, so a download that was checked to its end no longer needs the storage.
        Those that cut an earlier download short come first, so that a second try explains the first.
        """
        if not self.selection.exists():
            raise _nothing_to_send()
        cuts = AuditEntry.objects.filter(action=CUT_SHORT.code).exclude(subject="").order_by("-pk")
        suspects = self.selection.filter(pk__in=list(cuts.values_list("subject", flat=True)[:SUSPECTS]))
        faults, ends = {}, time.monotonic() + CHECKED_AHEAD_SECONDS
        for document in chain(suspects, in_batches(self.selection)):
            try:
                if original := _checked(document):
                    self._keep(document, original)
            except FaultyOriginalError as fault:
                faults[document.pk] = fault
            if time.monotonic() >= ends:
                break
        return list(faults.values())

    def batches(self) -> Iterator[list[Document]]:
        documents = in_batches(self.selection)
        while batch := list(islice(documents, BATCH)):
            yield batch
        if not self.sent:
            raise _nothing_to_send()

    def take(self, document: Document) -> IO[bytes] | None:
        """Open a document's original to be sent. None if it has been binned or erased meanwhile."""
        self.left_out += 1
        if original := self._copy_of(document) if document.pk in self._offsets else _checked(document):
            self.sent, self.left_out = self.sent + 1, self.left_out - 1
            ZIPPED.record(self.by, document.pk)
        return original

    @contextmanager
    def audited(self) -> Iterator[None]:
        """Record the export once its last byte has been sent, or else that it was cut short."""
        try:
            yield
        except GeneratorExit:
            self._cut_short("cancelled")
            raise
        except RefusedError as error:
            self._cut_short(error.code, error.document.pk if isinstance(error, FaultyOriginalError) else "")
            # The server logs this, and the refusal's message names a file.
            raise OSError(f"A download was cut short: {error.code}") from None
        except Exception as error:
            self._cut_short(outage_behind(error) or type(error).__name__)
            raise
        finally:
            self._copies.close()
        lacking = {"left_out": self.left_out} if self.left_out else {}
        EXPORTED.record(self.by, format=self.format, documents=self.sent, **lacking)

    def _keep(self, document: Document, original: IO[bytes]) -> None:
        with original:
            if (offset := self._copies.tell()) + document.size <= KEPT_AHEAD_BYTES:
                shutil.copyfileobj(original, self._copies)
                self._copies.flush()
                self._offsets[document.pk] = offset

    def _copy_of(self, document: Document) -> IO[bytes] | None:
        if not Document.objects.filter(pk=document.pk).exists():
            return None
        self._copies.seek(self._offsets[document.pk])
        return io.BytesIO(self._copies.read(document.size))

    def _cut_short(self, reason: str, subject: object = "") -> None:
        with suppress(DatabaseError):
            CUT_SHORT.record(self.by, subject, format=self.format, documents=self.sent, reason=reason)


def _nothing_to_send() -> RefusedError:
    return RefusedError("nothing_selected", _("There are no documents to download in this selection."))


def _checked(document: Document) -> IO[bytes] | None:
    """Open a document's original after checking its SHA-256. None if the document has gone."""
    with ExitStack() as unless_whole:
        try:
            file = unless_whole.enter_context(default_storage.open(original_name(document.sha256)))
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        except FileNotFoundError:
            digest = ""
        except OSError as error:
            raise _outage() from error
        if not Document.objects.filter(pk=document.pk).exists():
            return None
        if not digest:
            if not _storage_has_originals():
                raise _outage()
            raise FaultyOriginalError(document, "original_missing", _("The stored file cannot be opened."))
        if digest != document.sha256:
            note = _("The stored file is not the one that was uploaded.")
            raise FaultyOriginalError(document, "original_changed", note)
        file.seek(0)
        unless_whole.pop_all()
        return file


def _storage_has_originals() -> bool:
    """Whether any original is stored. It tells a lost file from a disk that is not mounted."""
    try:
        return any(default_storage.listdir("originals"))
    except OSError:
        return False


def _outage() -> OSError:
    return OSError(errno.EIO, "The stored originals cannot be read")
