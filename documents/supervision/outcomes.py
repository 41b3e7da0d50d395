"""Whether each of a period's documents needed a person, and what its spot checks found."""

from enum import StrEnum
from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, UUIDField, When
from django.db.models import Value as Constant
from django.db.models.functions import Cast, Replace

from core.models import AuditEntry, User
from documents.access import documents_for
from documents.bundles.splitting import DISMISSED
from documents.fields.desk.models import SpotCheck
from documents.fields.doctypes.models import Result
from documents.fields.models import Field, Origin, Value
from documents.fields.tables.models import Grid, Table
from documents.fields.values import DOUBTS
from documents.handover.models import Standing, State, Verdict
from documents.listing import fitting_filters
from documents.models import NEEDS_A_PERSON, Decision, Document, Prediction, Status
from documents.reading import MESSAGES
from documents.reasons import SPOT_CHECK
from documents.reports.period import Period
from models_registry.layout.spot_checks import SpotCheck as Draw

# Neither a message nor a record that is only kept ever gets a template.
TO_CLASSIFY = Q(retention_only=False) & ~Q(kind__in=MESSAGES)


class Outcome(StrEnum):
    NOBODY = "nobody"
    HELPED = "helped"
    WAITING = "waiting"
    OPEN = (
        "open"  # It is still being read, or was drawn by lot before its values were. It counts for nothing.
    )


def outcomes(viewer: User, period: Period, most: int) -> QuerySet[Document, Any]:
    """A named row for each of the period's `most` latest documents, from one query."""
    dated = fitting_filters({"uploaded_from": period.since, "uploaded_to": period.until})
    latest = documents_for(viewer).filter(dated, TO_CLASSIFY).order_by("-uploaded_at").values("pk")[:most]
    drawn = _own(Prediction.objects).filter(spot_check=Draw.UNIFORM.value).order_by("version")
    checked = _own(SpotCheck.objects).filter(checked__gt=0)
    rows = Document.objects.filter(pk__in=latest).annotate(
        outcome=_outcome(),
        has_values=Exists(_own(Value.objects)) | Exists(_own(Grid.objects)),
        said=Subquery(drawn.values("template_class")[:1]),
        chosen=Subquery(_own(Decision.objects).filter(standing=True).values("template_class")[:1]),
        wrong_values=Subquery(checked.values("wrong")),
    )
    columns = ("outcome", "has_values", "said", "chosen", "wrong_values")
    return rows.values_list("template_class__path", "status", "unit", *columns, named=True)


def _outcome() -> Case:
    by_lot = Exists(
        _own(Prediction.objects).filter(version=OuterRef("version"), spot_check=Draw.UNIFORM.value)
    )
    doubts: list[Any] = [Value.objects.filter(flag__gt=""), *(rows() for rows in DOUBTS.values())]
    doubts.append(Standing.objects.filter(state=State.DUPLICATE))
    steps = [
        (Q(status=Status.QUEUED), Outcome.OPEN),
        (Q(bundle_starts__1__isnull=False), Outcome.WAITING),
        (Q(reason=SPOT_CHECK) & Q(by_lot), Outcome.OPEN),
        (Q(status__in=NEEDS_A_PERSON), Outcome.WAITING),
        *((Q(Exists(_own(rows))), Outcome.WAITING) for rows in doubts),
        *((sign, Outcome.HELPED) for sign in _signs_of_help()),
        (_unread(Field, Value) | _unread(Table, Grid), Outcome.OPEN),
    ]
    whens = [When(condition, then=Constant(outcome.value)) for condition, outcome in steps]
    return Case(*whens, default=Constant(Outcome.NOBODY.value))


def _signs_of_help() -> list[Q]:
    """The conditions under which a person helped. Agreeing with a spot check drawn by lot is no help."""
    agreed = _own(Decision.objects).filter(
        standing=True,
        prediction__spot_check=Draw.UNIFORM.value,
        prediction__template_class=OuterRef("template_class"),
    )
    # Only the audit log remembers that a person said "this is one document".
    kept_whole = AuditEntry.objects.filter(action=DISMISSED.code).order_by()
    subject = Cast(Replace("subject", Constant("-"), Constant("")), UUIDField())
    signs: list[Any] = [
        Q(unlocked=True) | Q(parent__isnull=False),
        Q(status=Status.CONFIRMED) & ~Exists(agreed),
        Q(pk__in=kept_whole.annotate(document=subject).values("document")),
        Q(Exists(_own(Result.objects).filter(status=Result.Status.ACCEPTED))),
        Q(Exists(_own(Verdict.objects))),
    ]
    for rows in (_own(Value.objects), _own(Grid.objects)):
        signs.append(Q(Exists(rows.filter(origin__in=(Origin.TAUGHT, Origin.CORRECTED)))))
        signs.append(Q(Exists(rows.filter(origin=Origin.CONFIRMED))) & ~Exists(_own(SpotCheck.objects)))
    return signs


def _unread(part: Any, result: Any) -> Q:
    """A filter for documents in which a field, or a table, of their template has yet to be looked for."""
    found = result.objects.filter(document=OuterRef(OuterRef("pk")), name=OuterRef("name"))
    return Q(Exists(part.objects.filter(~Exists(found), template_class=OuterRef("template_class"))))


def _own(rows: Any) -> Any:
    return rows.filter(document=OuterRef("pk"))
