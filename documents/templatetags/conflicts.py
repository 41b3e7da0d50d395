"""The notice of open conflicts, and a conflict's card on a document's page."""

from typing import Any

from django import template

from core.models import User
from documents.disputes.describing import describe_conflict, visible_conflicts
from documents.disputes.standing import conflicts_of, open_conflicts
from documents.models import Document

register = template.Library()


@register.inclusion_tag("conflicts/_notice.html")
def conflict_notice(user: User) -> dict[str, Any]:
    """Tells a reviewer of the open conflicts, if there are any."""
    return {"count": visible_conflicts(user, open_conflicts()).count() if user.reviews_templates else 0}


@register.inclusion_tag("conflicts/_card.html")
def conflict_card(document: Document, user: User) -> dict[str, Any]:
    """The open conflict that the document is a party to, or waits for."""
    conflict = visible_conflicts(user).filter(pk__in=conflicts_of([document]).values()).first()
    return {"case": conflict and describe_conflict(conflict, user), "user": user}
