"""A legal hold on a message keeps its attachments, and one on an attachment keeps the message."""

import uuid
from collections.abc import Iterable, Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from documents import hooks
from documents.mail.models import Attachment
from documents.models import Document
from documents.retention.custody.holds import held_among
from documents.retention.custody.scheduling import chunks, lock_custody


def may_delete(documents: Sequence[Document], _way: hooks.Way) -> dict[uuid.UUID, str]:
    """For each document that a hold on its message or attachment keeps, the reason."""
    lock_custody()
    return kept_for_their_messages(document.pk for document in documents)


def kept_for_their_messages(ids: Iterable[uuid.UUID]) -> dict[uuid.UUID, str]:
    """The same as `may_delete`, without the lock. Documents that are themselves held are left to `guard`."""
    found = {}
    for chunk in chunks(ids):
        rows = Attachment.objects.filter(Q(message__in=chunk) | Q(document__in=chunk)).exclude(document=None)
        pairs = set(rows.values_list("message", "document"))
        held = held_among({pk for pair in pairs for pk in pair}) if pairs else set()
        free = set(chunk) - held
        for message, attachment in pairs:
            if message in held and attachment in free:
                found[attachment] = _("It came in a message that is under a legal hold.")
            elif attachment in held and message in free:
                found[message] = _("One of its attachments is under a legal hold.")
    return found
