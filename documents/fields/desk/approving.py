"""Answering one of a document's values on its screen, and approving them all."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.fields.answers import Answer, class_of, picked_answer
from documents.fields.desk.sampling import close_check
from documents.fields.desk.screen import Row, other_marks, rows_of
from documents.fields.desk.weighing import give_answer
from documents.fields.jobs import reconsider
from documents.fields.models import Field, Lesson, Origin, Value
from documents.fields.teaching import lock_for_lesson, stale
from documents.fields.values import APPROVING, index_values
from documents.models import Document

APPROVED = Action("values_approved", gettext_lazy("Approved a document's values"))


@transaction.atomic
def answer_row(answer: Answer, seen: str, *, by: User) -> Lesson:
    """Store an answer, unless it would replace a person's that was not on the screen."""
    lock_for_lesson(answer.document, answer.field.template_class_id)
    for row in rows_of(answer.document):
        if row.name == answer.field.name and row.value and row.value.by_person and row.mark != seen:
            message = _("Someone has just answered “%(value)s”. Save again to replace that.")
            shown = row.reading.shown or _("Not in this document")
            raise ConflictError("stale_version", message % {"value": shown})
    return give_answer(answer, by=by)


def approve(document: Document, seen: Collection[str], *, by: User) -> None:
    """Confirm all that the document shows as this person's answers, and teach the proposed values.

    `seen` has the marks of what the page showed. If anything has changed since, nothing is approved.
    """
    node = class_of(document)
    proposals = [
        picked_answer(document, row.field, row.proposal.columns)
        for row in _as_seen(document, seen)
        if row.field and row.proposal
    ]
    with transaction.atomic():
        lock_for_lesson(document, node.pk)
        rows = _as_seen(document, seen)
        proposed = {row.name for row in rows if row.proposal}
        if proposed - {answer.field.name for answer in proposals}:
            raise stale()
        for hook in APPROVING:
            hook(document, by)
        document.field_lessons.filter(standing=True).exclude(by=by).update(endorsed=True)
        read = Value.objects.filter(document=document, origin=Origin.RULE, flag="")
        fields = list(Field.objects.select_for_update().filter(pk__in=read.values("field")))
        read.update(origin=Origin.CONFIRMED, confidence=1.0, candidates=[], teaches=True)
        for field in fields:
            reconsider(field)
        for answer in proposals:
            if answer.field.name in proposed:
                give_answer(answer, by=by)
        close_check(document)
        index_values(document)
        APPROVED.record(by, document.pk, template=node.path, fields=[field.pk for field in fields])


def _as_seen(document: Document, seen: Collection[str]) -> list[Row]:
    """The document's rows. Refuses if they are not those that were seen, or if one lacks an answer."""
    rows = rows_of(document)
    if {row.mark for row in rows} | other_marks(document) != set(seen):
        if changed := [row for row in rows if row.mark not in seen]:
            message = _("Nothing was approved, since these changed after the page was drawn: %(names)s.")
            raise ConflictError("stale_version", message % {"names": _names(changed)})
        raise stale()
    if unanswered := [row for row in rows if row.is_open]:
        message = _("Give these values first, or say that they are not in this document: %(names)s.")
        raise RefusedError("unanswered", message % {"names": _names(unanswered)})
    return rows


def _names(rows: Sequence[Row]) -> str:
    return ", ".join(row.label for row in rows)
