"""A template tag that counts an archivist's work, for the home page, which may not import this app."""

from django import template
from django.db.models import Count

from core.models import User
from documents.access import visible
from documents.listing import tally
from documents.retention.custody.listing import in_view
from documents.retention.models import Edition
from documents.retention.protection.questions import documents_in, open_questions
from documents.retention.records import waiting_records

register = template.Library()


@register.simple_tag
def retention_work(viewer: User | None = None) -> dict[str, object]:
    unfinished = Edition.objects.filter(retired=False, rules__to_complete=True)
    return {
        "records": tally(visible(viewer, waiting_records())),
        "questions": tally(visible(viewer, documents_in(open_questions()))),
        "editions": [] if viewer and viewer.is_confined else unfinished.annotate(incomplete=Count("rules")),
        "due": tally(visible(viewer, in_view("due"))),
        "proposed": tally(visible(viewer, in_view("proposed"))),
    }
