"""Which records still need a suggestion, and whether a correction has yet to be followed."""

import datetime

from django.db.models import QuerySet

from documents.retention.models import News, Record, RetentionDecision

IN_HAND = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)
"""`suggested_at` while a worker is making the suggestion."""


def unsuggested() -> QuerySet[Record]:
    """The waiting records whose suggestion must be made, or made again."""
    # As one condition with OR, SQLite would read every waiting record.
    outdated, in_hand = (
        Record.objects.filter(rule=None, suggested_at=at).values("pk") for at in (None, IN_HAND)
    )
    return Record.objects.filter(pk__in=outdated.union(in_hand, all=True), document__binned_at=None)


def correction_on_its_way() -> bool:
    """Whether there is a correction whose alike records no worker has marked yet."""
    return RetentionDecision.objects.filter(news=News.CORRECTION).exists()
