"""The pages that list the examples by template, and remove one."""

import uuid

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, OuterRef, Subquery
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import ADMINS, Request, allow
from core.web import showing_refusal, way_back
from documents.curation.examples import remove_example
from documents.curation.views.common import download
from documents.curation.views.rebuilds import base_context
from documents.models import Document
from models_registry.classes import search_classes
from models_registry.models import Example, TemplateClass

CLASSES_A_PAGE = 50
EXAMPLES_A_PAGE = 24


@allow(ADMINS)
@require_safe
def classes(request: Request) -> HttpResponse:
    newest = Example.objects.filter(template_class=OuterRef("pk")).order_by("-pk").values("document_id")[:1]
    taught = TemplateClass.objects.annotate(size=Count("examples"), latest=Max("examples__created_at"))
    taught = taught.filter(size__gt=0).order_by("path")
    totals = {"examples": Example.objects.count(), "classes": taught.count()}
    if query := request.GET.get("q", "").strip():
        taught = taught.filter(pk__in=[node.pk for node in search_classes(query, limit=500)])
    page = Paginator(taught.annotate(cover=Subquery(newest)), CLASSES_A_PAGE).get_page(
        request.GET.get("page")
    )
    return render(
        request, "curation/classes.html", {"page": page, "query": query, **totals, **base_context()}
    )


@allow(ADMINS)
@require_safe
def examples(request: Request, pk: int) -> HttpResponse:
    node = get_object_or_404(TemplateClass, pk=pk)
    newest_first = node.examples.defer("summary").order_by("-pk")
    page = Paginator(newest_first, EXAMPLES_A_PAGE).get_page(request.GET.get("page"))
    documents = Document.objects.in_bulk([example.document_id for example in page])
    rows = [(example, documents[example.document_id]) for example in page if example.document_id in documents]
    return render(
        request, "curation/examples.html", {"node": node, "page": page, "rows": rows, **base_context()}
    )


@allow(ADMINS)
@require_POST
def remove(request: Request, pk: uuid.UUID) -> HttpResponse:
    with showing_refusal(request):
        remove_example(pk, by=request.user)
        messages.success(request, _("The example was removed. Its document keeps its template."))
    return redirect(way_back(request) or "base")


@allow(ADMINS)
@require_safe
def export(request: Request, format: str) -> HttpResponseBase:
    name = Subquery(Document.objects.filter(pk=OuterRef("document_id")).values("filename"))
    listed = Example.objects.annotate(filename=name).order_by("template_class__path", "pk")
    rows = listed.values_list("template_class__path", "document_id", "filename", "created_at")
    header = [_("Template"), _("Document"), _("File"), _("Taught")]
    return download(request, "examples", header, rows, format)
