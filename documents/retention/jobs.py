"""The job that suggests rules. It runs after classification, unless an archivist is waiting for it."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from core.web import valid_ids
from documents.models import Document
from documents.retention.custody.scheduling import lock_custody
from documents.retention.models import News, Record, RetentionDecision
from documents.retention.records import update_records, waiting_records
from documents.retention.suggestions.state import unsuggested

NEXT = "next"
URGENT, URGENT_BATCH = 5, 5


def _suggest(claim: Claim) -> None:
    """Follow the newest decisions, then suggest rules for the next few records.

    The job's subject is empty, NEXT, or the id of a record that someone has open. One job runs at a time, so
    a decision that comes during a batch is followed after that batch is stored.
    """
    # Imported here to keep SciPy out of the web process.
    from documents.retention.suggestions.following import follow_decisions
    from documents.retention.suggestions.making import BATCH, suggest_next

    follow_decisions()
    suggest_next(claim, valid_ids([claim.subject]), URGENT_BATCH if claim.subject else BATCH)
    with claim.completing():
        _go_on()


SUGGEST = JobKind("suggest", _("Suggest retention rules"), _suggest, priority=-2, one_at_a_time=True)


@transaction.atomic
def resume_suggestions() -> None:
    """Queue what a failed job left undone.

    An earlier release's suggestions, which have no group, are renewed too.
    """
    if (earlier := waiting_records().filter(closeness=None).exclude(suggested_at=None)).exists():
        lock_custody()
        earlier.update(suggested_at=None)
    _go_on()


def _go_on() -> None:
    """Queue the job if a record lacks its suggestion or a decision has yet to be followed."""
    if unsuggested().exists() or RetentionDecision.objects.filter(news__gt=News.NONE).exists():
        SUGGEST.enqueue()


@transaction.atomic(savepoint=False)
def hurry_suggestions(record: Record | None = None) -> None:
    """Queue the job ahead of the reading of uploads, for this record or for the next ones in the queue."""
    SUGGEST.enqueue(record.pk if record else NEXT, priority=URGENT)


@transaction.atomic
def refresh_suggestions(*, keep_models: bool = False, limit: int | None = None) -> None:
    """Suggest again for the waiting records, or the first `limit`. They show the old suggestion meanwhile."""
    lock_custody()
    records = waiting_records().exclude(source="model") if keep_models else waiting_records()
    waiting_records().filter(pk__in=records.order_by("created_at").values("pk")[:limit]).update(
        suggested_at=None
    )
    SUGGEST.enqueue()


def follow_records(documents: Sequence[Document]) -> None:
    """Update the records of documents that have changed, and queue the suggestions that they lack."""
    if any(record.rule_id is None and record.suggested_at is None for record in update_records(documents)):
        SUGGEST.enqueue()
