"""Whether a record's suggestion is there, and whether it knows of the newest correction."""

import datetime

from django.db.models import QuerySet

from documents.retention.models import News, Record, RetentionDecision

IN_HAND = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)
"""`suggested_at` while a worker is making the suggestion."""


def unsuggested() -> QuerySet[Record]:
    """Those whose suggestion must be made, or made again."""
    # As one condition with OR, SQLite would read every waiting record.
    outdated, in_hand = (
        Record.objects.filter(rule=None, suggested_at=at).values("pk") for at in (None, IN_HAND)
    )
    return Record.objects.filter(pk__in=outdated.union(in_hand, all=True), document__binned_at=None)


def correction_on_its_way() -> bool:
    """Whether no worker has yet found the records that are like a correction."""
    return RetentionDecision.objects.filter(news=News.CORRECTION).exists()
