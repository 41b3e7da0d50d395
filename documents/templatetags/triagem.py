"""Small helpers for the pages."""

import math
from datetime import datetime

from django import template
from django.urls import reverse

from core.models import User
from core.operations import queues
from documents.reviewing.queue import next_document

register = template.Library()


@register.simple_tag
def stalled_since() -> datetime | None:
    return queues.stalled_since()


@register.simple_tag
def has_question(reviewer: User) -> bool:
    return next_document(reviewer) is not None


@register.inclusion_tag("_nav_link.html", takes_context=True)
def nav_link(context: template.Context, name: str, label: str) -> dict[str, object]:
    """A link of the sidebar, marked as current on its own page and on those below it."""
    url, path = reverse(name), context["request"].path
    return {"url": url, "label": label, "current": path == url or (url != "/" and path.startswith(url))}


@register.filter
def percent(fraction: float) -> str:
    """Rounded down, so that only certainty reads as 100%."""
    return f"{math.floor(round(fraction * 100, 6))}%"
