from django import template

from documents.fulltext.indexing import has_stopped_scans
from documents.models import Document

register = template.Library()


@register.filter
def has_unsearchable_scans(document: Document) -> bool:
    return has_stopped_scans(document)
