"""What people do about attachments that were refused, or passed over as decorations."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError
from core.models import User
from documents.access import documents_for
from documents.locking import lock_document
from documents.mail.models import Attachment, Message
from documents.mail.opening import OPEN
from documents.mail.reasons import can_be_taken
from documents.models import Document

CHECKED = Action("message_checked", gettext_lazy("Dealt with a message's refused attachments"))
WANTED = Action("attachment_wanted", gettext_lazy("Took an image of a message as a document"))


def messages_to_check(user: User | None) -> QuerySet[Document]:
    """The messages in which a document may lie unread, until someone has dealt with them."""
    return documents_for(user).filter(pk__in=Message.objects.filter(to_check=True).values("pk"))


@transaction.atomic
def mark_checked(document: Document, *, by: User) -> None:
    lock_document(document)
    if Message.objects.filter(pk=document.pk, to_check=True).update(to_check=False):
        CHECKED.record(by, document.pk)


@transaction.atomic
def take_anyway(document: Document, place: int, *, by: User) -> None:
    """Queue an image that was passed over as a decoration to become a document after all."""
    lock_document(document)
    row = Attachment.objects.filter(message=document.pk, place=place).first()
    if row is None or not can_be_taken(row.reason, row.name):
        raise ConflictError("not_passed_over", _("That image is no longer among those passed over."))
    Attachment.objects.filter(pk=row.pk).update(wanted=True)
    Message.objects.filter(pk=document.pk).update(next_place=0)
    OPEN.enqueue(document.pk)
    WANTED.record(by, document.pk, place=place)
