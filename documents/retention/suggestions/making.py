"""Giving the next few waiting records their suggestions, in a worker."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.jobs import Claim
from documents.retention.custody.scheduling import lock_custody
from documents.retention.groups.placing import place
from documents.retention.models import Record, Source
from documents.retention.records import redacted_texts
from documents.retention.suggesting import Suggestion, suggest_for_texts, words_for
from documents.retention.suggestions.knowledge import current_knowledge
from documents.retention.suggestions.state import IN_HAND, unsuggested
from models_registry.text.preprocessing import tokens

BATCH = 50
# A model's weighty words take ten times as long as the rest, and someone may be waiting for the next turn.
MOST_EXPLAINED = 8


def suggest_next(claim: Claim, first: Sequence[uuid.UUID], limit: int = BATCH) -> None:
    """Store suggestions for the records `first`, then those behind a correction, then the oldest."""
    with transaction.atomic():
        lock_custody()
        pending = unsuggested().select_related("document")
        records = list(pending.filter(pk__in=first)) if first else []
        records += pending.exclude(pk__in=first).order_by("-behind", "created_at", "pk")[:limit]
        # Whatever outdates one of them from now on clears this mark, so that it is taken again.
        Record.objects.filter(pk__in=[record.pk for record in records]).update(suggested_at=IN_HAND)
    outcomes = _outcomes(records) if records else []
    with transaction.atomic():
        lock_custody()
        if not claim.held().exists():
            return
        for record, values in zip(records, outcomes, strict=False):
            row = Record.objects.filter(pk=record.pk, rule=None, document__binned_at=None)
            current = {**values, "suggested_at": timezone.now(), "behind": False}
            if not row.filter(suggested_at=IN_HAND).update(**current):
                row.filter(source="").update(**values)  # Outdated already, but better than none.


def _outcomes(records: list[Record]) -> list[dict[str, Any]]:
    """The values to store for each record. The list ends early once MOST_EXPLAINED have been explained."""
    known, texts = current_knowledge(), redacted_texts(records)
    templates = [record.document.settled_class_id for record in records]
    suggestions = suggest_for_texts(texts, explain=False, templates=templates, known=known)
    places, outcomes, explained = place(records, texts, suggestions), [], 0
    for record, text, template, found, (group, closeness) in zip(
        records, texts, templates, suggestions, places, strict=True
    ):
        if (words := _same_words(record, text, found)) is None:
            explained += found.source == Source.MODEL
            if explained > MOST_EXPLAINED:
                break
            words = words_for(known, text, found)
        outcomes.append({"group": group, "closeness": closeness, **_stored(found, words, template)})
    return outcomes


def _stored(found: Suggestion, words: list[str], template: int | None) -> dict[str, Any]:
    return {
        "suggested": found.rule,
        "source": found.source,
        "confidence": found.confidence,
        "unfamiliar": found.unfamiliar,
        "evidence": {
            "alternatives": found.alternatives,
            "words": words,
            "model": found.model_id,
            "cautious": found.cautious,
            "agreeing": found.agreeing,
            "template": template,
        },
    }


def _same_words(record: Record, text: str, found: Suggestion) -> list[str] | None:
    """The stored words, if the same source gave them for the same rule."""
    before = (record.source, record.evidence.get("model"), record.suggested_id)
    now = (found.source, found.model_id, found.rule and found.rule.pk)
    if before != now or not record.evidence.get("words"):
        return None
    left = set(tokens(text))
    return [word for word in record.evidence["words"] if word in left]
