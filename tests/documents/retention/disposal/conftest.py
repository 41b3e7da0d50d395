import datetime
import itertools

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from core.models import Job
from documents.intake import Details, receive_document
from documents.retention.custody.events import record_event
from documents.retention.decisions import confirm_retention
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.batches import approve_batch, submit_batch
from documents.retention.disposal.drafts import draft_batch
from documents.retention.models import Edition
from documents.retention.records import update_record
from documents.retention.schedule.editing import create_rule


@pytest.fixture
def make_rule(db):
    edition = Edition.objects.create(name="Tabela 2020")

    def make(code, **values):
        terms = {"subject": f"Assunto {code}", "current_months": 60, "destination": "elimination"}
        return create_rule(edition, {"code": code, **terms, **values}, None)

    return make


@pytest.fixture
def rule(make_rule):
    heading = make_rule("020", heading=True, notes="Aguardar a aprovação das contas.")
    return make_rule("021", parent=heading, notes="Havendo sinistro, guardar 20 anos.")


@pytest.fixture
def make_record(rule, archivist):
    """A stored file that is never read, filed in `year`."""
    numbers = itertools.count()

    @transaction.atomic
    def make(year=2010, rule=rule, document=None, dated=True, **details):
        filed = datetime.date(year, 3, 1)
        if document is None:
            file = ContentFile(b"%%PDF-1.4 %d" % (number := next(numbers)), f"maria-{number}.pdf")
            document = receive_document(file, Details(date=filed if dated else None, **details), by=None)[0]
            Job.objects.filter(subject=str(document.pk)).delete()
        confirm_retention(update_record(document), rule, by=archivist, reason="Conferido")
        record_event([document.pk], filed, by=archivist)
        Job.objects.filter(kind="suggest").delete()
        return document

    return make


@pytest.fixture
def submitted(archivist):
    def make(*documents, with_notice=False):
        batch = draft_batch([document.pk for document in documents], by=archivist, with_notice=with_notice)
        submit_batch(batch, by=archivist)
        return batch

    return make


@pytest.fixture
def approved(submitted, admin):
    def make(*documents, **options):
        batch = submitted(*documents, **options)
        approve_batch(batch, notes_to_acknowledge(batch), by=admin)
        return batch

    return make


@pytest.fixture
def set_clock(monkeypatch):
    def set_to(moment):
        monkeypatch.setattr(timezone, "now", lambda: datetime.datetime.fromisoformat(f"{moment}Z"))

    return set_to
