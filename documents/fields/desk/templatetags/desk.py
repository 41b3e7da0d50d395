"""The values screen, for the pages of `documents`, which may not import this app."""

from typing import Any

from django import template

from core.access import Request
from core.charts import show_share
from core.models import User
from core.web import valid_ids
from documents.access import documents_for
from documents.fields.desk import sampling
from documents.fields.desk.screen import label_of
from documents.fields.desk.showing import screen_of
from documents.fields.models import Field
from documents.fields.writing import as_written
from documents.models import Document
from models_registry.models import TemplateClass

register = template.Library()
register.filter("label", label_of)
register.filter("share", show_share)


@register.simple_tag
def values_screen(request: Request, document: Document) -> dict[str, Any]:
    return screen_of(request, document)


@register.simple_tag
def just_approved(request: Request) -> Document | None:
    return documents_for(request.user).filter(pk__in=valid_ids([request.GET.get("approved", "")])).first()


@register.simple_tag
def spot_checks(node: TemplateClass, viewer: User) -> sampling.Outcome:
    return sampling.outcome(viewer, node)


@register.filter
def written_for(value: str, field: Field) -> str:
    return as_written(field.type, value, field.convention)
