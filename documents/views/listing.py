from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from core.web import valid_ids
from documents.access import visible
from documents.forms import FilterForm
from documents.fulltext.index import unindexed_documents
from documents.listing import find_documents, tally
from documents.models import Status
from documents.search.paging import Page, find_page


@allow(EVERYONE)
@require_safe
def documents(request: Request) -> HttpResponse:
    form, shown_at = FilterForm(request.GET), timezone.now()
    after, before = (valid_ids(request.GET.getlist(name)) for name in ("after", "before"))
    edge = next(iter(before or after), None)
    context = {
        "form": form,
        "page": find_page(form.cleaned_data, edge, forwards=not before, viewer=request.user)
        if form.is_valid()
        else Page(),
        "filtered": bool(form.errors) or any(form.cleaned_data.values()),
        "unindexed": tally(visible(request.user, unindexed_documents())),
        "shown_at": shown_at.isoformat(),
    }
    return render(request, "documents/list.html", context, status=400 if form.errors else 200)


@allow(EVERYONE)
@require_safe
def finished_rows(request: Request) -> HttpResponse:
    """New rows for those of the given documents that are no longer queued."""
    asked = visible(request.user, find_documents({})).filter(pk__in=valid_ids(request.GET.getlist("id")))
    context = {
        "documents": asked.exclude(status=Status.QUEUED),
        "selectable": (request.htmx.current_url or "").partition("?")[0].endswith(reverse("documents")),
    }
    return render(request, "documents/_finished.html", context)
