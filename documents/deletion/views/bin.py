"""The bin's page, and moving documents into and out of it."""

import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from core.access import EVERYONE, Request, allow
from core.paging import bounded_page
from core.web import showing_refusal, valid_ids
from documents.access import visible
from documents.bin import bin_documents, binned_documents, restore_documents
from documents.deletion.examples import last_examples
from documents.deletion.views.common import PAGE_SIZE, report_obstacles
from documents.models import Document
from documents.search.selection import at_most, selected_documents

MOST_BINNED = 1000


@allow(EVERYONE)
@require_safe
def contents(request: Request) -> HttpResponse:
    documents = (
        visible(request.user, binned_documents()).select_related("binned_by").order_by("-binned_at", "pk")
    )
    page = bounded_page(documents, PAGE_SIZE, request.GET.get("page"))
    ids = [document.pk for document in page] if request.user.reviews_templates else []
    offers = [offer for offer in last_examples(ids, request.user) if offer.replacement]
    return render(request, "deletion/bin.html", {"page": page, "offers": offers})


@allow(EVERYONE)
@require_POST
def move_one(request: Request, pk: uuid.UUID) -> HttpResponse:
    get_object_or_404(visible(request.user, Document.with_binned), pk=pk)
    return redirect("bin") if _move(request, [pk]) else redirect("document", pk)


@allow(EVERYONE)
@require_POST
def move_selection(request: Request) -> HttpResponse:
    with showing_refusal(request):
        _move(request, [document.pk for document in at_most(selected_documents(request), MOST_BINNED)])
    return redirect(reverse("documents", query=request.GET))


@allow(EVERYONE)
@require_POST
def restore(request: Request) -> HttpResponse:
    ids = valid_ids(request.POST.getlist("id"))
    if not (count := restore_documents(ids, by=request.user).moved):
        messages.error(request, _("Select at least one document that is in the bin."))
        return redirect("bin")
    text = ngettext("%d document was restored.", "%d documents were restored.", count)
    messages.success(request, text % count)
    return redirect("document", ids[0]) if len(ids) == 1 else redirect("bin")


def _move(request: Request, ids: list[uuid.UUID]) -> int:
    count, kept = bin_documents(ids, by=request.user)
    if count:
        text = ngettext("%d document was moved to the bin.", "%d documents were moved to the bin.", count)
        messages.success(request, text % count)
        if (
            visible(request.user, Document.objects)
            .filter(arrivals__message__in=set(ids) - kept.keys())
            .exists()
        ):
            messages.info(request, _("A message's attachments are documents of their own, and have stayed."))
    report_obstacles(request, kept)
    return count
