"""The check of rules and holds that comes before every deletion, and the tidying that an erasure needs."""

import uuid
from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q, QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from documents.hooks import Way
from documents.models import Document
from documents.retention.custody.holds import held_among
from documents.retention.custody.models import Custody, Event, HeldDocument, Hold
from documents.retention.custody.scheduling import (
    RESCHEDULE_DOSSIER,
    catch_up,
    chunks,
    documents_of,
    dossiers_of,
    lock_custody,
    terms_of,
    with_dossiers,
)
from documents.retention.custody.terms import State, Term
from documents.retention.models import Destination, Record, Rule
from documents.retention.ordering import covers
from documents.retention.protection.questions import open_questions, undecided, with_mates
from documents.retention.protection.rules import follow_templates


def may_delete(documents: Sequence[Document], way: Way) -> dict[uuid.UUID, str]:
    """For each document that may not be deleted in this way, the reason. Terms are computed afresh.

    Inside a transaction, the answer holds until that ends.
    """
    lock_custody()
    found: dict[uuid.UUID, str] = {}
    for ids in chunks(document.pk for document in documents):
        concerned = with_dossiers(ids)
        if follow_templates(concerned):  # Whatever changed their templates, and whether or not it said so.
            catch_up()
        found |= _against_binning(ids) if way == Way.BIN else _against_destroying(ids, concerned, way)
        found |= dict.fromkeys(held_among(ids), _("It is under a legal hold."))
    return found


def hand_over(documents: Sequence[Document]) -> None:
    """Prepare for the documents' erasure: pass their events to the rest of their dossiers, and unlink holds.

    A released hold is deleted with its last document.
    """
    lock_custody()
    going = {document.pk for document in documents}
    leaving = defaultdict(list)
    for chunk in chunks(going):
        for pk, dossier in dossiers_of(chunk).items():
            leaving[dossier].append(pk)
        HeldDocument.objects.filter(document__in=chunk).delete()
    for dossier, ids in leaving.items():
        mates = Custody.objects.filter(dossier=dossier).values_list("pk", flat=True)[: len(ids) + 1]
        if heir := next((mate for mate in mates if mate not in going), None):
            for chunk in chunks(ids):
                Event.objects.filter(document__in=chunk, state=Event.State.RECORDED).update(document=heir)
            RESCHEDULE_DOSSIER.enqueue(heir)
    Hold.objects.filter(released_at__isnull=False, held=None).delete()


def why_kept(term: Term) -> str:
    """Why a record with this term cannot be eliminated yet; empty if it can."""
    if term.destination == Destination.PERMANENT:
        return _("It is kept for ever.")
    if term.ends_on is None:
        return _("It has no due date. %(state)s.") % {"state": term.state.label}
    if not term.is_due:
        return _("It must be kept until %(date)s.") % {"date": date_format(term.ends_on, "SHORT_DATE_FORMAT")}
    return ""


def _against_binning(ids: list[uuid.UUID]) -> dict[uuid.UUID, str]:
    """For each record that may not go to the bin, the reason: it is permanent, or an archivist confirmed it.

    A rule that only came with the template does not stop it, and goes on protecting it in the bin.
    """
    confirmed = Record.objects.filter(pk__in=ids, rule__isnull=False, by_class_rule=False)
    terms, asked = terms_of(ids), open_questions().filter(document__in=ids)
    permanent = [pk for pk in ids if pk in terms and terms[pk].destination == Destination.PERMANENT]
    permanent += asked.filter(rule__destination=Destination.PERMANENT).values_list("document", flat=True)
    permanent += Custody.objects.filter(pk__in=ids, override_permanent=True).values_list("pk", flat=True)
    return dict.fromkeys(
        permanent, _("It is kept for ever. If it was uploaded by mistake, ask an archivist.")
    ) | dict.fromkeys(
        confirmed.values_list("pk", flat=True),
        _("An archivist has confirmed its retention rule, so it goes only by disposal."),
    )


def _against_destroying(
    ids: list[uuid.UUID], concerned: QuerySet[Document], way: Way
) -> dict[uuid.UUID, str]:
    """For each record that may not be erased or disposed of, the reason."""
    terms = terms_of(ids)
    waiting = undecided() if way == Way.DISPOSAL else _may_be_longer(concerned)
    asked = documents_of(ids).filter(waiting).values_list("pk", flat=True)
    found = dict.fromkeys(asked, _("A question about its retention waits for an archivist."))
    for pk in ids:
        term = terms.get(pk, Term())
        if way == Way.DISPOSAL or term.state != State.NO_RULE:
            reason = why_kept(term)
        elif _shares_a_period(pk):
            reason = _("It shares the period of its dossier.")
        else:
            reason = why_kept(override) if (override := _override_of(pk)) else ""
        if reason:
            found[pk] = reason
    return found


def _may_be_longer(concerned: QuerySet[Document]) -> Q:
    """A filter for records with a question about a rule that may outlast their own, and their dossiers."""
    asked = open_questions().filter(document__in=concerned).exclude(rule=None)
    pairs = set(asked.values_list("document__record__rule", "rule").distinct())
    rules = Rule.objects.in_bulk({pk for pair in pairs for pk in pair if pk})
    for held, rule in pairs:
        if held and covers(rules[held], rules[rule]):
            asked = asked.exclude(document__record__rule=held, rule=rule)
    return with_mates(asked)


def _override_of(pk: uuid.UUID) -> Term | None:
    """The term that a record's override gives by itself, since that still binds once its rule is gone."""
    if (custody := Custody.objects.filter(pk=pk).exclude(override_reason="").first()) is None:
        return None
    destination = Destination.PERMANENT if custody.override_permanent else Destination.ELIMINATION
    return Term(State.DATED, custody.override_until, custody.override_until, destination)


def _shares_a_period(pk: uuid.UUID) -> bool:
    dossier = Custody.objects.filter(pk=pk).exclude(dossier="").values("dossier")
    return Custody.objects.filter(dossier__in=dossier, document__record__rule__isnull=False).exists()
