"""Rules and records for tests of what follows a confirmed period."""

import uuid

from django.core.files.base import ContentFile
from django.db import transaction
from hypothesis import HealthCheck, Phase, settings

from documents.intake import Details, receive_document
from documents.jobs import READ_BACKLOG
from documents.retention.custody.models import Custody
from documents.retention.decisions import confirm_retention
from documents.retention.models import Edition, Record
from documents.retention.records import update_record
from documents.retention.schedule.editing import create_rule

END = "Fim da vigência"
UNSHRUNK = settings(phases=[Phase.generate], suppress_health_check=list(HealthCheck))
"""For state machines, whose failures take many minutes to shrink."""


def make_rule(months=60, event=END, destination="elimination", edition="Tests", **more):
    values = {"current_months": months, "current_event": event, "destination": destination}
    named = {"code": uuid.uuid4().hex[:6], "subject": "Apólices"}
    return create_rule(Edition.objects.get_or_create(name=edition)[0], named | values | more, None)


def make_record(rule=None, name="nota.txt", **details):
    """A stored document that is never read, which is all that a term needs."""
    document, _ = receive_document(ContentFile(uuid.uuid4().hex.encode(), name), Details(**details), by=None)
    READ_BACKLOG.cancel(document.pk)
    with transaction.atomic():
        update_record(document)
    if rule:
        give_rule(document, rule)
    return document


def give_rule(document, rule):
    return confirm_retention(Record.objects.get(pk=document.pk), rule, by=None, reason="Teste")


def term(document):
    return Custody.objects.get(pk=document.pk).term
