"""A class's values as a table, and how well its fields are doing."""

import datetime
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.exports import Money, Sheet
from core.models import User
from documents.access import documents_for, visible
from documents.fields.models import Field, Origin, Type, Value, typed_value
from documents.models import CLASSIFIED, Document
from models_registry.classes import within
from models_registry.models import TemplateClass

EXPORTED = Action("fields_exported", gettext_lazy("Exported a template's values"))

SHEETS: list[Callable[[TemplateClass, User | None], Iterable[Sheet]]] = []
"""From the layers above: further sheets of a template's workbook."""

RECENT = 20
WORRYING_DROP = 0.2
BATCH = 500


@dataclass(frozen=True)
class Tally:
    tried: int
    were_found: int
    were_corrected: int

    @property
    def found(self) -> float:
        return self.were_found / (self.tried or 1)

    @property
    def corrected(self) -> float:
        return self.were_corrected / (self.tried or 1)


@dataclass(frozen=True)
class Health:
    field: Field
    recent: Tally
    overall: Tally

    @property
    def worsening(self) -> bool:
        """Whether the recent documents do clearly worse than those before them."""
        new, every = self.recent, self.overall
        old = Tally(
            every.tried - new.tried,
            every.were_found - new.were_found,
            every.were_corrected - new.were_corrected,
        )
        drop = max(old.found - new.found, new.corrected - old.corrected)
        return old.tried > 0 and round(drop, 6) >= WORRYING_DROP


def fields_within(node: TemplateClass) -> QuerySet[Field]:
    return Field.objects.filter(within(node)).select_related("template_class")


def field_health(field: Field, viewer: User | None = None) -> Health:
    tried = visible(viewer, field.values).filter(document__binned_at=None).exclude(origin=Origin.TAUGHT)
    latest = list(tried.order_by("-document__uploaded_at").values_list("pk", flat=True)[:RECENT])
    return Health(field, _tally(tried.filter(pk__in=latest)), _tally(tried))


def _tally(values: QuerySet[Value]) -> Tally:
    return Tally(
        **values.aggregate(
            tried=Count("pk"),
            were_found=Count("pk", filter=Q(found=True)),
            were_corrected=Count("pk", filter=Q(origin=Origin.CORRECTED)),
        )
    )


def typed_cell(type: str, value: str) -> datetime.date | Decimal | str | None:
    """A value in normal form, as a spreadsheet's cell."""
    return Money(value) if value and type == Type.MONEY else typed_value(type, value)


def value_table(node: TemplateClass, viewer: User | None = None) -> tuple[list[str], Iterator[list[object]]]:
    """A row for each classified document in or below the class, and a column for each field's name."""
    names = list(dict.fromkeys(fields_within(node).values_list("name", flat=True)))
    header = ["id", _("File"), _("Template"), _("External id"), *names, _("Fields to review")]
    return header, _rows(node, names, viewer)


def tabled_documents(node: TemplateClass, viewer: User | None) -> QuerySet[Document]:
    return documents_for(viewer).filter(within(node), status__in=CLASSIFIED)


def _rows(node: TemplateClass, names: list[str], viewer: User | None) -> Iterator[list[object]]:
    classified = tabled_documents(node, viewer).order_by("uploaded_at", "pk")
    ids = list(classified.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        some = Document.objects.filter(pk__in=ids[start : start + BATCH]).order_by("uploaded_at", "pk")
        batch = list(some.values_list("pk", "filename", "template_class__full_name", "external_id"))
        rows = Value.objects.filter(document__in=[pk for pk, *_rest in batch]).order_by("document", "field")
        values = {pk: list(own) for pk, own in groupby(rows, lambda row: row.document_id)}
        for pk, *details in batch:
            own = values.get(pk, [])
            typed = {row.name: typed_cell(row.type, row.value) for row in own}
            flagged = ", ".join(row.name for row in own if row.flag)
            yield [pk, *details, *(typed.get(name) for name in names), flagged]
