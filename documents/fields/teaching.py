"""Store people's answers as values and lessons, and make the lessons' rules the field's."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError
from core.models import User
from documents.fields import models
from documents.fields.answers import Answer, absent_answer, class_of, typed_answer
from documents.fields.jobs import extract_again, reconsider
from documents.fields.models import Field, Origin, Value
from documents.fields.naming import field_named
from documents.fields.searching import Selection, selected_place
from documents.fields.values import index_values
from documents.locking import lock_document
from documents.models import Document
from models_registry.models import TemplateClass

__all__ = ["Selection", "selected_place"]

TAUGHT = Action("field_taught", gettext_lazy("Gave a field's value"))
ABSENT = Action("field_absent", gettext_lazy("Marked a field as absent"))

RESTORED = (
    *("type", "value", "printed", "confidence", "page", "box", "page_size"),
    *("flag", "origin", "found", "candidates", "teaches"),
)


class Lesson(NamedTuple):
    field: Field
    learned: bool


def teach_field(
    document: Document,
    name: str,
    type: str,
    printed: str,
    *,
    by: User | None,
    convention: str = "",
    selection: Selection | None = None,
    alone: bool = False,
    unattended: bool = False,
) -> Lesson:
    """Store a document's value as it is printed, and teach it at once unless it is given `alone`."""
    answer = typed_answer(
        document,
        name,
        type,
        printed,
        convention=convention,
        selection=selection,
        alone=alone,
        unattended=unattended,
    )
    stored = store_answer(answer, by=by)
    return Lesson(stored.field, stored.learned)


def mark_absent(document: Document, name: str, *, by: User | None, alone: bool = False) -> models.Lesson:
    """Say that the document does not have this value."""
    return store_answer(absent_answer(document, name, alone=alone), by=by)


@transaction.atomic
def store_answer(answer: Answer, *, by: User | None, held: bool = False) -> models.Lesson:
    """Store an answer as its document's value. One that is `held` teaches nothing until `apply_lesson`."""
    document, node = answer.document, answer.field.template_class
    lock_for_lesson(document, node.pk)
    field = field_named(node, answer.field.name, answer.field.type)
    if answer.field.pk and answer.field.pk != field.pk:
        raise stale()
    stored = Field.objects.select_for_update().filter(pk=field.pk).values("type", "convention", "assumed")
    old = Value.objects.filter(document=document, name=field.name)
    before = {"field": stored.first(), "value": old.values(*RESTORED).first()}
    if before["field"] is None or before["field"]["type"] != field.type:
        field.save()
    columns = {**answer.columns, "field": field, "type": field.type, "confidence": 1.0, "flag": ""}
    columns |= {"origin": _origin(before["value"], columns["value"]), "candidates": [], "teaches": False}
    Value.objects.update_or_create(document=document, name=field.name, defaults=columns)

    earlier = models.Lesson.objects.filter(document=document, field=field, standing=True)
    earlier.filter(state__in=models.Lesson.WAITING).update(state=models.Lesson.State.ALONE)
    earlier.update(standing=False)
    lesson = models.Lesson.objects.create(
        document=document, field=field, by=by, rule=answer.rule, spelling=answer.spelling, before=before
    )
    if not answer.teaches:
        keep_alone(lesson)
    elif not held:
        apply_lesson(lesson)
    index_values(document)
    details = {"field": field.pk, "template": node.path, "lesson": lesson.pk, "alone": not answer.teaches}
    if columns["value"]:
        TAUGHT.record(by, document.pk, learned=lesson.learned, **details)
    else:
        ABSENT.record(by, document.pk, **details)
    return lesson


def apply_lesson(lesson: models.Lesson) -> None:
    """Teach a lesson, in place of what its document taught before. Call after `lock_for_lesson`."""
    field = lesson.field = Field.objects.select_for_update().get(pk=lesson.field_id)
    known = lesson.before["field"]
    changed = known is None or known["type"] != field.type
    if lesson.spelling:
        changed |= field.convention != lesson.spelling[0]
        field.convention, field.assumed = lesson.spelling
        field.save()
    lesson.before["rules"] = list(field.rules.filter(source=lesson.document_id).values("pk", "content"))
    changed |= replace_rules(field, lesson.document, [{"content": lesson.rule}] if lesson.rule else [])
    field.values.filter(document=lesson.document_id).update(teaches=True)
    lesson.state = models.Lesson.State.TAUGHT
    lesson.save()
    (extract_again if changed else reconsider)(field)


def keep_alone(lesson: models.Lesson) -> None:
    """Keep an answer for its document only. The rules stay, even one that this document taught earlier."""
    lesson.state, lesson.rule, lesson.spelling = models.Lesson.State.ALONE, None, None
    lesson.save()
    if is_evidence(lesson.before["value"]):
        reconsider(Field.objects.select_for_update().get(pk=lesson.field_id))


def is_evidence(value: Mapping[str, Any] | None) -> bool:
    """Whether the rules are weighed against a value with these columns."""
    return value is not None and value["origin"] != Origin.RULE and value["teaches"]


def replace_rules(field: Field, source: Document, rules: Sequence[Mapping[str, Any]]) -> bool:
    """Replace the rules that a document taught with these, given as columns. True if any came or went."""
    changed, wanted = False, [rule["content"] for rule in rules]
    taught = field.lessons.filter(standing=True, state=models.Lesson.State.TAUGHT).exclude(document=source)
    for old in field.rules.filter(source=source):
        if old.content in wanted:
            continue
        if twin := taught.filter(rule=old.content).last():  # Equal rules are stored once.
            field.rules.filter(pk=old.pk).update(source=twin.document_id)
        else:
            old.delete()
            changed = True
    known = [rule.content for rule in field.rules.all()]
    for rule in rules:
        if rule["content"] not in known:
            field.rules.create(source=source, **rule)
            changed = True
    return changed


def lock_for_lesson(document: Document, class_id: int) -> None:
    """Lock the template and the document, and refuse if the document has left the template."""
    TemplateClass.with_merged.select_for_update(no_key=True).get(pk=class_id)
    lock_document(document)
    if class_of(document).pk != class_id:
        raise stale()


def stale() -> ConflictError:
    return ConflictError("stale_version", _("This document changed after you opened it. Look at it again."))


def _origin(before: Mapping[str, Any] | None, value: str) -> Origin:
    """Whether a person's value is the first, confirms what was shown, or corrects it."""
    if before is None or before["origin"] == Origin.TAUGHT:
        return Origin.TAUGHT
    shown = before["candidates"][0] if before["flag"] == "proposed" and before["candidates"] else before
    agrees = shown["value"] == value and before["origin"] != Origin.CORRECTED
    return Origin.CONFIRMED if agrees else Origin.CORRECTED
