"""A document's readiness, for its page."""

from typing import Any

from django import template

from core.models import User
from documents.handover.showing import card_of
from documents.models import Document

register = template.Library()


@register.simple_tag
def handover_card(document: Document, viewer: User) -> dict[str, Any]:
    return card_of(document, viewer)
