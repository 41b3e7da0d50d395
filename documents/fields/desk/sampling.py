"""Spot checks of values that were accepted unasked, and the error rate that they show."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from core.models import User
from documents.access import visible
from documents.curation.reliability import wilson_interval
from documents.fields.desk.models import SpotCheck
from documents.fields.jobs import fields_of
from documents.fields.models import Value, oversight
from documents.fields.values import values_of
from documents.models import Document
from models_registry.classes import within
from models_registry.models import TemplateClass

_SUMS = {
    "documents": Count("pk"),
    "faulty": Count("pk", filter=Q(wrong__gt=0)),
    "values": Sum("checked", default=0),
    "errors": Sum("wrong", default=0),
}


@dataclass(frozen=True)
class Rate:
    wrong: int
    count: int

    @property
    def share(self) -> float:
        return self.wrong / (self.count or 1)

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.wrong, self.count)


@dataclass(frozen=True)
class Outcome:
    documents: Rate  # One is wrong if any of its values is.
    values: Rate
    template: str = ""


def lot_of(document: Document) -> float:
    """The document's number in the draw, from 0 to 1. It depends only on the file's bytes."""
    return int(hashlib.sha256(f"values {document.sha256}".encode()).hexdigest()[:8], 16) / 16**8


def follow_values(*documents: Document) -> None:
    checks, share = SpotCheck.objects.in_bulk([one.pk for one in documents]), oversight().checked_share
    for document in documents:
        if (lot := lot_of(document)) < share or document.pk in checks:
            _follow(document, checks.get(document.pk), lot)


def _follow(document: Document, check: SpotCheck | None, lot: float) -> None:
    """Draw the document, let it go again, or keep the outcome of its check up to date."""
    rows = list(values_of(document))
    read = {row.name: row.value for row in rows if not row.by_person}
    if check and check.checked_at:
        _score(check, rows)
    elif not rows or any(row.flag for row in rows):
        SpotCheck.objects.filter(document=document).delete()
    elif check:  # What a person has corrected keeps the value that the rules had read.
        names = {row.name for row in rows}
        check.accepted = {name: value for name, value in check.accepted.items() if name in names} | read
        check.save()
    elif len(read) == len(rows) == len(fields_of(document)):
        SpotCheck.objects.create(document=document, lot=lot, accepted=read)


def close_check(document: Document) -> None:
    """Close the document's spot check and count its errors. Call in the transaction of the approval."""
    if check := SpotCheck.objects.filter(document=document, checked_at=None).first():
        check.checked_at = timezone.now()
        _score(check, list(values_of(document)))


def _score(check: SpotCheck, rows: Sequence[Value]) -> None:
    given = {row.name: row.value for row in rows if row.by_person}
    check.checked = len(check.accepted)
    check.wrong = sum(given.get(name, value) != value for name, value in check.accepted.items())
    check.save()


def open_checks(viewer: User) -> QuerySet[SpotCheck]:
    return visible(viewer, SpotCheck.objects).filter(checked_at=None, document__binned_at=None)


def outcome(viewer: User, node: TemplateClass | None = None) -> Outcome:
    """The error rates of all templates, or of one and those below it."""
    checks = _closed(viewer).filter(within(node, "document__template_class") if node else Q())
    return _outcome(**checks.aggregate(**_SUMS))


def outcomes(viewer: User) -> list[Outcome]:
    """The error rates of each template, the worst first."""
    path = "document__template_class__path"
    rows = _closed(viewer).values(path).annotate(**_SUMS).order_by(path).values_list(*_SUMS, path)
    return sorted((_outcome(*row) for row in rows), key=lambda one: -one.values.share)


def _closed(viewer: User) -> QuerySet[SpotCheck]:
    return visible(viewer, SpotCheck.objects).filter(checked__gt=0)


def _outcome(documents: int, faulty: int, values: int, errors: int, template: str = "") -> Outcome:
    return Outcome(Rate(faulty, documents), Rate(errors, values), template or "")
