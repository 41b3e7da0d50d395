"""The page of the report on likely mislabels."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import ADMINS, Request, allow
from core.web import valid_ids
from documents.curation.jobs import MISLABELS
from documents.curation.views.common import download, start_report
from documents.curation.views.rebuilds import base_context
from documents.models import Document
from models_registry.models import Example, TemplateClass

PAIRS_A_PAGE = 20


@allow(ADMINS)
@require_safe
def mislabels(request: Request) -> HttpResponse:
    context = MISLABELS.context(request)
    suspects = context["result"]["suspects"] if context["result"] else []
    page = Paginator(suspects, PAIRS_A_PAGE).get_page(request.GET.get("pairs"))
    context |= {"page": page, "pairs": _pairs(list(page)), **base_context()}
    return render(request, "curation/mislabels.html", context)


@allow(ADMINS)
@require_POST
def start(request: Request) -> HttpResponse:
    return start_report(request, MISLABELS)


@allow(ADMINS)
@require_safe
def export(request: Request, format: str) -> HttpResponseBase:
    run = MISLABELS.requested(request)
    if run is None or run.result is None:
        raise Http404
    paths = dict(TemplateClass.objects.values_list("pk", "path"))
    columns = {
        "finding": _("Finding"),
        "document": _("Document"),
        "class": _("Template"),
        "nearest": _("Nearest example"),
        "nearest_class": _("Its template"),
        "similarity": _("Similarity"),
        "confidence": _("Confidence"),
    }
    rows = []
    for suspect in run.result["suspects"]:
        shown = suspect | {key: paths.get(suspect[key]) for key in ("class", "nearest_class")}
        shown["finding"] = _("Likely mislabel") if suspect["confidence"] else _("Conflicting labels")
        rows.append([shown[key] for key in columns])
    return download(request, "mislabels", list(columns.values()), rows, format)


def _pairs(suspects: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each finding with its two examples as they are now, since people act on it after the report."""
    ids = valid_ids(suspect[key] for suspect in suspects for key in ("document", "nearest"))
    documents = {str(d.pk): d for d in Document.objects.filter(pk__in=ids).select_related("template_class")}
    taught = Example.objects.filter(document_id__in=ids).values_list("document_id", "template_class")
    labels = {str(pk): label for pk, label in taught}
    pairs = []
    for suspect in suspects:
        both = suspect["document"], suspect["nearest"]
        sides = [(documents.get(pk), pk in labels) for pk in both]
        stands = tuple(map(labels.get, both)) == (suspect["class"], suspect["nearest_class"])
        pairs.append(suspect | {"sides": sides, "stands": stands})
    return pairs
