"""Administrators read the audit log."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import yesno
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from core.access import ADMINS, Request, allow
from core.audit import LABELS
from core.forms import AuditFilterForm
from core.models import AuditEntry, Role

PAGE_SIZE = 50
DETAIL_LABELS = {
    "active": _("Active"),
    "added": _("Terms added"),
    "released": _("Terms released"),
    "enrolled": _("Kept as an example"),
    "fields": _("Fields"),
    "role": _("Role"),
    "template": _("Template"),
    "user": _("User"),
}


@allow(ADMINS)
@require_safe
def list_entries(request: Request) -> HttpResponse:
    form = AuditFilterForm(request.GET)
    page = Paginator(form.entries(), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(entry, LABELS.get(entry.action, entry.action), _details(entry)) for entry in page]
    return render(request, "core/audit.html", {"form": form, "page": page, "rows": rows})


def _details(entry: AuditEntry) -> list[tuple[Any, str]]:
    details = dict(entry.details)
    if details.get("role") in Role.values:
        details["role"] = Role(details["role"]).label
    return [
        (DETAIL_LABELS.get(key) or capfirst(key.replace("_", " ")), _readable(value))
        for key, value in details.items()
    ]


def _readable(value: object) -> str:
    if isinstance(value, bool):
        return str(yesno(value))
    if isinstance(value, dict):
        value = [f"{key}: {_readable(item)}" for key, item in value.items()]
    if isinstance(value, list):
        value = ", ".join(map(_readable, value))
    return "—" if value in (None, "") else str(value)
