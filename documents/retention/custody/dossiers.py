"""Moving one record into or out of a dossier.

An archivist moves it freely. A field's value or a sender moves it only where that shortens no term, and
otherwise raises a question.
"""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import storable
from documents.access import visible
from documents.models import Document
from documents.processes import LONGEST_NUMBER, number_key
from documents.retention.custody import membership
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.numbers import (
    Number,
    documents_of_dossier,
    dossier_for,
    dossiers_for_typed,
    issued_by,
    members_of,
    top_of,
)
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import documents_of, dossiers_of, lock_custody, reschedule
from documents.retention.custody.sharing import require_own_dossiers, sparing_other_units
from documents.retention.protection import questions
from documents.retention.protection.history import note
from documents.retention.protection.models import Act, Cause
from models_registry.classes import class_by_id, within
from models_registry.models import TemplateClass

CHANGED = Action("dossier_changed", gettext_lazy("Changed a record's dossier"))


class AmbiguousNumberError(RefusedError):
    """Several dossiers fit a number."""

    def __init__(self, dossiers: list[str]) -> None:
        super().__init__("ambiguous_dossier", _("Several dossiers have that number. Say whose it is."))
        self.dossiers = dossiers


def dossier_key(number: str) -> str:
    """A number in the form that is compared.

    It is empty for what cannot be a number, such as "000" or "s/n", which would join unrelated records.
    """
    return number_key(number)


def locked_custody(document: Document) -> Custody:
    """Take `lock_custody` and return the document's custody row, creating it if need be."""
    lock_custody()
    if not Document.with_binned.filter(pk=document.pk).exists():
        raise ConflictError("document_gone", _("This document has been erased."))
    return Custody.objects.get_or_create(document_id=document.pk)[0]


@transaction.atomic
def set_dossier(
    document: Document,
    number: str,
    *,
    by: User | None,
    reason: str = "",
    issuer: TemplateClass | None = None,
    beside: Document | None = None,
) -> None:
    """Put a record in the dossier with this number or, if the number is empty, take it out of its dossier.

    No field moves it afterwards. Where several dossiers fit, say whose number it is with `issuer`, or give a
    member of one as `beside`.
    """
    number, reason = storable(number), cleaned_reason(reason, required=False)
    if number and not number_key(number):
        message = _("A dossier's number needs a digit other than 0, and has at most %(most)d characters.")
        raise RefusedError("invalid_dossier", message % {"most": LONGEST_NUMBER})
    custody = locked_custody(document)
    own = Number.typed(Document.with_binned.get(pk=document.pk), number) if number else Number()
    dossier = _meant(custody, own, issuer, beside, by) if number else ""
    if members_of(dossier).filter(number_key=own._replace(process=True).key, in_process=True).exists():
        own = Number(number, None, True)
    elif number and issuer:
        own = Number(number, issuer)
    if dossier and dossier == custody.dossier and not own.issuer and own.key == custody.number_key:
        own = Number.of(custody)._replace(text=number)
    custody.dossier_by_person = True
    _move_on_purpose(custody, own, dossier or (number and membership.new_key(own)), by, reason)


@transaction.atomic
def accept_move(document: Document, detail: dict[str, Any], *, by: User | None, reason: str = "") -> None:
    """Carry out the move that a question of the cause NUMBER describes, and drop that question."""
    custody = locked_custody(document)
    issuer = top_of(class_by_id(detail["issuer"])) if detail.get("issuer") else None
    number = Number(detail["number"], issuer, bool(detail.get("process")))
    custody.dossier_by_sender, custody.dossier_by_person = bool(detail.get("sent")), False
    dossier = _named_by(custody, number) or membership.new_key(number)
    _move_on_purpose(custody, number, dossier, by, cleaned_reason(reason, required=False))


def follow_number(document: Document, number: str, *, corrected: bool = False, may_join: bool = True) -> None:
    """Put a record in the dossier that its field's value names, or ask an archivist.

    An empty value takes no record out. `corrected` says that a person gave the value or changed the template,
    so even a first dossier must shorten nothing. Without `may_join`, joining other records is always a
    question.
    """
    custody, wanted = locked_custody(document), Number.read(document, storable(number))
    if custody.dossier_by_person or custody.dossier_by_sender or not wanted.key:
        return
    if not custody.dossier and not corrected:
        if (dossier := dossier_for(wanted)) and _brings_one_units_event(document, dossier):
            _move_or_ask(custody, wanted, may_join=True)
        else:
            _move(custody, wanted, dossier)
        return
    same = (custody.number_key, custody.in_process) == (wanted.key, wanted.process)
    if not (same and custody.issuer == wanted.issuer):
        # Two issuers that were moved below one heading may well be two still.
        regrouped = same and custody.issuer is not None and custody.issuer.parent_id is not None
        _move_or_ask(custody, wanted, may_join=may_join and not regrouped)
    else:
        _stop_asking(custody)


def follow_process(document: Document, number: str, by: User | None) -> None:
    """Put a record in the process that its sender names, or ask an archivist if it is in another dossier."""
    _put_beside(locked_custody(document), Number(number, None, True), by=by)


def copy_membership(source: Document, targets: Iterable[Document]) -> None:
    """Put the targets in the source's dossier, if it has one. Call inside a transaction.

    A target that is in another dossier, or whose joining would shorten a term, becomes a question.
    """
    original = locked_custody(source)
    for target in targets if original.dossier else ():
        _put_beside(locked_custody(target), Number.of(original), like=original)


def _meant(
    custody: Custody, own: Number, issuer: TemplateClass | None, beside: Document | None, by: User | None
) -> str:
    """The key of the dossier that an archivist means, or an empty one for a new dossier."""
    if beside:
        if dossier := dossiers_of([beside.pk]).get(beside.pk):
            return dossier
        raise ConflictError("no_dossier", _("That record is in no dossier."))
    fitting = dossiers_for_typed(Number(own.text, issuer) if issuer else own)
    if issuer:
        fitting = [key for key in fitting if members_of(key).filter(issued_by(issuer)).exists()] or fitting
    if custody.dossier in fitting:
        return custody.dossier
    if len(fitting) > 1:  # Nobody is asked to choose among dossiers that they cannot see.
        fitting = [key for key in fitting if visible(by, members_of(key)).exists()]
    if len(fitting) > 1:
        raise AmbiguousNumberError(fitting)
    return fitting[0] if fitting else ""


def _brings_one_units_event(document: Document, dossier: str) -> bool:
    """Whether an event that a confined user recorded would come to count for another unit's records."""
    events = Event.objects.filter(document=document, state=Event.State.RECORDED, by__units__isnull=False)
    return events.exists() and documents_of_dossier(dossier).exclude(unit=document.unit).exists()


def _named_by(custody: Custody, number: Number) -> str:
    """The dossier that a number names for this record.

    Its present one wins if another member has the number.
    """
    mates = members_of(custody.dossier).exclude(pk=custody.pk)
    if mates.filter(number_key=number.key, issuer=number.issuer, in_process=number.process).exists():
        return custody.dossier
    return dossier_for(number, besides=custody.dossier)


def _move_or_ask(custody: Custody, number: Number, *, may_join: bool) -> None:
    """Move a record to the number's dossier, or ask if leaving or joining could shorten a term."""
    dossier = _named_by(custody, number)
    if not dossier and _only_changed_hands(custody, number):
        members_of(custody.dossier).filter(issuer=custody.issuer, number_key=number.key).update(
            issuer=number.issuer
        )
        dossier = custody.dossier
    stays = bool(dossier) and dossier == custody.dossier
    if not stays and (
        (dossier and not may_join)
        or (membership.mates_of(custody) and membership.is_protected(custody))
        or membership.joining_shortens(custody, dossier)
    ):
        _ask(custody, number, sent=False)
    else:
        _move(custody, number, dossier)
        _stop_asking(custody)


def _only_changed_hands(custody: Custody, number: Number) -> bool:
    """Whether the whole dossier has come under the number's issuer, as when two templates are merged."""
    if number.issuer is None or custody.in_process or number.key != custody.number_key:
        return False
    alike = (
        members_of(custody.dossier).filter(issuer=custody.issuer)
        if custody.issuer
        else members_of(custody.dossier)
    )
    elsewhere = alike.filter(issuer__isnull=False).exclude(within(number.issuer, "document__template_class"))
    return not elsewhere.exists()


def _put_beside(
    custody: Custody, number: Number, *, like: Custody | None = None, by: User | None = None
) -> None:
    """Put a record in a sender's process, or in the dossier of `like`. Ask where that is not safe."""
    if like is None and members_of(custody.dossier).filter(number_key=number.key, in_process=True).exists():
        return
    dossier = like.dossier if like else dossier_for(number)
    if dossier and dossier == custody.dossier:
        return
    if custody.dossier or custody.dossier_by_person or membership.joining_shortens(custody, dossier):
        _ask(custody, number, sent=True)
        return
    custody.dossier_by_sender = like.dossier_by_sender if like else True
    custody.dossier_by_person = like is not None and like.dossier_by_person
    _move(custody, number, dossier, by)


def _ask(custody: Custody, number: Number, *, sent: bool) -> None:
    issuer = number.issuer and number.issuer.pk
    detail = {"number": number.text, "issuer": issuer, "process": number.process, "sent": sent}
    questions.ask(documents_of([custody.pk]), Cause.NUMBER, detail=detail, shown=str(number))


def _stop_asking(custody: Custody) -> None:
    """Close the question that the record's field raised. One that a sender raised stays open."""
    record = documents_of([custody.pk])
    if questions.asked_of(record, Cause.NUMBER).filter(detail__sent=False).exists():
        questions.close(record, Cause.NUMBER)


def _move(custody: Custody, number: Number, dossier: str, by: User | None = None) -> None:
    """Put a record in the dossier, or in a new one if `dossier` is empty, and compute the terms again."""
    before, old, left = str(Number.of(custody)), custody.dossier, membership.mates_of(custody)
    membership.place(custody, number, dossier or membership.new_key(number))
    if custody.dossier != old:
        note(documents_of([custody.pk]), Act.DOSSIER, before=before, after=str(number), by=by)
        for member in left if membership.changes_nothing(custody) else [custody.pk, *left]:
            membership.reschedule_soon(member)


def _move_on_purpose(custody: Custody, number: Number, dossier: str, by: User | None, reason: str) -> None:
    """Make an archivist's move, which may shorten terms, and write it in the history and the audit log."""
    before, old, record = str(Number.of(custody)), custody.dossier, documents_of([custody.pk])
    if left := membership.mates_of(custody) if dossier != old else []:
        require_own_dossiers(by, record)
        membership.refuse_under_hold(custody.pk)
    with sparing_other_units(by, [documents_of_dossier(dossier)]):
        membership.place(custody, number, dossier)
    questions.asked_of(record, Cause.NUMBER).delete()
    if (old, before) != (dossier, str(number)):
        note(record, Act.DOSSIER, before=before, after=str(number), reason=reason, by=by)
    CHANGED.record(by, custody.pk, joined=bool(dossier))
    reschedule([custody.pk, *left])
