"""Template tags for terms, holds and questions.

Pages of lower layers use them, as they may not import this app.
"""

from django import template
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from core.models import User
from documents.access import visible
from documents.models import Document
from documents.retention.custody.holds import holds_on, standing_holds
from documents.retention.custody.listing import custody_of
from documents.retention.disposal.old_links import epitaph
from documents.retention.models import Record, Rule
from documents.retention.protection.history import as_read_by, changes_of
from documents.retention.protection.models import Change, Question
from documents.retention.schedule.periods import END_OF_VALIDITY
from documents.retention.starting import FILING

MOST_CHANGES = 100

register = template.Library()
register.filter(custody_of)
register.filter(epitaph)
register.simple_tag(standing_holds)


@register.simple_tag
def event_names(viewer: User | None = None) -> list[str]:
    """The events that the rules in use name."""
    used = Rule.objects.filter(Exists(visible(viewer, Record.objects).filter(rule=OuterRef("pk"))))
    named = {name for pair in used.values_list("current_event", "intermediate_event") for name in pair}
    return sorted((named | {FILING, END_OF_VALIDITY}) - {""})


@register.filter
def is_held(document: Document) -> bool:
    """Whether the document is under a hold, whichever unit placed it."""
    return holds_on(document).exists()


@register.filter
def questions_of(document: Document) -> QuerySet[Question]:
    return document.questions.filter(declined=False).select_related("rule").order_by("pk")


@register.filter
def history_of(document: Document, viewer: User | None = None) -> list[Change]:
    return as_read_by(viewer, list(changes_of(document, viewer)[:MOST_CHANGES]))


@register.simple_tag
def matter_url(cause: str, held: Rule | None, rule: Rule | None, document: object = None) -> str:
    """The page that answers a question, for one document or for all that ask it."""
    query = {"cause": cause, "held": held and held.pk, "rule": rule and rule.pk, "document": document}
    return reverse("question", query={name: str(value) for name, value in query.items() if value})
