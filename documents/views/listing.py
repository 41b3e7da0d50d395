from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from documents.forms import FilterForm
from documents.listing import find_documents
from documents.models import Document, Status
from documents.views.common import valid_ids

PAGE_SIZE = 50


@allow(EVERYONE)
@require_safe
def documents(request: Request) -> HttpResponse:
    form = FilterForm(request.GET)
    found = find_documents(form.cleaned_data) if form.is_valid() else Document.objects.order_by("pk").none()
    context = {
        "form": form,
        "filtered": bool(form.errors) or any(form.cleaned_data.values()),
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "documents/list.html", context, status=400 if form.errors else 200)


@allow(EVERYONE)
@require_safe
def finished_rows(request: Request) -> HttpResponse:
    """New rows for those of the given documents that are no longer queued."""
    asked = find_documents({}).filter(pk__in=valid_ids(request.GET.getlist("id")))
    return render(request, "documents/_finished.html", {"documents": asked.exclude(status=Status.QUEUED)})
