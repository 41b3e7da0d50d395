"""Cards for the pages of `documents`, which may not import this app."""

from typing import Any

from django import template
from django.db.models import Count, Q

from core.models import User
from documents.access import seen_by
from documents.fields.models import Convention, Origin, Type
from documents.fields.tables.exports import tables_within
from documents.fields.tables.jobs import tables_of
from documents.fields.tables.naming import shared_tables
from documents.fields.tables.showing import offered_columns, shown_grid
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
    shown = seen_by(viewer, "grids__document") & Q(grids__document__binned_at=None)
    counted = tables_within(node).annotate(
        documents=Count("grids", filter=shown),
        flagged=Count("grids", filter=shown & Q(grids__flag__gt="")),
        corrected=Count("grids", filter=shown & Q(grids__origin=Origin.CORRECTED)),
    )
    return counted.order_by("template_class__path", "pk").prefetch_related("rules__source")
