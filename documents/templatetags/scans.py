from django import template

from documents.fulltext.indexing import stopped_scans
from documents.models import Document

register = template.Library()


@register.filter
def has_unsearchable_scans(document: Document) -> bool:
    return stopped_scans().filter(document=document).exists()
