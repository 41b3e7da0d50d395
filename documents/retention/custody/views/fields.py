"""Choosing the fields that propose events and name dossiers."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core.access import ARCHIVISTS, Request, allow
from core.web import showing_refusal
from documents.fields.models import Field, Type
from documents.retention.custody.field_uses import use_fields
from documents.retention.custody.models import FieldUse
from documents.retention.schedule.periods import END_OF_VALIDITY
from documents.retention.views.common import for_every_unit, pick
from models_registry.classes import lineage
from models_registry.models import TemplateClass


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
@for_every_unit
def field_uses(request: Request) -> HttpResponse:
    if request.method == "POST":
        node = pick(TemplateClass.objects.all(), request.POST.get("template"))
        chosen = {name: request.POST.get(name, "") for name in ("event_field", "event_name", "dossier_field")}
        with showing_refusal(request):
            use_fields(node, **chosen, by=request.user)
            messages.success(request, _("Saved. The template's documents follow in the background."))
        return redirect("field-uses")
    return render(request, "retention/custody/fields.html", {"rows": _rows(), "usual": END_OF_VALIDITY})


def _rows() -> list[dict[str, Any]]:
    """A row for each template that has fields in or below it, with the names that can be chosen."""
    names: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for field in Field.objects.select_related("template_class"):
        for path in lineage(field.template_class):
            names[path][field.type].add(field.name)
    uses = {use.template_class_id: use for use in FieldUse.objects.all()}
    nodes = [node for node in TemplateClass.objects.all() if node.path in names or node.pk in uses]
    return [
        {
            "node": node,
            "use": uses.get(node.pk),
            "dates": sorted(names[node.path][Type.DATE]),
            "numbers": sorted(names[node.path][Type.TEXT] | names[node.path][Type.NUMBER]),
        }
        for node in sorted(nodes, key=lambda node: node.path.split("/"))
    ]
