"""Cards for the pages of `documents`, which may not import this app."""

from typing import Any

from django import template

from core.models import User
from documents.fields.jobs import fields_of
from documents.fields.models import Convention, Type
from documents.fields.naming import shared_fields
from documents.fields.reports import RECENT, field_health, fields_within
from documents.fields.values import values_of
from documents.models import CLASSIFIED, Document
from models_registry.models import TemplateClass

register = template.Library()


@register.simple_tag
def document_fields(document: Document, asked: str = "") -> dict[str, Any]:
    """`asked` names the field that the review queue came for."""
    values = list(values_of(document))
    node = document.template_class if document.status in CLASSIFIED else None
    own, named = fields_of(document), {row.name for row in values}
    return {
        "values": values,
        "waiting": [field for field in own if field.name not in named],
        "asked": next((field for field in own if field.name == asked), None),
        "teachable": node is not None,
        "known": {field.name: field for field in [*shared_fields(node), *own]}.values() if node else [],
        "types": Type.choices,
        "conventions": Convention.choices,
    }


@register.simple_tag
def class_fields(node: TemplateClass, viewer: User | None = None) -> dict[str, Any]:
    fields = fields_within(node).order_by("template_class__path", "pk").prefetch_related("rules__source")
    return {"rows": [field_health(field, viewer) for field in fields], "recent": RECENT}
