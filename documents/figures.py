"""Figures that take a pass over the archive. A job counts them, and a page shows the latest with their time.

    @counted_apart
    def things(viewer: User, rule: int) -> dict[str, int]: ...      # JSON in and out: numbers and ids only.

    counted = things.read(request.user, rule=5)                     # `value` is None before the first count.

The page includes "_counted.html". In a small archive, the request counts for itself and nothing is stored.
"""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.db import models, transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy

from core.jobs import Claim, JobKind
from core.models import Job, User
from documents.access import visible
from documents.models import Document

T = TypeVar("T")

LIVE_UP_TO = 2000  # Documents that the viewer may see.
FRESH_FOR = timedelta(seconds=10)
REST = 20  # A count also stays fresh for so many times what it took, which bounds a worker's share.
KEPT_FOR = timedelta(days=7)


class Figures(models.Model):
    """The latest count of one function, for one set of options and of units."""

    key = models.CharField(max_length=64, primary_key=True)
    function = models.CharField(max_length=200)
    options = models.JSONField()
    viewer = models.ForeignKey(User, models.CASCADE, related_name="+")  # One of those who have these units.
    value = models.JSONField(null=True)
    counted_at = models.DateTimeField(null=True)
    fresh_until = models.DateTimeField()

    def __str__(self) -> str:
        return self.function


@dataclass(frozen=True)
class Counted(Generic[T]):
    value: T | None
    at: datetime | None = None  # None if it was counted by this request, or has yet to be.
    coming: bool = False  # A job is to count it.
    failed: bool = False

    @property
    def is_missing(self) -> bool:
        return self.value is None


@dataclass(frozen=True)
class Counting(Generic[T]):
    count: Callable[..., T]

    @property
    def name(self) -> str:
        return f"{self.count.__module__}.{self.count.__name__}"

    def read(self, viewer: User, **options: Any) -> Counted[T]:
        if is_small(viewer):
            return Counted(self.count(viewer, **options))
        key, now = _key(self.name, viewer, options), timezone.now()
        row = Figures.objects.filter(pk=key).first()
        value, at = (row.value, row.counted_at) if row else (None, None)
        if row and now < row.fresh_until:
            return Counted(value, at)
        state = Job.objects.filter(kind=COUNT.name, subject=key).values_list("state", flat=True).first()
        if state is None or row is None:
            asked = {"function": self.name, "options": options, "viewer": viewer, "fresh_until": now}
            with transaction.atomic():
                Figures.objects.update_or_create(key=key, defaults=asked)
                COUNT.enqueue(key)
        return Counted(value, at, coming=state != Job.State.FAILED, failed=state == Job.State.FAILED)


def counted_apart(count: Callable[..., T]) -> Counting[T]:
    """Decorate a function of a module's top level, which takes the viewer and then its options by name."""
    return Counting(count)


def is_small(viewer: User) -> bool:
    return not visible(viewer, Document.with_binned)[LIVE_UP_TO:].exists()


def forget_figures() -> None:
    """Drop what nobody has asked for lately."""
    old = Figures.objects.filter(fresh_until__lt=timezone.now() - KEPT_FOR)
    if old.exists():
        old.delete()


def _key(name: str, viewer: User, options: dict[str, Any]) -> str:
    units = sorted(viewer.units.values_list("pk", flat=True)) if viewer.is_confined else []
    return hashlib.sha256(json.dumps([name, units, options], sort_keys=True).encode()).hexdigest()


def _count(claim: Claim) -> None:
    stored = Figures.objects.filter(pk=claim.subject)
    if (row := stored.select_related("viewer").first()) is None:
        return
    try:
        counting = import_string(row.function)
    except ImportError:  # An earlier release asked for it.
        return
    started, at = time.monotonic(), timezone.now()
    value = counting.count(row.viewer, **row.options)
    rest = max(FRESH_FOR, timedelta(seconds=REST * (time.monotonic() - started)))
    # If the viewer's units have changed, the next reader asks again in their own name.
    now = User.objects.get(pk=row.viewer_id)
    if now.unit_names == row.viewer.unit_names and _key(row.function, now, row.options) == row.key:
        with claim.completing():
            stored.update(value=value, counted_at=at, fresh_until=timezone.now() + rest)


COUNT = JobKind("figures", gettext_lazy("Count a page's figures"), _count, priority=1)
