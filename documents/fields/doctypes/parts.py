"""A template's fields and tables, handled alike as its parts."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef

from core.text import fold
from documents.fields import jobs as field_jobs
from documents.fields.doctypes.models import TABLE, Holding, Identity
from documents.fields.editing import REINDEX
from documents.fields.models import Field, Origin, Rule
from documents.fields.naming import field_in_use
from documents.fields.tables import jobs as table_jobs
from documents.fields.tables.models import Table, TableRule

Part = Field | Table


def identity(part: Part) -> Identity:
    return Identity(fold(part.name), part.type if isinstance(part, Field) else TABLE)


def parts_of(templates: Iterable[int]) -> dict[Part, bool]:
    """The templates' fields and tables, and whether each has rules."""
    fields = Field.objects.annotate(ruled=Exists(Rule.objects.filter(field=OuterRef("pk"))))
    tables = Table.objects.annotate(ruled=Exists(TableRule.objects.filter(table=OuterRef("pk"))))
    return {
        part: part.ruled for rows in (fields, tables) for part in rows.filter(template_class__in=templates)
    }


def holdings_of(template: int) -> dict[Identity, Holding]:
    return {row.identity: row for row in Holding.objects.filter(template_class=template)}


def in_use(part: Part) -> bool:
    """Whether it has a rule, or anything that a person would miss."""
    if isinstance(part, Field):
        return field_in_use(part)
    return part.rules.exists() or part.grids.exclude(origin=Origin.RULE).exclude(row_count=0).exists()


def extract_again(part: Part) -> None:
    if isinstance(part, Field):
        field_jobs.extract_again(part)
    else:
        table_jobs.extract_again(part)


def take_back(part: Part) -> None:
    """Remove a field or table that was only lent, with its questions. People's answers stay."""
    key, type = identity(part)
    (part.values if isinstance(part, Field) else part.grids).filter(origin=Origin.RULE).only("pk").delete()
    Holding.objects.filter(template_class=part.template_class_id, key=key, type=type).delete()
    REINDEX.enqueue(f"{part.template_class_id}:")
    part.delete()
