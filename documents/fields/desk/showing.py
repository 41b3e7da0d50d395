"""The context of the values screen's templates."""

from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from core.access import Request
from documents.fields.desk.queue import is_doubted
from documents.fields.desk.sampling import open_checks
from documents.fields.desk.screen import other_marks, rows_of
from documents.fields.desk.weighing import changes_of, waiting_lessons
from documents.fields.models import Convention, Lesson
from documents.models import CLASSIFIED, Document
from documents.readers.models import Act
from documents.readers.recording import record_read

MOST_NOTICES = 3
FIRST_CHANGES = 4
RECENT = timedelta(minutes=10)


def screen_of(request: Request, document: Document) -> dict[str, Any]:
    rows, classified = rows_of(document), document.status in CLASSIFIED
    editable = classified and request.user.reviews_templates
    leads = classified and bool(rows or other_marks(document) or is_doubted(document))
    own = document.field_lessons.filter(standing=True, field__template_class=document.template_class_id)
    lessons = list(own.select_related("field", "by").order_by("-pk")) if editable else []
    since = timezone.now() - RECENT
    notices = _notices(request, document) if editable else []
    return {
        "rows": rows,
        "leads": leads,
        "editable": editable,
        "approvable": leads and editable,
        "open": sum(row.is_open and row.value is not None for row in rows),
        "settled": bool(rows) and all(row.value and row.value.by_person for row in rows),
        "drawn": editable and open_checks(request.user).filter(document=document).exists(),
        "lessons": lessons,
        "last": next((one for one in lessons if one.by == request.user and one.created_at > since), None),
        "notices": notices,
        "busy": any(row.is_outdated for row in rows)
        or any(notice["lesson"].state == Lesson.State.WEIGHING for notice in notices),
        "conventions": Convention.choices,
    }


def _notices(request: Request, document: Document) -> list[dict[str, Any]]:
    """The waiting lessons of this document, and those that the user left behind on others."""
    lessons = waiting_lessons(request.user).filter(Q(document=document) | Q(by=request.user))
    notices = []
    for lesson in lessons.order_by("-pk")[:MOST_NOTICES]:
        changes = changes_of(lesson, request.user)
        first = list(changes[:FIRST_CHANGES]) if lesson.state == Lesson.State.ASKING else []
        record_read(request, [change.document_id for change in first], Act.OPENED)
        notices.append({"lesson": lesson, "changes": first, "count": changes.count() if first else 0})
    return notices
