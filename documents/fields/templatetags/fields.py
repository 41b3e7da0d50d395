"""Cards for the pages of `documents`, which may not import this app."""

from dataclasses import astuple
from typing import Any

from django import template
from django.utils.functional import SimpleLazyObject

from core.models import User
from documents.fields.jobs import fields_of
from documents.fields.models import Convention, Type
from documents.fields.naming import shared_fields
from documents.fields.reports import RECENT, Health, Tally, field_health, fields_within
from documents.fields.values import values_of
from documents.figures import Counted, counted_apart
from documents.models import CLASSIFIED, Document
from models_registry.classes import class_by_id
from models_registry.models import TemplateClass

register = template.Library()


@register.simple_tag
def document_fields(document: Document, asked: str = "") -> dict[str, Any]:
    """The names and types to offer for a new field. `asked` names the field that a link came for."""
    own, node, values = fields_of(document), document.template_class, values_of(document)
    return {
        "asked": next((field for field in own if field.name == asked), None),
        "known": {field.name: field for field in [*shared_fields(node), *own]}.values() if node else [],
        "types": Type.choices,
        "conventions": Convention.choices,
        # For cards written against earlier releases. They cost nothing unless they are used.
        "values": values,
        "waiting": SimpleLazyObject(lambda: [f for f in own if all(row.name != f.name for row in values)]),
        "teachable": node is not None and document.status in CLASSIFIED,
    }


@register.simple_tag
def class_fields(node: TemplateClass, viewer: User | None = None) -> dict[str, Any]:
    fields = fields_within(node).order_by("template_class__path", "pk").prefetch_related("rules__source")
    counted = _health.read(viewer, node=node.pk) if viewer else Counted(_health.count(viewer, node.pk))
    known = {pk: [Tally(*tally) for tally in tallies] for pk, *tallies in counted.value or ()}
    rows = [Health(field, *known[field.pk]) if field.pk in known else {"field": field} for field in fields]
    return {"rows": rows, "recent": RECENT, "counted": counted}


@counted_apart
def _health(viewer: User | None, node: int) -> list[Any]:
    found = class_by_id(node)
    rows = (field_health(field, viewer) for field in (fields_within(found) if found else ()))
    return [[row.field.pk, astuple(row.recent), astuple(row.overall)] for row in rows]
