"""Taking a lesson back."""

from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError
from core.models import User
from documents.fields.editing import drop_field
from documents.fields.forgetting import redact_rule
from documents.fields.jobs import extract_again, follow_document, reconsider
from documents.fields.models import Field, Lesson, Origin, Value
from documents.fields.teaching import is_evidence, lock_for_lesson, replace_rules, stale
from documents.fields.values import index_values

UNDONE = Action("field_lesson_undone", gettext_lazy("Undid a field's lesson"))


@transaction.atomic
def undo_lesson(lesson: Lesson, *, by: User | None) -> None:
    """Put back the document's value and the field's rules as they were before the lesson."""
    try:
        document, class_id = lesson.document, lesson.field.template_class_id
    except ObjectDoesNotExist:  # The document was erased, or the field removed, while this waited its turn.
        raise stale() from None
    lock_for_lesson(document, class_id)
    if (fresh := Lesson.objects.filter(pk=lesson.pk).first()) is None:
        raise stale()
    lesson, field = fresh, Field.objects.select_for_update().get(pk=fresh.field_id)
    _check(lesson, field)
    taught, before = lesson.state == Lesson.State.TAUGHT, lesson.before
    lesson.state, lesson.standing = Lesson.State.UNDONE, False
    lesson.save()
    if previous := field.lessons.filter(document=document).exclude(state=Lesson.State.UNDONE).last():
        Lesson.objects.filter(pk=previous.pk).update(standing=True)
    UNDONE.record(by, document.pk, field=field.pk, lesson=lesson.pk)

    row = Value.objects.filter(document=document, field=field)
    if before["value"]:
        row.update(**before["value"], revision=0)
    else:
        row.delete()
    relied_on = field.values.exclude(origin=Origin.RULE).exists()
    if before["field"] is None and not relied_on:
        drop_field(field)
    elif taught and _restore(lesson, field, relied_on):
        extract_again(field)
    elif taught or is_evidence(before["value"]):
        reconsider(field)
    index_values(document)
    follow_document(document)


def _check(lesson: Lesson, field: Field) -> None:
    """Refuse to undo a lesson that is already undone, or on which a later decision rests."""
    if lesson.state == Lesson.State.UNDONE:
        raise ConflictError("already_undone", _("That lesson has already been undone."))
    if not lesson.standing:
        raise ConflictError("newer_decision", _("This value was answered again since. Undo that first."))
    if lesson.endorsed:
        message = _("Someone else has approved this value since. Correct the value instead.")
        raise ConflictError("newer_decision", message)
    known = lesson.before["field"]
    respelled = lesson.spelling and known and known["convention"] not in ("", lesson.spelling[0])
    if respelled and lesson.state == Lesson.State.TAUGHT and _followed(lesson, field):
        message = _("Later lessons rest on the spelling that this one chose. Undo those first.")
        raise ConflictError("newer_decision", message)


def _followed(lesson: Lesson, field: Field) -> bool:
    return field.lessons.filter(pk__gt=lesson.pk, state=Lesson.State.TAUGHT).exists()


def _restore(lesson: Lesson, field: Field, relied_on: bool) -> bool:
    """Put back the rules, the spelling and the type. True if the field now reads differently."""
    changed, was = replace_rules(field, lesson.document, lesson.before["rules"]), lesson.before["field"]
    for rule in lesson.before["rules"]:
        redact_rule(rule["pk"])  # Redaction may have improved while it was gone.
    retyped = was is not None and was["type"] != field.type
    if was and (not relied_on if retyped else lesson.spelling and not _followed(lesson, field)):
        changed |= retyped or field.convention != was["convention"]
        field.type, field.convention, field.assumed = was["type"], was["convention"], was["assumed"]
        field.save()
    return changed
