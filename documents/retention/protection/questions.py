"""Opening and closing questions, for any number of records at once. Call under `lock_custody`."""

from typing import Any

from django.db.models import F, Q, QuerySet

from core.inserting import insert_from
from documents.models import Document
from documents.retention.models import Rule
from documents.retention.protection.history import note
from documents.retention.protection.models import Act, Cause, Question


def open_questions() -> QuerySet[Question]:
    return Question.objects.filter(declined=False)


def in_question() -> Q:
    """A filter for documents."""
    return Q(pk__in=open_questions().values("document"))


def ask(
    documents: QuerySet[Document],
    cause: Cause,
    *,
    rule: Rule | None = None,
    detail: dict[str, Any] | None = None,
    shown: object = None,
    binding: bool = False,
) -> None:
    """Ask, in place of an earlier question of that cause. History names `shown`, or else the rule.

    Nothing happens where the same has been asked or declined. A binding question gives way only to another.
    """
    asked = Question.objects.filter(cause=cause)
    standing = Q(rule=rule, detail=detail or {}) & (Q(binding=True) | Q(declined=True) if binding else Q())
    standing |= Q() if binding else Q(binding=True)
    new = documents.exclude(pk__in=asked.filter(standing).values("document"))
    if note(new, Act.ASKED, cause=cause, after=shown or rule):
        asked.filter(document__in=new).delete()
        values = {"cause": cause, "rule": rule and rule.pk, "detail": detail or {}, "binding": binding}
        insert_from(Question, new, document=F("pk"), **values)


def close(documents: QuerySet[Document], cause: Cause, *, binding: bool = False) -> None:
    """Drop the questions that no longer arise: with `binding`, those too."""
    moot = Question.objects.filter(Q() if binding else Q(binding=False), cause=cause, document__in=documents)
    if moot.exists():
        waited = moot.filter(declined=False).values("document")
        note(Document.with_binned.filter(pk__in=waited), Act.CLOSED, cause=cause)
        moot.delete()
