from django import template

from core.models import User
from documents.fields.columns import following
from documents.fields.columns.counts import IN_SIDEBAR
from documents.fields.columns.models import SavedView, views_for

register = template.Library()


@register.simple_tag
def sidebar_views(user: User) -> dict[str, object]:
    views = list(views_for(user).filter(erased=False)[: IN_SIDEBAR + 1])
    return {"views": views[:IN_SIDEBAR], "more": len(views) > IN_SIDEBAR}


@register.simple_tag
def views_naming(user: User, person: str, any_order: bool) -> list[SavedView]:
    return following.views_naming(person, any_order=any_order) if user.is_admin and person else []
