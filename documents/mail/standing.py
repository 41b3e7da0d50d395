"""How a message and its attachments affect each other's deletion. A message's original holds their bytes."""

import uuid
from collections.abc import Collection, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from documents.mail.headings import index_headings
from documents.mail.models import Attachment, Message
from documents.mail.reasons import ERASED, HARMLESS
from documents.models import Document


def mark_covers(ids: Collection[uuid.UUID]) -> None:
    """Note which messages are mere cover notes: all their attachments are documents or harmless.

    A cover note needs no retention rule: it goes when its last attachment is disposed of.
    """
    own = Attachment.objects.filter(message=OuterRef("pk"))
    messages = Message.objects.filter(pk__in=ids)
    messages.update(is_cover=False)
    whole = ~Exists(own.exclude(reason__in=HARMLESS)) & Q(failed=False)
    messages.filter(Exists(own.exclude(document=None)), whole).update(is_cover=True)


def messages_holding(ids: Collection[uuid.UUID] | QuerySet[Document]) -> QuerySet[Document]:
    """The messages, in the bin too, whose originals hold these documents."""
    return Document.with_binned.filter(pk__in=Attachment.objects.filter(document__in=ids).values("message"))


def spent_covers(going: Collection[uuid.UUID]) -> QuerySet[Document]:
    """The cover notes that would have no attachment left once these documents have gone."""
    staying = (
        Attachment.objects.filter(message=OuterRef("pk")).exclude(document=None).exclude(document__in=going)
    )
    return messages_holding(going).filter(~Exists(staying), mail__is_cover=True, mail__next_place=None)


def messages_with_erased() -> QuerySet[Document]:
    return Document.with_binned.filter(pk__in=Attachment.objects.filter(reason=ERASED).values("message"))


def unsearched_messages() -> Q:
    """A filter for the messages with files that no search can see into."""
    refused = Attachment.objects.exclude(reason__in=HARMLESS).values("message")
    unopened = Message.objects.filter(Q(failed=True) | Q(next_place__isnull=False)).values("pk")
    return Q(pk__in=refused) | Q(pk__in=unopened)


def follow_erasure(documents: Sequence[Document]) -> None:
    """Remove an erased message's heading from its attachments, and an erased attachment's name from it."""
    ids = [document.pk for document in documents]
    carried = Attachment.objects.filter(message__in=ids)
    if staying := list(
        Document.with_binned.filter(pk__in=carried.values("document")).exclude(pk__in=ids).order_by("pk")
    ):
        carried.delete()
        index_headings(staying)
    rows = Attachment.objects.filter(document__in=ids)
    if messages := set(rows.values_list("message", flat=True)):
        blank = {"name": "", "forwarded_sender": "", "forwarded_subject": "", "forwarded_at": None}
        rows.update(document=None, reason=ERASED, **blank)
        mark_covers(messages)
