"""What staff can do to a document, other than give it a template, and what that asks of the archivists."""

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
    """Protect all of a class's documents at once, before anyone can take one out of it."""
    if follow_templates(Document.with_binned.filter(within(node))):
        catch_up()


def follow_bin(documents: Sequence[Document]) -> None:
    """Ask about a record in the bin that something protects: no list of due dates shows it."""
    if binned := [document.pk for document in documents if document.binned_at]:
        ask(documents_of(binned).filter(_protected()), Cause.BINNED)
    outside = documents_of(document.pk for document in documents if not document.binned_at)
    if asked_of(outside, Cause.BINNED).exists():
        close(outside, Cause.BINNED)


def follow_date(document: Document, old: datetime.date | None) -> None:
    """Let an earlier date, or none, wait for an archivist where the later one may put a period off."""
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
    formerly = open_questions().exclude(rule=None).values("document")
    in_custody = Q(custody__dossier__gt="") | Q(custody__override_reason__gt="")
    return Q(record__rule__isnull=False) | Q(pk__in=formerly) | in_custody


def _may_count(document: Document, date: datetime.date) -> bool:
    """Whether the date follows one of its events, or its period has yet to start."""
    events = Event.objects.filter(document__in=with_dossiers([document.pk]), state=Event.State.RECORDED)
    if first := events.aggregate(first=Min("date"))["first"]:
        return bool(first < date)
    return documents_of([document.pk]).filter(_protected()).exists()
