"""The queue of documents that need a person, shared among reviewers."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from core.models import User
from documents.classification import outdated_documents, score_again
from documents.models import NEEDS_A_PERSON, Document

CLAIM_LASTS = timedelta(minutes=5)


def waiting_documents() -> QuerySet[Document]:
    return Document.objects.filter(status__in=NEEDS_A_PERSON)


def claim_next_document(reviewer: User, after: Document | None = None) -> Document | None:
    """Hold the next free document for this reviewer alone, in place of any held before.

    The search starts behind `after` and wraps around, so that what was skipped comes last.
    """
    while document := _next_free(reviewer, after):
        if outdated_documents().filter(pk=document.pk).exists():
            score_again(document)
        # Nothing is updated if it has just been accepted, or another reviewer came first.
        until = timezone.now() + CLAIM_LASTS
        if _free_for(reviewer).filter(pk=document.pk).update(claimed_by=reviewer, claimed_until=until):
            others = Document.objects.filter(claimed_by=reviewer).exclude(pk=document.pk)
            others.update(claimed_by=None, claimed_until=None)
            return document
    return None


def other_reviewer(document: Document, user: User) -> User | None:
    """Whoever else is holding the document now."""
    held = document.claimed_until is not None and document.claimed_until > timezone.now()
    if held and document.status in NEEDS_A_PERSON and document.claimed_by_id != user.pk:
        return document.claimed_by
    return None


def _free_for(reviewer: User) -> QuerySet[Document]:
    free = Q(claimed_by=None) | Q(claimed_by=reviewer) | Q(claimed_until__lte=timezone.now())
    return waiting_documents().filter(free)


def _next_free(reviewer: User, after: Document | None) -> Document | None:
    free = _free_for(reviewer).order_by("uploaded_at", "pk")
    if after is None:
        return free.filter(claimed_by=reviewer).first() or free.first()
    later = Q(uploaded_at__gt=after.uploaded_at) | Q(uploaded_at=after.uploaded_at, pk__gt=after.pk)
    return free.filter(later).first() or free.first()
