"""Template tags that show a document's dossier on other pages."""

from collections.abc import Iterable

from django import template

from core.models import User
from documents.models import Document
from documents.retention.custody.listing import custody_of
from documents.retention.custody.scheduling import terms_of
from documents.retention.dossiers import listing, mixed
from documents.retention.protection.models import Cause

register = template.Library()
register.simple_tag(mixed.count_mixed, name="mixed_dossiers")


@register.simple_tag
def dossier_of(document: Document, viewer: User | None = None) -> listing.Dossier | None:
    key = custody_of(document).dossier
    return next(iter(listing.described([key], viewer)), None) if key else None


@register.simple_tag
def namesakes_of(dossier: listing.Dossier, viewer: User | None = None) -> list[listing.Dossier]:
    return listing.namesakes(dossier, viewer)


@register.filter
def with_fresh_terms(documents: Iterable[Document]) -> list[Document]:
    """Compute the documents' outdated terms together, so that a dossier is read once and not for each row."""
    documents = list(documents)
    outdated = [one.custody for one in documents if hasattr(one, "custody") and one.custody.outdated]
    terms = terms_of(custody.pk for custody in outdated)
    for custody in outdated:
        vars(custody).update(vars(terms.get(custody.pk, custody.term)), outdated=False)
    return documents


@register.filter
def waits_to_join(document: Document) -> bool:
    """Whether the document was sent in a process, and waits for an archivist to put it there."""
    return document.questions.filter(declined=False, cause=Cause.NUMBER, detail__sent=True).exists()
