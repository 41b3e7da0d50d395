"""Insurers' records, with the templates and values that the jobs would have given them."""

import datetime as dt

from django.db import transaction

from documents.fields.models import Origin, Value
from documents.fields.values import index_values
from documents.hooks import Way, after_classification, obstacles
from documents.models import Document, Status
from documents.retention.custody.events import record_event
from documents.retention.custody.models import Custody, FieldUse
from documents.retention.protection.models import Cause
from documents.retention.protection.questions import open_questions
from models_registry.classes import ensure_class
from tests.documents.retention.records import END, make_record

LONG_AGO = dt.date(2001, 3, 4)


def filed(path, number, rule=None, *, ended=None, **details):
    document = make_record(rule, **details)
    file_under(document, path)
    if ended:
        record_event([document.pk], ended, END, by=None)
    if number:
        give_value(document, "numero", number)
    return document


@transaction.atomic
def file_under(document, path):
    node = ensure_class(path)
    fields = {"dossier_field": "numero", "event_field": "fim", "event_name": END}
    FieldUse.objects.get_or_create(template_class=node, defaults=fields)
    Document.objects.filter(pk=document.pk).update(status=Status.ACCEPTED, template_class=node)
    document.refresh_from_db()
    after_classification(document)


@transaction.atomic
def give_value(document, name, value, origin=Origin.RULE):
    kind = "date" if isinstance(value, dt.date) else "text"
    columns = {"type": kind, "value": str(value), "origin": origin}
    Value.objects.update_or_create(document=document, name=name, defaults=columns)
    index_values(document)


def mixed_pair(rule):
    """As the upgrade leaves two insurers' policies: one has ended, and the other takes its date."""
    pair = filed("aurora/apolice", "77-1", rule, ended=LONG_AGO), filed("boreal/apolice", "77-1", rule)
    Custody.objects.filter(document__in=pair).update(dossier="771", mixed=True)
    record_event([pair[0].pk], LONG_AGO, END, by=None)  # It computes the terms again.
    return pair


def together(*documents):
    keys = [Custody.objects.get(pk=document.pk).dossier for document in documents]
    return all(keys) and len(set(keys)) == 1


def is_asked(document):
    return open_questions().filter(document=document, cause=Cause.NUMBER).exists()


@transaction.atomic
def kept(document, way=Way.ERASURE):
    return obstacles([document], way).get(document.pk, "")
