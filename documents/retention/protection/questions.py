"""Opening and closing questions, for any number of records at once. Call under `lock_custody`."""

from typing import Any

from django.db.models import F, Q, QuerySet

from core.inserting import insert_from
from documents.models import Document
from documents.retention.custody.models import Custody
from documents.retention.models import Record, Rule
from documents.retention.protection.history import note
from documents.retention.protection.models import Act, Cause, Question


def open_questions() -> QuerySet[Question]:
    return Question.objects.filter(declined=False)


def in_question() -> Q:
    """A filter for the documents that have an open question."""
    return Q(pk__in=open_questions().values("document"))


def with_mates(questions: QuerySet[Question]) -> Q:
    """A filter for documents: those asked about, and those that share a dossier with one."""
    asked = questions.values("document")
    dossiers = Custody.objects.filter(pk__in=asked).exclude(dossier="").values("dossier")
    return Q(pk__in=asked) | Q(pk__in=Custody.objects.filter(dossier__in=dossiers).values("pk"))


def undecided() -> Q:
    """A filter for the documents that a question keeps from disposal.

    Questions about the bin do not count.
    """
    return with_mates(open_questions().exclude(cause=Cause.BINNED))


def asked_of(documents: QuerySet[Document], *causes: Cause) -> QuerySet[Question]:
    return Question.objects.filter(document__in=documents, cause__in=causes)


def documents_in(questions: QuerySet[Question]) -> QuerySet[Document]:
    return Document.with_binned.filter(pk__in=questions.values("document"))


def ask(
    documents: QuerySet[Document],
    cause: Cause,
    *,
    rule: Rule | None = None,
    detail: dict[str, Any] | None = None,
    shown: object = None,
    noted: bool = True,
) -> None:
    """Open a question for each document, unless the same has been asked or declined.

    It replaces an earlier question of its cause, except that a record can have several former rules. If
    `noted`, the record's history gets a line that names `shown`, or else the rule.
    """
    same = Question.objects.filter(cause=cause, rule=rule, detail=detail or {})
    new = documents.exclude(pk__in=same.values("document"))
    if note(new, Act.ASKED, cause=cause, after=shown or rule) if noted else new.exists():
        # Whoever has the record open did not see this.
        Record.objects.filter(document__in=new).update(version=F("version") + 1)
        if cause != Cause.FORMER:
            asked_of(new, cause).delete()
        insert_from(Question, new, document=F("pk"), cause=cause, rule=rule and rule.pk, detail=detail or {})


def close(documents: QuerySet[Document], cause: Cause, *, rule: Rule | None = None) -> None:
    """Drop the questions of a cause that no longer arise: all, or those that name the rule."""
    moot = asked_of(documents, cause).filter(Q(rule=rule) if rule else Q())
    note(documents_in(moot.filter(declined=False)), Act.CLOSED, cause=cause, after=rule)
    moot.delete()
