"""Records that share a policy or process number."""

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import fold, storable
from documents.models import Document
from documents.retention.custody.holds import held_among
from documents.retention.custody.models import LONGEST_NUMBER, Custody
from documents.retention.custody.scheduling import lock_custody, reschedule

CHANGED = Action("dossier_changed", gettext_lazy("Changed a record's dossier"))


def dossier_key(number: str) -> str:
    """Empty for what cannot be a number, such as "000" or "s/n", which would join strangers."""
    key = "".join(filter(str.isalnum, fold(number)))
    return key if len(max(key, number, key=len)) <= LONGEST_NUMBER and set(key) & set("123456789") else ""


def locked_custody(document: Document) -> Custody:
    lock_custody()
    if not Document.with_binned.filter(pk=document.pk).exists():
        raise ConflictError("document_gone", _("This document has been erased."))
    return Custody.objects.get_or_create(document_id=document.pk)[0]


@transaction.atomic
def set_dossier(document: Document, number: str, *, by: User | None) -> None:
    """An empty number takes the record out of its dossier. No field's value changes it afterwards."""
    number = storable(number)
    if number and not dossier_key(number):
        message = _("A dossier's number needs a digit other than 0, and has at most %(most)d characters.")
        raise RefusedError("invalid_dossier", message % {"most": LONGEST_NUMBER})
    custody = locked_custody(document)
    custody.dossier_by_person = True
    if not _move(custody, number):
        raise ConflictError("dossier_held", _("No record leaves a dossier that is under a legal hold."))
    CHANGED.record(by, document.pk, joined=bool(number))


def follow_number(document: Document, number: str) -> None:
    """Join the dossier that a field names. A value that has gone missing takes no record out."""
    custody = locked_custody(document)
    if not custody.dossier_by_person and dossier_key(number) not in ("", custody.dossier):
        _move(custody, storable(number))


def _move(custody: Custody, number: str) -> bool:
    left = Custody.objects.none()
    if custody.dossier not in ("", dossier_key(number)):
        left = Custody.objects.filter(dossier=custody.dossier).exclude(pk=custody.pk)
        if left.exists() and held_among([custody.pk]):
            return False
    custody.dossier, custody.dossier_number = dossier_key(number), number
    custody.save()
    reschedule([custody.pk, *left.values_list("pk", flat=True)[:1]])
    return True
