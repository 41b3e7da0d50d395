"""Finding the waiting records that new decisions, or their undoing, may give another suggestion."""

import uuid
from collections.abc import Sequence

import numpy as np
from django.db import transaction
from django.db.models import Q
from scipy.sparse import csr_matrix

from documents.models import CLASSIFIED
from documents.retention.custody.scheduling import lock_custody
from documents.retention.models import News, Record, RetentionDecision
from documents.retention.records import redacted_texts, waiting_records
from documents.retention.suggestions.vectors import RecordVectors
from models_registry.text.vectors import cosines, vectorise

DECISIONS_AT_ONCE = 200
MOST_WAITING = 50_000
NEXT_IN_THE_QUEUE = 10
ALIKE_FROM, RELATED_FROM = 0.7, 0.15
# Of the related records, the nearest so many are suggested for again: for each decision, and in all.
AFTER_AN_AGREEMENT, AFTER_A_CORRECTION, MOST_RELATED = 30, 200, 500
NEAREST_BEHIND = 20
IDS_AT_ONCE = 5_000

_WAITING = RecordVectors()


def follow_decisions() -> None:
    """Mark for renewal the suggestions of the waiting records that are like newly decided ones.

    Those that a correction is likely to overturn are also marked as `behind`.
    """
    told = RetentionDecision.objects.filter(news__gt=News.NONE).select_related("record__document")
    if not (decisions := list(told.order_by("-news", "pk")[:DECISIONS_AT_ONCE])):
        return
    corrections = [one for one in decisions if one.news == News.CORRECTION]
    ids, vectors = _WAITING.of(waiting_records().order_by("created_at", "pk")[:MOST_WAITING])
    to_corrections = _likeness(corrections, vectors)
    to_any = np.maximum(
        to_corrections, _likeness([one for one in decisions if one not in corrections], vectors)
    )
    related = AFTER_A_CORRECTION * len(corrections) + AFTER_AN_AGREEMENT * len(decisions)
    outdated = [*ids[:NEXT_IN_THE_QUEUE], *_nearest(ids, to_any, min(related, MOST_RELATED))]
    behind = _nearest(ids, to_corrections, max(NEAREST_BEHIND, int((to_corrections >= ALIKE_FROM).sum())))

    waiting = waiting_records()
    with transaction.atomic():
        lock_custody()
        first = waiting.filter(_same_template(decisions)).order_by("created_at")[:AFTER_AN_AGREEMENT]
        waiting.filter(Q(pk__in=outdated) | Q(pk__in=first.values("pk"))).update(suggested_at=None)
        for start in range(0, len(behind), IDS_AT_ONCE):
            waiting.filter(pk__in=behind[start : start + IDS_AT_ONCE]).update(suggested_at=None, behind=True)
        if corrections:
            waiting.filter(_same_template(corrections)).update(suggested_at=None, behind=True)
        undone = [one for one in decisions if one.undone_at]
        if undone:  # Whatever was given their rules while they stood may have had it from them.
            since, rules = min(one.created_at for one in undone), {one.rule_id for one in undone}
            waiting.filter(suggested__in=rules, suggested_at__gte=since).update(
                suggested_at=None, behind=True
            )
        # One that has been undone since it was read keeps its news.
        read = told.filter(pk__in=[one.pk for one in decisions])
        read.filter(Q(undone_at=None) | Q(pk__in=[one.pk for one in undone])).update(news=News.NONE)


def _likeness(decisions: Sequence[RetentionDecision], vectors: csr_matrix) -> np.ndarray:
    """The likeness of each waiting record to the nearest of the decisions' texts."""
    records: list[Record] = [one.record for one in decisions]
    return cosines(vectorise(redacted_texts(records)), vectors).max(axis=0, initial=0)


def _nearest(ids: Sequence[uuid.UUID], likeness: np.ndarray, count: int) -> list[uuid.UUID]:
    return [ids[at] for at in np.argsort(-likeness, kind="stable")[:count] if likeness[at] >= RELATED_FROM]


def _same_template(decisions: Sequence[RetentionDecision]) -> Q:
    templates = {one.record.document.settled_class_id for one in decisions} - {None}
    return Q(document__template_class__in=templates, document__status__in=CLASSIFIED)
