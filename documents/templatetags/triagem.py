"""Small helpers for the pages."""

import math
from collections.abc import Sequence
from datetime import datetime

from django import template
from django.urls import reverse

from core.models import Unit, User
from core.operations import queues
from documents.access import may_see
from documents.fulltext.indexing import has_stopped_scans
from documents.models import Document
from documents.reviewing.queue import next_document

register = template.Library()

MOST_OFFERED = 500


@register.simple_tag
def stalled_since() -> datetime | None:
    return queues.stalled_since()


@register.simple_tag
def has_question(reviewer: User) -> bool:
    return next_document(reviewer) is not None


@register.inclusion_tag("_nav_link.html", takes_context=True)
def nav_link(
    context: template.Context, name: str, label: str, within: bool = False, count: str = "", icon: str = ""
) -> dict[str, object]:
    """A link of the sidebar or a tab, marked as current on its own page, or on one `within` it."""
    url = reverse(name)
    current = "page" if context["request"].path == url else "true" if within else ""
    return {"url": url, "label": label, "current": current, "count": count, "icon": icon}


@register.simple_tag
def unit_names(user: User) -> Sequence[str]:
    """The units to offer in a form."""
    return user.unit_names or list(Unit.objects.values_list("name", flat=True)[:MOST_OFFERED])


@register.filter
def sees(user: User, document: Document | None) -> bool:
    """Whether the user may see a document that the page reached through another row, such as a bundle."""
    return document is not None and may_see(user, document)


@register.filter
def percent(fraction: float) -> str:
    """Show a fraction as a percentage, rounded down, so that only certainty reads as 100%."""
    return f"{math.floor(round(fraction * 100, 6))}%"


@register.filter
def has_unsearchable_scans(document: Document) -> bool:
    return has_stopped_scans(document)
