"""The list of suspected bundles, and the pages that split one and undo that."""

import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import REVIEWERS, Request, allow
from core.errors import RefusedError
from core.paging import bounded_page
from core.web import showing_refusal
from documents.access import document_for, documents_for, visible
from documents.bundles.models import Part, Split
from documents.bundles.splitting import dismiss_bundle, page_ranges, split_bundle, suspected_bundles
from documents.bundles.undoing import obstacle_to_undoing, undo_split
from documents.storage.downloads import page_response

SHEET_WIDTH = 320


@allow(REVIEWERS)
@require_safe
def suspected(request: Request) -> HttpResponse:
    page = bounded_page(
        visible(request.user, suspected_bundles()).order_by("uploaded_at", "pk"), 50, request.GET.get("page")
    )
    rows = [(document, page_ranges(document.bundle_starts, document.page_count)) for document in page]
    return render(request, "bundles/suspected.html", {"page": page, "rows": rows})


@allow(REVIEWERS)
@require_http_methods(["GET", "POST"])
def split(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = get_object_or_404(documents_for(request.user), pk=pk, page_count__gt=1)
    starts = document.bundle_starts or []
    if request.method == "POST":
        starts = [
            int(text) if text.isdecimal() else 0 for text in (t[:9] for t in request.POST.getlist("start"))
        ]
        try:
            parts = split_bundle(document, starts, by=request.user)
        except RefusedError as error:
            messages.error(request, error.message)
        else:
            messages.success(request, _("Split into %(count)d documents.") % {"count": len(parts)})
    if hasattr(document, "split"):
        return redirect("document", pk)
    return render(request, "bundles/split.html", {"document": document, "starts": starts})


@allow(REVIEWERS)
@require_http_methods(["GET", "POST"])
def undo(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    if request.method == "POST":
        seen = request.POST.get("version", "")[:9]
        with showing_refusal(request):
            undo_split(document, by=request.user, version=int(seen) if seen.isdecimal() else None)
            messages.success(request, _("The split was undone, and its parts are in the bin."))
        return redirect("document", pk)
    rows = (
        visible(request.user, Split(original_id=pk).parts)
        .exclude(document=None)
        .select_related("document__template_class")
    )
    context = {
        "document": document,
        "obstacle": obstacle_to_undoing(document, by=request.user),
        "created": [row.document for row in rows if row.link == Part.Link.CREATED],
        "found": [row.document for row in rows if row.link == Part.Link.FOUND],
    }
    return render(request, "bundles/undo.html", context)


@allow(REVIEWERS)
@require_POST
def dismiss(request: Request, pk: uuid.UUID) -> HttpResponse:
    dismiss_bundle(document_for(request.user, pk), by=request.user)
    messages.success(request, _("Kept as one document."))
    return redirect("bundles") if "to_list" in request.POST else redirect("document", pk)


@allow(REVIEWERS)
@require_safe
def sheet(request: Request, pk: uuid.UUID, number: int) -> HttpResponse:
    return page_response(document_for(request.user, pk), number, SHEET_WIDTH)
