"""Dossiers' part of other pages."""

from django import template

from documents.models import CLASSIFIED, Document
from documents.retention.custody.listing import custody_of
from documents.retention.dossiers import listing, mixed
from documents.retention.protection.models import Cause
from documents.retention.protection.questions import open_questions
from models_registry.models import TemplateClass

register = template.Library()
register.simple_tag(mixed.count_mixed, name="mixed_dossiers")


@register.simple_tag
def dossier_of(document: Document) -> listing.Dossier | None:
    return next(iter(listing.described([custody_of(document).dossier])), None)


@register.simple_tag
def namesakes_of(dossier: listing.Dossier) -> list[listing.Dossier]:
    return listing.namesakes(dossier)


@register.filter
def template_of(document: Document) -> TemplateClass | None:
    """A document that waits for review has only a candidate."""
    return document.template_class if document.status in CLASSIFIED else None


@register.filter
def waits_to_join(document: Document) -> bool:
    """Whether it was sent in a process, and stayed out of it."""
    return open_questions().filter(document=document, cause=Cause.NUMBER, detail__sent=True).exists()
