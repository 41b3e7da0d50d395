"""Work out what a lesson would change in other documents, and let a person confirm that first.

Only unflagged values count as changed. A lesson that changes none is taught without asking.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError
from core.jobs import Claim, JobKind
from core.models import User
from documents.access import visible
from documents.fields.answers import Answer
from documents.fields.desk.models import Change
from documents.fields.jobs import PRIORITY
from documents.fields.knowledge import Reads, reader_of
from documents.fields.models import Field, Lesson, Origin, Value
from documents.fields.teaching import apply_lesson, keep_alone, lock_for_lesson, store_answer
from documents.models import CLASSIFIED, Document
from documents.reading import UnreadableError
from documents.storage.positions import pages_words

CONFIRMED = Action("field_lesson_confirmed", gettext_lazy("Confirmed a lesson that changes other documents"))
DECLINED = Action("field_lesson_declined", gettext_lazy("Kept an answer for its document only"))

BATCH = 50


@transaction.atomic
def give_answer(answer: Answer, *, by: User) -> Lesson:
    """Store the answer. It teaches at once only if no other document has an unflagged value to lose."""
    lock_for_lesson(answer.document, answer.field.template_class_id)
    held = answer.teaches and bool(answer.field.pk) and _at_stake(answer.field, answer.document).exists()
    lesson = store_answer(answer, by=by, held=held)
    Change.objects.filter(lesson__document=answer.document, lesson__field=lesson.field).delete()
    if held:
        _weigh_afresh(lesson)
    return lesson


@transaction.atomic
def confirm_lesson(lesson: Lesson, *, by: User) -> bool:
    """Teach a waiting lesson. False if its effect is not yet known, or must be worked out again."""
    lesson = _locked(lesson)
    if lesson.state == Lesson.State.WEIGHING:
        return False
    if lesson.state == Lesson.State.ASKING and lesson.basis != _basis(lesson.field):
        _weigh_afresh(lesson)
        return False
    CONFIRMED.record(by, lesson.document_id, field=lesson.field_id, lesson=lesson.pk)
    lesson.changes.all().delete()
    apply_lesson(lesson)
    return True


@transaction.atomic
def decline_lesson(lesson: Lesson, *, by: User) -> None:
    lesson = _locked(lesson)
    DECLINED.record(by, lesson.document_id, field=lesson.field_id, lesson=lesson.pk)
    lesson.changes.all().delete()
    keep_alone(lesson)


def waiting_lessons(viewer: User) -> QuerySet[Lesson]:
    """The lessons not yet taught, whose documents still have the field's template."""
    at_home = Field.objects.filter(pk=OuterRef("field"), template_class=OuterRef("document__template_class"))
    waiting = Lesson.objects.filter(state__in=Lesson.WAITING).values("pk")  # Fewer than a unit's.
    lessons = visible(viewer, Lesson.objects).filter(
        Exists(at_home), pk__in=waiting, document__binned_at=None, document__status__in=CLASSIFIED
    )
    return lessons.select_related("document", "field")


def changes_of(lesson: Lesson, viewer: User) -> QuerySet[Change]:
    """What a lesson would change, less the values that people have given or approved since."""
    open_to = _at_stake(lesson.field, lesson.document).filter(document=OuterRef("document"))
    return visible(viewer, lesson.changes).filter(Exists(open_to)).select_related("document").order_by("pk")


def _at_stake(field: Field, source: Document) -> QuerySet[Value]:
    """The other documents' unflagged values that only rules have read, and so a lesson may change."""
    read = field.values.filter(origin=Origin.RULE, flag="", value__gt="", document__binned_at=None)
    return read.exclude(document=source)


def _basis(field: Field) -> list[object]:
    """The field's spelling and rules. If they change, a lesson's effect must be worked out again."""
    return [field.convention, *field.rules.values_list("pk", flat=True)]


def _locked(lesson: Lesson) -> Lesson:
    lock_for_lesson(lesson.document, lesson.field.template_class_id)
    if fresh := Lesson.objects.filter(pk=lesson.pk, state__in=Lesson.WAITING).first():
        return fresh
    raise ConflictError("settled", _("That lesson has been settled meanwhile."))


def _weigh_afresh(lesson: Lesson) -> None:
    lesson.changes.all().delete()
    lesson.state, lesson.basis = Lesson.State.WEIGHING, _basis(lesson.field)
    lesson.save()
    WEIGH.enqueue(f"{lesson.pk}:")


def _reader(lesson: Lesson, answer: Value) -> Reads:
    """The field's reader as it would be after the lesson. Nothing here is saved."""
    field, answer.teaches = Field.objects.get(pk=lesson.field_id), True
    if lesson.spelling:
        field.convention, field.assumed = lesson.spelling
    return reader_of(field, answer, lesson.rule)


def _change(lesson: Lesson, reader: Reads, row: Value) -> Change | None:
    value, flag = "", "missing"
    if numbers := reader.pages_needed(row.document.page_count):
        try:
            found = reader.read(pages_words(row.document, numbers))
        except (UnreadableError, FileNotFoundError):
            return None  # Whatever becomes of it is not the lesson's doing.
        value, flag = found.value or "", found.flag
    if value == row.value:
        return None
    return Change(lesson=lesson, document=row.document, old=row.value, new=value, flag=flag)


def _weigh(claim: Claim) -> None:
    pk, _colon, after = claim.subject.partition(":")
    if not (lesson := Lesson.objects.filter(pk=pk, state=Lesson.State.WEIGHING).first()):
        return
    rows = _at_stake(lesson.field, lesson.document).select_related("document").order_by("document")
    batch, changes = list((rows.filter(document__gt=after) if after else rows)[:BATCH]), []
    if answer := lesson.field.values.filter(document=lesson.document_id).first():
        reader = _reader(lesson, answer)
        changes = [change for row in batch if (change := _change(lesson, reader, row))]
    with claim.completing():
        try:
            lesson = _locked(lesson)
        except ConflictError:  # It was settled, or its document has left the template.
            Lesson.objects.filter(pk=pk, state=Lesson.State.WEIGHING).update(state=Lesson.State.ALONE)
            return
        there = Document.objects.filter(pk__in=[change.document_id for change in changes]).in_bulk()
        Change.objects.bulk_create(change for change in changes if change.document_id in there)
        if len(batch) == BATCH:
            WEIGH.enqueue(f"{pk}:{batch[-1].document_id}")
        elif lesson.basis != _basis(lesson.field):
            _weigh_afresh(lesson)
        elif lesson.changes.exists():
            Lesson.objects.filter(pk=pk).update(state=Lesson.State.ASKING)
        else:
            apply_lesson(lesson)


def _give_up(subject: str) -> None:
    weighed = Lesson.objects.filter(pk=subject.partition(":")[0], state=Lesson.State.WEIGHING)
    weighed.update(state=Lesson.State.UNWEIGHED)


WEIGH = JobKind(
    "weigh_lesson",
    gettext_lazy("Work out what a lesson would change"),
    _weigh,
    priority=PRIORITY + 1,
    on_failure=_give_up,
)
