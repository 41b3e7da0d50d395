"""Takes a folder's new messages, each one once.

The database says what has been taken. Flags are only for people, who may change them. A message's document
and its `Arrival` are stored in one transaction, and the message is marked after that.
"""

import hashlib
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from tempfile import SpooledTemporaryFile

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from core.errors import RefusedError, UnavailableError
from core.models import Unit
from documents.intake import Details, receive_document
from documents.mail import UNNAMED
from documents.mailboxes.faults import Fault, MailboxError
from documents.mailboxes.imap import Folder, Outline, OversizedError, open_folder
from documents.mailboxes.models import STORED, Arrival, Mailbox
from documents.storage.files import lock_original
from documents.units import stored_copy

State = Arrival.State

LISTED_AT_ONCE = 500
BATCH = 25
BATCH_SECONDS = 15  # No further message is begun after this.
SESSION_SECONDS = 600
RETRY_DELAYS = (timedelta(minutes=10), timedelta(hours=6))
MOST_ATTEMPTS = len(RETRY_DELAYS) + 1
IN_MEMORY_BYTES = 2**20


class OvertakenError(Exception):
    """The mailbox was changed, paused or removed during the check, which must store nothing more."""


def take_batch(mailbox: Mailbox) -> bool:
    """Take some of the messages that wait, and say whether more do. Raises MailboxError."""
    with open_folder(mailbox, SESSION_SECONDS) as folder:
        _follow_numbering(mailbox, folder)
        unlisted = _due(mailbox).filter(attempts=0).exists() or _list_new(mailbox, folder)
        if folder.broken:
            return False
        _mark_stored(mailbox, folder)
        deadline = time.monotonic() + BATCH_SECONDS
        for arrival in _due(mailbox).order_by("attempts", "uid")[:BATCH]:
            if not _take(mailbox, folder, arrival):
                return False  # The line may be spoilt, and a server that fails should not be pressed.
            _mark_stored(mailbox, folder)
            if time.monotonic() > deadline:
                break
    return unlisted or _due(mailbox).exists()


def unchanged(mailbox: Mailbox) -> QuerySet[Mailbox]:
    return Mailbox.objects.filter(pk=mailbox.pk, revision=mailbox.revision)


@contextmanager
def _holding(mailbox: Mailbox) -> Iterator[str]:
    """Lock the mailbox, so that two workers take turns, and give its unit's name.

    The unit is locked first, as in a merge, which would otherwise miss the document being made.
    """
    with transaction.atomic():
        unit = Unit.objects.select_for_update().filter(pk=mailbox.unit_id).first()
        same = unchanged(mailbox).filter(numbering=mailbox.numbering)
        if unit is None or same.select_for_update().first() is None:
            raise OvertakenError
        yield unit.name


def _numbered(mailbox: Mailbox) -> QuerySet[Arrival]:
    return mailbox.arrivals.filter(numbering=mailbox.numbering)


def _due(mailbox: Mailbox) -> QuerySet[Arrival]:
    return _numbered(mailbox).filter(state=State.WAITING, not_before__lte=timezone.now())


def _follow_numbering(mailbox: Mailbox, folder: Folder) -> None:
    """Start listing the folder afresh if the server has renumbered its messages."""
    place = (mailbox.host, mailbox.port, mailbox.username, mailbox.folder, folder.validity)
    numbering = hashlib.sha256(repr(place).encode()).hexdigest()
    rewound = 0 < folder.next_uid <= mailbox.listed_up_to  # The server was restored from its own backup.
    if numbering != mailbox.numbering or rewound:
        last = folder.last_uid()
        with _holding(mailbox):
            mailbox.arrivals.exclude(state__in=(*STORED, State.DISMISSED)).delete()
            if numbering == mailbox.numbering:
                _numbered(mailbox).update(numbering=uuid.uuid4().hex)
            unchanged(mailbox).update(numbering=numbering, old_up_to=last, listed_up_to=0)
        mailbox.numbering, mailbox.old_up_to, mailbox.listed_up_to = numbering, last, 0


def _list_new(mailbox: Mailbox, folder: Folder) -> bool:
    """Note the next messages as waiting, and say whether others are still unlisted.

    The start date applies only to what was there at the first look: an old message that a person moves
    into the folder later is meant to be taken.
    """
    first, last = mailbox.listed_up_to + 1, folder.last_uid()
    if first > last:
        return False
    since = mailbox.since if first <= mailbox.old_up_to else None
    end = mailbox.old_up_to if since else last
    # A day earlier, since the server counts days in its own time zone.
    uids = folder.uids(first, end, since and since - timedelta(days=1))
    if len(uids) > LISTED_AT_ONCE:
        uids, end = uids[:LISTED_AT_ONCE], uids[LISTED_AT_ONCE - 1]
    described = folder.outlines(uids) if uids else {}
    if folder.broken:  # The first that is missing may be the cause, so the next look starts after it.
        end = min(set(uids) - set(described), default=end)
        uids = [uid for uid in uids if uid <= end]
    # One that the server would not describe is still tried, and shown if that fails too.
    outlines = [described.get(uid) or Outline(uid, timezone.now(), 0, "") for uid in uids]
    with _holding(mailbox):
        _note(mailbox, [one for one in outlines if not since or timezone.localdate(one.arrived_at) >= since])
        unchanged(mailbox).filter(listed_up_to__lt=end).update(listed_up_to=end)
    return end < last


def _note(mailbox: Mailbox, outlines: list[Outline]) -> None:
    """Record messages as waiting. One that was seen under an earlier numbering keeps its old `Arrival`."""
    listed = set(
        _numbered(mailbox).filter(uid__in=[one.uid for one in outlines]).values_list("uid", flat=True)
    )
    others = Q(mailbox=None) | (Q(mailbox=mailbox) & ~Q(numbering=mailbox.numbering))
    earlier = {
        arrival.label: arrival
        for arrival in Arrival.objects.filter(others, label__in=[one.label for one in outlines if one.label])
    }
    new, renumbered = [], []
    for outline in (one for one in outlines if one.uid not in listed):
        if arrival := earlier.pop(outline.label, None):
            arrival.mailbox, arrival.numbering, arrival.uid = mailbox, mailbox.numbering, outline.uid
            renumbered.append(arrival)
        else:
            new.append(Arrival(mailbox=mailbox, numbering=mailbox.numbering, **outline._asdict()))
    Arrival.objects.bulk_update(renumbered, ["mailbox", "numbering", "uid"], batch_size=100)
    Arrival.objects.bulk_create(new)


def _take(mailbox: Mailbox, folder: Folder, arrival: Arrival) -> bool:
    """Download and store one message. False if that failed."""
    waiting = Arrival.objects.filter(pk=arrival.pk, state=State.WAITING)
    if arrival.size > settings.MAX_UPLOAD_BYTES:
        waiting.update(state=State.TOO_LARGE)
        return True
    if arrival.attempts >= MOST_ATTEMPTS:
        waiting.update(state=State.FAILED)
        return True
    # Counted beforehand, so that a message that kills its worker is given up too.
    if not waiting.filter(attempts=arrival.attempts).update(attempts=F("attempts") + 1):
        return True  # Another worker is at it.
    try:
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as raw:
            if folder.download(arrival.uid, raw):
                _store(mailbox, arrival, raw)
            else:
                waiting.delete()
        return True
    except OversizedError:  # Some servers only estimate sizes.
        waiting.update(state=State.TOO_LARGE)
    except OvertakenError:
        waiting.update(attempts=arrival.attempts)
        raise
    except RefusedError as refusal:
        if isinstance(refusal, UnavailableError) or refusal.code == Fault.STORAGE:
            waiting.update(attempts=arrival.attempts)
            raise MailboxError(Fault.STORAGE) from None
        if arrival.attempts < len(RETRY_DELAYS):
            waiting.update(not_before=timezone.now() + RETRY_DELAYS[arrival.attempts])
        else:
            waiting.update(state=State.FAILED)
    return False


def _store(mailbox: Mailbox, arrival: Arrival, raw: SpooledTemporaryFile[bytes]) -> None:
    size = raw.tell()
    raw.seek(0)
    sha256 = hashlib.file_digest(raw, "sha256").hexdigest()
    digest = hashlib.sha256(f"arrival {sha256}".encode()).hexdigest()  # An erased file's name is not kept.
    with _holding(mailbox) as unit:
        waiting = Arrival.objects.filter(pk=arrival.pk, state=State.WAITING)
        if not waiting.exists():
            return
        lock_original(sha256)
        document = stored_copy(sha256, unit, None)  # Receiving it again would take it out of the bin.
        before = Arrival.objects.filter(Q(mailbox=mailbox) | Q(document=None), digest=digest).first()
        if document or before:
            state, pk = State.KNOWN, document.pk if document else before and before.document_id
        else:
            file = File(raw, UNNAMED)
            file.size = size
            state, pk = State.TAKEN, receive_document(file, Details(unit=unit), by=None)[0].pk
        waiting.update(state=state, document=pk, digest=digest, size=size, mark_due=True)


def _mark_stored(mailbox: Mailbox, folder: Folder) -> None:
    due = _numbered(mailbox).filter(mark_due=True)
    if uids := list(due.values_list("uid", flat=True)[:LISTED_AT_ONCE]):
        folder.mark(uids, read=mailbox.marks_read)
        due.filter(uid__in=uids).update(mark_due=False)
