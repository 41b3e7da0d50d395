from typing import Any

from django import template

from core.models import User
from documents.access import visible
from documents.mail.headings import MOST_ORIGINS, origins
from documents.mail.models import Message
from documents.mail.reasons import PASSED_OVER
from documents.mail.showing import attachments_of
from documents.models import Document
from documents.reading import MESSAGES

register = template.Library()


@register.simple_tag
def mail_of(document: Document, user: User) -> dict[str, Any]:
    """What the card on a document's page shows."""
    if document.kind not in MESSAGES:
        found = origins([document], user).get(document.pk, [])
        return {"origins": found, "has_more": len(found) == MOST_ORIGINS}
    listed = attachments_of([document.pk], user)[document.pk]
    passed = [one for one in listed if one.reason in PASSED_OVER]
    return {
        "message": visible(user, Message.objects).filter(pk=document.pk).first(),
        "attachments": [one for one in listed if one not in passed],
        "passed_over": passed,
    }
