import datetime as dt

import pytest

from documents.hooks import Way, obstacles
from documents.models import Document
from documents.retention.custody.events import record_event
from documents.retention.decisions import approve_class_rule
from documents.retention.models import Rule
from documents.retention.protection.answering import Matter, answer_questions
from documents.retention.protection.models import Cause
from documents.retention.protection.questions import open_questions
from models_registry.classes import ensure_class
from tests.documents.retention.records import END, make_rule
from tests.factories import HOME, POLICY, teach, upload

LONG_AGO = dt.date(2001, 3, 4)


@pytest.fixture
def forever(db):
    return make_rule(destination="permanent", subject="Atas")


@pytest.fixture
def brief(db):
    return make_rule(12)


@pytest.fixture
def policy(forever, brief):
    """Permanent through its template. Under the other template's rule it would be long due."""
    approve_class_rule(ensure_class(POLICY), forever, by=None)
    approve_class_rule(ensure_class(HOME), brief, by=None)
    teach(POLICY)
    record_event([(document := upload(POLICY, 1)).pk], LONG_AGO, END, by=None)
    return document


def rule_of(document):
    return Rule.objects.filter(records=document.pk).first()


def asked(document):
    return [(one.cause, one.rule) for one in open_questions().filter(document=document).order_by("pk")]


def erasable(document):
    return not obstacles([Document.with_binned.get(pk=document.pk)], Way.ERASURE)


def answer(document, accept, reason="Conferido", by=None):
    question = open_questions().filter(document=document).earliest("pk")
    matter = Matter(Cause(question.cause), rule_of(document), question.rule)
    among = open_questions().filter(pk=question.pk)
    return answer_questions(matter, among, accept=accept, reason=reason, by=by)
