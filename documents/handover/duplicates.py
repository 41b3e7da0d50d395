"""What people decide about likely duplicates."""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import fold, storable
from documents.fields.doctypes.following import follow_type
from documents.fields.doctypes.models import TABLE, DocumentType
from documents.fields.models import LONGEST_NAME
from documents.handover.assessing import assess
from documents.handover.following import follow_ids
from documents.handover.keeping import catch_up
from documents.handover.models import Key, State, Verdict
from documents.locking import lock_document
from documents.models import Document

COPY = Action("duplicate_confirmed", gettext_lazy("Said that a document is a copy"))
DIFFERENT = Action("duplicate_dismissed", gettext_lazy("Said that a document is not a copy"))
REOPENED = Action("duplicate_reopened", gettext_lazy("Undid the answer to a likely duplicate"))
KEY_SET = Action("duplicate_key_set", gettext_lazy("Chose a document type's key fields"))


def settle_duplicate(document: Document, *, is_copy: bool, by: User, seen: uuid.UUID | None = None) -> None:
    """Answer for a likely duplicate. `seen` is the document that the person compared it with."""
    catch_up()
    with transaction.atomic():
        lock_document(document)
        finding = assess([document.pk])[document.pk]
        if finding.state != State.DUPLICATE or (seen and seen not in finding.originals):
            message = _("This document is no longer a likely duplicate of that one. Look at it again.")
            raise ConflictError("not_duplicate", message)
        others = [seen or finding.originals[0]] if is_copy else finding.originals
        Verdict.objects.bulk_create(Verdict(document=document, other_id=pk, is_copy=is_copy) for pk in others)
        (COPY if is_copy else DIFFERENT).record(by, document.pk)
        follow_ids([document.pk])
    catch_up()


def reopen_duplicate(document: Document, *, by: User) -> None:
    with transaction.atomic():
        lock_document(document)
        if not Verdict.objects.filter(Q(document=document) | Q(other=document, is_copy=False)).delete()[0]:
            raise ConflictError("not_answered", _("Nobody has said whether this document is a copy."))
        REOPENED.record(by, document.pk)
        follow_ids([document.pk])
    catch_up()


def key_fields(document_type: DocumentType) -> dict[str, str]:
    """The fields that may be chosen for a type's key, by their folded names."""
    members = document_type.members.all()
    return {fold(one.name): one.name for one in members if not one.removed and one.type != TABLE}


def chosen_key(document_type: DocumentType) -> list[str]:
    return Key.objects.filter(pk=document_type.pk).values_list("names", flat=True).first() or []


@transaction.atomic
def set_key(document_type: DocumentType, names: Sequence[str], *, by: User | None) -> None:
    """Choose the fields that identify a document of the type. With none, all its values do."""
    require_every_unit(by)
    known = key_fields(document_type)
    for name in names:
        if fold(name.strip()) not in known:
            message = _("This document type has no field called “%(name)s”.")
            raise RefusedError("no_field", message % {"name": storable(name[:LONGEST_NAME])})
    if (folded := sorted({fold(name.strip()) for name in names})) != chosen_key(document_type):
        Key.objects.update_or_create(document_type=document_type, defaults={"names": folded})
        KEY_SET.record(by, document_type=document_type.pk, fields=len(folded))
        follow_type(document_type)
