"""Cards for the pages of `documents`, which may not import this app."""

from typing import Any

from django import template
from django.db.models import Count, Q

from core.models import User
from documents.access import visible
from documents.fields.models import Convention, Origin, Type
from documents.fields.tables.exports import tables_within
from documents.fields.tables.jobs import tables_of
from documents.fields.tables.models import Grid
from documents.fields.tables.naming import shared_tables
from documents.fields.tables.showing import offered_columns, shown_grid
from documents.figures import counted_apart
from documents.models import CLASSIFIED, Document
from models_registry.models import TemplateClass

register = template.Library()


@register.simple_tag
def document_tables(document: Document, viewer: User) -> dict[str, Any]:
    grids, own = list(document.grids.all()), tables_of(document)
    node = document.template_class if document.status in CLASSIFIED and viewer.reviews_templates else None
    return {
        "grids": [shown_grid(grid) for grid in grids],
        "waiting": [table for table in own if table.name not in {grid.name for grid in grids}],
        "teachable": node is not None and document.page_count > 0,
        "known": {table.name: table for table in [*shared_tables(node), *own]}.values() if node else [],
        "offers": offered_columns(None, None, None),
        "types": Type.choices,
        "conventions": Convention.choices,
    }


@register.simple_tag
def class_tables(node: TemplateClass, viewer: User) -> Any:
    tables = tables_within(node).order_by("template_class__path", "pk").prefetch_related("rules__source")
    if not tables:
        return {}
    counted = _grids.read(viewer, tables=sorted(table.pk for table in tables))
    sizes = {pk: rest for pk, *rest in counted.value or ()}
    unknown = ("…" if counted.is_missing else 0,) * 3
    return {"rows": [(table, *sizes.get(table.pk, unknown)) for table in tables], "counted": counted}


@counted_apart
def _grids(viewer: User, tables: list[int]) -> list[Any]:
    """Each table's id, and how many documents have it, have it in doubt, and have it edited."""
    grids = visible(viewer, Grid.objects).filter(table__in=tables, document__binned_at=None)
    flagged, corrected = (Count("pk", filter=some) for some in (Q(flag__gt=""), Q(origin=Origin.CORRECTED)))
    return list(
        grids.order_by().values_list("table").annotate(Count("pk"), flagged=flagged, corrected=corrected)
    )
