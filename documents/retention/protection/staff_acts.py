"""Protecting records when staff move a template, put a document in the bin or change its date."""

import datetime
from collections.abc import Sequence

from django.db.models import Min, Q

from documents.models import Document
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.scheduling import (
    catch_up,
    documents_of,
    lock_custody,
    reschedule,
    with_dossiers,
)
from documents.retention.protection.models import Cause
from documents.retention.protection.questions import ask, asked_of, close, open_questions
from documents.retention.protection.rules import follow_templates
from models_registry.classes import within
from models_registry.models import TemplateClass


def follow_tree(node: TemplateClass) -> None:
    """Give all of a template's documents its rule at once, before anyone can take one out of it."""
    if follow_templates(Document.with_binned.filter(within(node))):
        catch_up()


def follow_bin(documents: Sequence[Document]) -> None:
    """Ask archivists about protected records that went to the bin, where no list of due dates shows them."""
    if binned := [document.pk for document in documents if document.binned_at]:
        ask(documents_of(binned).filter(_protected()), Cause.BINNED)
    outside = documents_of(document.pk for document in documents if not document.binned_at)
    if asked_of(outside, Cause.BINNED).exists():
        close(outside, Cause.BINNED)


def follow_date(document: Document, old: datetime.date | None) -> None:
    """Follow a change of a document's date from `old`.

    An earlier date, or none, becomes a question where it may shorten a period. Meanwhile the old one counts.
    """
    lock_custody()
    one = documents_of([document.pk])
    custody = Custody.objects.filter(pk=document.pk).first()
    latest = max(filter(None, (old, custody.former_date if custody else None)), default=None)
    if latest and (document.date is None or document.date < latest) and _may_count(document, latest):
        Custody.objects.update_or_create(pk=document.pk, defaults={"former_date": latest})
        ask(one, Cause.DATE, detail={"date": str(document.date or "")}, shown=document.date)
    elif custody and custody.former_date:
        Custody.objects.filter(pk=document.pk).update(former_date=None)
        close(one, Cause.DATE)
    reschedule([document.pk])


def _protected() -> Q:
    """A filter for the documents that have a rule, a question about one, a dossier or an override."""
    formerly = open_questions().exclude(rule=None).values("document")
    in_custody = Q(custody__dossier__gt="") | Q(custody__override_reason__gt="")
    return Q(record__rule__isnull=False) | Q(pk__in=formerly) | in_custody


def _may_count(document: Document, date: datetime.date) -> bool:
    """Whether the date could put the period off: it follows an event, or the period has yet to start."""
    events = Event.objects.filter(document__in=with_dossiers([document.pk]), state=Event.State.RECORDED)
    if first := events.aggregate(first=Min("date"))["first"]:
        return bool(first < date)
    return documents_of([document.pk]).filter(_protected()).exists()
