"""The queue of documents that need a person, shared among reviewers.

A question is a group of alike documents, or one that has no group. Holding a document holds its group,
against the reviewers who can see that document.
"""

import uuid
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from core.locks import lock_until_commit
from core.models import User
from documents.access import documents_for, may_see
from documents.models import NEEDS_A_PERSON, UNSURE, Document, Status
from documents.rescoring import outdated_documents, score_again

CLAIM_LASTS = timedelta(minutes=5)
RANKED = 500  # The oldest documents of each status, among which the largest group is sought.
MOST_SCORED = 25  # In one request. The rest is left to the workers.
_CHOOSING = 0x7E7E_0002


def waiting_documents() -> QuerySet[Document]:
    return Document.objects.filter(status__in=NEEDS_A_PERSON)


def question_of(document: Document) -> uuid.UUID:
    """The id under which a document is asked about: its group's, or else its own."""
    return document.group or document.pk


def claim_next_document(reviewer: User, skipped: Sequence[uuid.UUID] = ()) -> Document | None:
    """Claim the most useful free question for this reviewer, releasing any claimed before.

    None if there is none, or if the first `MOST_SCORED` all turn out to need no person.
    """
    settling: list[uuid.UUID] = []
    for _ in range(MOST_SCORED):
        # The rest of a group is likely to be accepted as its first member was, so it waits its turn.
        document = _claim_next(reviewer, [*(key for key in settling if key not in skipped), *skipped])
        if document is None:
            break
        _release_others(document, reviewer)
        question = question_of(document)
        if still_waits(document):
            return document
        settling.append(question)
    return None


def still_waits(document: Document) -> bool:
    """Score a document again if it is outdated, and say whether it needs a person. If so, reload it."""
    score_outdated(Document.objects.filter(pk=document.pk))
    try:  # A worker or a colleague may have got there first.
        document.refresh_from_db(from_queryset=waiting_documents())
    except Document.DoesNotExist:
        return False
    return True


def score_outdated(documents: QuerySet[Document]) -> None:
    """Score again the first `MOST_SCORED` of these documents that a change of the base has outdated."""
    for document in (documents & outdated_documents())[:MOST_SCORED]:
        score_again(document)


def claim_document(document: Document, reviewer: User) -> bool:
    """Claim a document for a reviewer. False if it waits no longer, or another reviewer came first."""
    if question_of(document) in _holders(reviewer) or not _hold(document, reviewer):
        return False
    _release_others(document, reviewer)
    return True


@transaction.atomic
def _claim_next(reviewer: User, skipped: Sequence[uuid.UUID]) -> Document | None:
    """Claim the next document. Reviewers take turns under a lock, or all would try for the same one."""
    lock_until_commit(_CHOOSING)
    while document := next_document(reviewer, skipped):
        if _hold(document, reviewer):
            return document
    return None


def _hold(document: Document, reviewer: User) -> bool:
    now = timezone.now()
    unheld = Q(claimed_by=None) | Q(claimed_by=reviewer) | Q(claimed_until__lte=now)
    row = waiting_documents().filter(unheld, pk=document.pk)
    return bool(row.update(claimed_by=reviewer, claimed_until=now + CLAIM_LASTS))


def _release_others(document: Document, reviewer: User) -> None:
    others = Document.objects.filter(claimed_by=reviewer).exclude(pk=document.pk)
    others.update(claimed_by=None, claimed_until=None)


def next_document(reviewer: User, skipped: Sequence[uuid.UUID] = ()) -> Document | None:
    """Find the document that the reviewer would be given now, without claiming it.

    First what they hold, then the largest group, the oldest among equals, and then unreadable files.
    The `skipped` questions come last, in their order.
    """
    taken = _holders(reviewer)
    passed = {*taken, *skipped}
    for held in _claimed().filter(claimed_by=reviewer):
        if _waits_for(reviewer, held) and question_of(held) not in passed:
            return held
    for statuses in (UNSURE, [Status.UNREADABLE]):
        # Ties keep their order, which is oldest first.
        largest = Counter(_oldest_questions(reviewer, statuses, passed)).most_common()
        if document := next(filter(None, (_first_member(reviewer, key) for key, _size in largest)), None):
            return document
    return next(filter(None, (_first_member(reviewer, key) for key in skipped if key not in taken)), None)


def other_reviewer(document: Document, user: User) -> User | None:
    """Whoever else is holding the document, or its group, now."""
    return _holders(user).get(question_of(document)) if document.status in NEEDS_A_PERSON else None


def _oldest_questions(reviewer: User, statuses: Sequence[str], passed: set[uuid.UUID]) -> list[uuid.UUID]:
    """List the question of each of the oldest waiting documents. One query a status follows the index."""
    fresh = (
        documents_for(reviewer)
        .exclude(group__in=passed)
        .exclude(group=None, pk__in=passed)
        .order_by("uploaded_at")
    )
    rows = [
        row
        for status in statuses
        for row in fresh.filter(status=status).values_list("uploaded_at", Coalesce("group", "pk"))[:RANKED]
    ]
    return [question for _, question in sorted(rows)]


def _first_member(reviewer: User, question: uuid.UUID) -> Document | None:
    """The oldest waiting document of a question. All reviewers get this one, so they contend for one row."""
    members = documents_for(reviewer).filter(Q(group=question) | Q(pk=question, group=None))
    return next((one for one in members.order_by("uploaded_at", "pk") if one.status in NEEDS_A_PERSON), None)


def _claimed() -> QuerySet[Document]:
    # Filtering on status or unit here would lead the database from the few claims to the whole queue.
    return Document.objects.filter(claimed_by__gt=0, claimed_until__gt=timezone.now())


def _waits_for(reviewer: User, document: Document) -> bool:
    return document.status in NEEDS_A_PERSON and may_see(reviewer, document)


def _holders(reviewer: User) -> dict[uuid.UUID, User | None]:
    """Map each question that another reviewer holds to that reviewer."""
    held = _claimed().exclude(claimed_by=reviewer).select_related("claimed_by")
    return {question_of(one): one.claimed_by for one in held if _waits_for(reviewer, one)}
