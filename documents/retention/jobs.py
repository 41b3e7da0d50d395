"""Suggestions are made in the background, behind classification."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from core.models import User
from documents.access import visible
from documents.models import Document
from documents.retention.custody.scheduling import lock_custody
from documents.retention.records import redacted_texts, update_records, waiting_records
from documents.retention.suggesting import suggest_for_texts

BATCH = 50


def _suggest(claim: Claim) -> None:
    records = list(waiting_records().filter(suggested_at=None).order_by("created_at")[:BATCH])
    suggestions = suggest_for_texts(redacted_texts(records)) if records else []
    with claim.completing():
        lock_custody()
        for record, found in zip(records, suggestions, strict=True):
            waiting_records().filter(pk=record.pk).update(
                suggested=found.rule,
                source=found.source,
                confidence=found.confidence,
                evidence={
                    "alternatives": found.alternatives,
                    "words": found.words,
                    "model": found.model_id,
                    "cautious": found.cautious,
                },
                suggested_at=timezone.now(),
            )
        if len(records) == BATCH:
            SUGGEST.enqueue()


SUGGEST = JobKind("suggest", _("Suggest retention rules"), _suggest, priority=-2, one_at_a_time=True)


@transaction.atomic
def refresh_suggestions(
    *, keep_models: bool = False, limit: int | None = None, by: User | None = None
) -> None:
    """Suggest again for the first `limit` records in the user's queue. They show the old one meanwhile."""
    lock_custody()
    records = visible(by, waiting_records().exclude(source="model") if keep_models else waiting_records())
    waiting_records().filter(pk__in=records.order_by("created_at").values("pk")[:limit]).update(
        suggested_at=None
    )
    SUGGEST.enqueue()


def follow_records(documents: Sequence[Document]) -> None:
    if any(record.rule_id is None and record.suggested_at is None for record in update_records(documents)):
        SUGGEST.enqueue()
