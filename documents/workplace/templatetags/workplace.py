"""The sidebar, the tabs and the home page's cards, as tags, since lower layers may not import them."""

from typing import Any

from django import template
from django.urls import reverse

from core.access import Request
from core.models import User
from documents.fields.desk.queue import queued_documents
from documents.handover.exporting import new_to_export
from documents.models import CLASSIFIED, NEEDS_A_PERSON, Document
from documents.workplace.failures import failures
from documents.workplace.navigation import sections_for, trail_to
from documents.workplace.queues import count_queues, total

register = template.Library()
register.simple_tag(failures)

_NOT_RESENT = ("q", "after", "before", "page")


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> dict[str, Any]:
    """The user's sections, the entries that lead to this page, and what the search box starts with."""
    request: Request = context["request"]
    route = request.resolver_match.view_name if request.resolver_match else ""
    sections, path = sections_for(request.user), request.path
    if route == "document" and (queue := _queue_of(context.get("document"), request)):
        path = reverse(queue)
    asked = dict(request.GET.lists()) if route == "documents" else {}
    return {
        "sections": sections,
        "trail": trail_to(sections, path, route),
        "route": route,
        "words": request.GET.get("q", "") if asked else "",
        "filters": [(name, one) for name in asked if name not in _NOT_RESENT for one in asked[name] if one],
    }


@register.inclusion_tag("workplace/_day.html")
def day_of(user: User) -> dict[str, Any]:
    """The home page's cards."""
    waiting = [one for one in count_queues(user) if one.count]
    return {
        "user": user,
        "waiting": waiting,
        "total": total(waiting),
        "to_export": new_to_export(user) if user.reviews_templates else None,
        "failures": failures() if user.is_admin else [],
    }


@register.simple_tag
def next_queue(user: User, done: str) -> dict[str, Any]:
    """Leads on from a queue that has run out to the first other that has work, or else to the export."""
    waiting = next((one for one in count_queues(user) if one.count and one.queue.key != done), None)
    return {"waiting": waiting, "to_export": None if waiting else new_to_export(user)}


def _queue_of(document: Document | None, request: Request) -> str:
    """The inbox's tab for a document that waits for this user."""
    if document is None or document.binned_at or not request.user.reviews_templates:
        return ""
    if document.status in NEEDS_A_PERSON:
        return "review"
    waits = document.status in CLASSIFIED and queued_documents(request.user).filter(pk=document.pk).exists()
    return "field-queue" if waits else ""
