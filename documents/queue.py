"""The queue of documents that need a person, shared among reviewers.

A question is a group of alike documents, or one that has no group. Holding a document holds its group.
"""

import uuid
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from core.models import User
from documents.classification import outdated_documents, score_again
from documents.models import NEEDS_A_PERSON, Document, Status

CLAIM_LASTS = timedelta(minutes=5)


def waiting_documents() -> QuerySet[Document]:
    return Document.objects.filter(status__in=NEEDS_A_PERSON)


def question_of(document: Document) -> uuid.UUID:
    return document.group or document.pk


def claim_next_document(reviewer: User, skipped: Sequence[uuid.UUID] = ()) -> Document | None:
    """Hold the most useful free question for this reviewer alone, in place of any held before."""
    while document := next_document(reviewer, skipped):
        if outdated_documents().filter(pk=document.pk).exists():
            score_again(document)
        if claim_document(document, reviewer):
            return document
    return None


def claim_document(document: Document, reviewer: User) -> bool:
    """False if it waits no longer, or another reviewer came first."""
    until = timezone.now() + CLAIM_LASTS
    # Spelt out for the row itself, as PostgreSQL does not run a subquery again after waiting for a lock.
    unheld = Q(claimed_by=None) | Q(claimed_by=reviewer) | Q(claimed_until__lte=timezone.now())
    if (
        not _free_for(reviewer)
        .filter(unheld, pk=document.pk)
        .update(claimed_by=reviewer, claimed_until=until)
    ):
        return False
    others = Document.objects.filter(claimed_by=reviewer).exclude(pk=document.pk)
    others.update(claimed_by=None, claimed_until=None)
    return True


def next_document(reviewer: User, skipped: Sequence[uuid.UUID] = ()) -> Document | None:
    """What the reviewer would be given now; nothing is claimed.

    First what they hold, then the largest group, the oldest among equals, and then unreadable files.
    The `skipped` questions come last, in their order.
    """
    free = _free_for(reviewer)
    fresh = free.exclude(question__in=skipped)
    if held := fresh.filter(claimed_by=reviewer, claimed_until__gt=timezone.now()).first():
        return held
    ranked = (
        fresh.values("question")
        .annotate(
            unreadable=Count("pk", filter=Q(status=Status.UNREADABLE)),
            members=Count("pk"),
            since=Min("uploaded_at"),
        )
        .order_by("unreadable", "-members", "since", "question")
    )
    question = next((row["question"] for row in ranked[:1]), None)
    if question is None:
        left = set(free.values_list("question", flat=True))
        question = next((key for key in skipped if key in left), None)
    # Everyone is offered a group's oldest member, so reviewers who ask at once contend for one row.
    return free.filter(question=question).order_by("uploaded_at", "pk").first() if question else None


def other_reviewer(document: Document, user: User) -> User | None:
    """Whoever else is holding the document, or its group, now."""
    if document.status not in NEEDS_A_PERSON:
        return None
    held = _held_by_others(user).filter(question=question_of(document)).select_related("claimed_by").first()
    return held.claimed_by if held else None


def _questions() -> QuerySet[Any]:
    # Every query starts from the index on status, so settled documents cost nothing.
    return waiting_documents().annotate(question=Coalesce("group", "pk"))


def _held_by_others(reviewer: User) -> QuerySet[Any]:
    return _questions().filter(claimed_until__gt=timezone.now()).exclude(claimed_by=reviewer)


def _free_for(reviewer: User) -> QuerySet[Any]:
    return _questions().exclude(question__in=_held_by_others(reviewer).values("question"))
