from django import template
from django.db.models import QuerySet

from documents.mailboxes.health import with_counts
from documents.mailboxes.models import Mailbox

register = template.Library()


@register.simple_tag
def all_mailboxes() -> QuerySet[Mailbox]:
    return with_counts()
