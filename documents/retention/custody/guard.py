"""Retention's answer to "may this be deleted?", and its part in an erasure."""

import uuid
from collections.abc import Sequence

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from documents.hooks import Way
from documents.models import Document
from documents.retention.custody.holds import held_among
from documents.retention.custody.models import Custody, Event, HeldDocument, Hold
from documents.retention.custody.scheduling import RESCHEDULE_DOSSIER, chunks, lock_custody, terms_of
from documents.retention.custody.terms import State, Term
from documents.retention.models import Destination, Record


def may_delete(documents: Sequence[Document], way: Way) -> dict[uuid.UUID, str]:
    """Why some must stay, computed afresh. Inside a transaction, nothing changes that until it ends."""
    lock_custody()
    ids = [document.pk for document in documents]
    found = _against_binning(ids) if way == Way.BIN else _against_destroying(documents, way)
    return found | dict.fromkeys(held_among(ids), _("It is under a legal hold."))


def hand_over(documents: Sequence[Document]) -> None:
    """A dossier's events stay with the records that remain. A released hold goes with its last document."""
    lock_custody()
    going = {document.pk for document in documents}
    for chunk in chunks(going):
        for pk, dossier in (
            Custody.objects.filter(pk__in=chunk).exclude(dossier="").values_list("pk", "dossier")
        ):
            mates = Custody.objects.filter(dossier=dossier, document__record__rule__isnull=False)
            if heir := next((mate for mate in mates.values_list("pk", flat=True) if mate not in going), None):
                speaks = Event.objects.filter(document=pk, state=Event.State.RECORDED)
                speaks.exclude(document__binned_at__isnull=False, document__record__rule=None).update(
                    document=heir
                )
                RESCHEDULE_DOSSIER.enqueue(heir)
        HeldDocument.objects.filter(document__in=chunk).delete()
    Hold.objects.filter(released_at__isnull=False, held=None).delete()


def why_kept(term: Term) -> str:
    """Empty for a term that has ended in elimination."""
    if term.destination == Destination.PERMANENT:
        return _("It is kept for ever.")
    if term.ends_on is None:
        return _("It has no due date. %(state)s.") % {"state": term.state.label}
    if not term.is_due:
        return _("It must be kept until %(date)s.") % {"date": date_format(term.ends_on, "SHORT_DATE_FORMAT")}
    return ""


def _against_binning(ids: list[uuid.UUID]) -> dict[uuid.UUID, str]:
    """A rule that came with the template says nothing of this one file. It still guards it in the bin."""
    confirmed = Record.objects.filter(rule__isnull=False, by_class_rule=False).values_list("pk", flat=True)
    reason = _("An archivist has confirmed its retention rule, so it goes only by disposal.")
    return {pk: reason for chunk in chunks(ids) for pk in confirmed.filter(pk__in=chunk)}


def _against_destroying(documents: Sequence[Document], way: Way) -> dict[uuid.UUID, str]:
    terms = terms_of(document.pk for document in documents)
    found = {}
    for document in documents:
        term = terms.get(document.pk, Term())
        if way == Way.DISPOSAL or term.state != State.NO_RULE:
            found[document.pk] = why_kept(term)
        elif document.binned_at is None and _shares_a_period(document):
            found[document.pk] = _("It shares the period of its dossier.")
        elif override := _override_of(document):
            found[document.pk] = why_kept(override)
    return {pk: reason for pk, reason in found.items() if reason}


def _override_of(document: Document) -> Term | None:
    """An archivist's order to keep a record outlasts its rule, which a change of template can take away."""
    if (custody := Custody.objects.filter(pk=document.pk).exclude(override_reason="").first()) is None:
        return None
    destination = Destination.PERMANENT if custody.override_permanent else Destination.ELIMINATION
    return Term(State.DATED, custody.override_until, custody.override_until, destination)


def _shares_a_period(document: Document) -> bool:
    dossier = Custody.objects.filter(pk=document.pk).exclude(dossier="").values("dossier")
    return Custody.objects.filter(dossier__in=dossier, document__record__rule__isnull=False).exists()
