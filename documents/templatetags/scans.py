from django import template

from documents.models import Document
from documents.search.indexing import stopped_scans

register = template.Library()


@register.filter
def has_unsearchable_scans(document: Document) -> bool:
    return stopped_scans().filter(document=document).exists()
