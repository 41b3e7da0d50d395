"""Cards for the pages of `documents`, which may not import this app."""

from typing import Any

from django import template

from core.models import User
from documents.fields.reports import RECENT, field_health, fields_within
from models_registry.models import TemplateClass

register = template.Library()


@register.simple_tag
def class_fields(node: TemplateClass, viewer: User | None = None) -> dict[str, Any]:
    fields = fields_within(node).order_by("template_class__path", "pk").prefetch_related("rules__source")
    return {"rows": [field_health(field, viewer) for field in fields], "recent": RECENT}
