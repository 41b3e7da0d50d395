"""Whether a record's suggestion is there, and whether it knows of the newest correction."""

import datetime

from django.db.models import Q, QuerySet

from documents.retention.models import News, Record, RetentionDecision
from documents.retention.records import waiting_records

IN_HAND = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)
"""`suggested_at` while a worker is making the suggestion."""


def unsuggested() -> QuerySet[Record]:
    """Those whose suggestion must be made, or made again. One from an earlier release has no closeness."""
    return waiting_records().filter(Q(suggested_at=None) | Q(suggested_at=IN_HAND) | Q(closeness=None))


def correction_on_its_way() -> bool:
    """Whether no worker has yet found the records that are like a correction."""
    return RetentionDecision.objects.filter(news=News.CORRECTION).exists()
