"""A person's documents, and the confirmation that comes before an administrator erases."""

import uuid
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_http_methods, require_POST

from core.access import ADMINS, REVIEWERS, Request, allow
from core.errors import RefusedError
from core.text import storable
from core.web import showing_refusal, valid_ids, way_back
from documents.access import visible
from documents.bin import binned_documents
from documents.deletion.erasing import erase_documents
from documents.deletion.examples import confirm_example, last_examples
from documents.deletion.people import documents_mentioning, person_terms, unsearched_documents
from documents.deletion.preview import erasure_obstacles, holders, prospects
from documents.deletion.views.common import PAGE_SIZE, report_obstacles
from documents.hooks import Way
from documents.mail.standing import messages_holding, messages_with_erased
from documents.models import Document
from documents.search.snippets import find_snippets


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@sensitive_post_parameters("person")
@sensitive_variables()
def person(request: Request) -> HttpResponse:
    """Search for a person's documents. The text is posted, so that it reaches no address, log or session."""
    context: dict[str, Any] = {}
    if request.method == "POST":
        text, any_order = storable(request.POST.get("person", "")).strip(), "any_order" in request.POST
        context = {"person": text, "any_order": any_order}
        try:
            context |= _found(text, any_order, request.POST.get("page"))
        except RefusedError as refusal:
            context["refusal"] = refusal.message
    else:
        left = Paginator(messages_with_erased().order_by("-uploaded_at", "pk"), PAGE_SIZE).page(1)
        context = {"left": left, "left_judged": erasure_obstacles(list(left))}
    return render(request, "deletion/person.html", context, status=400 if "refusal" in context else 200)


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def erase(request: Request, origin: str) -> HttpResponse:
    """Show what an erasure would take, and do it on POST.

    A document restored from the bin meanwhile stays.
    """
    if request.method == "POST" and "review" in request.POST:
        return redirect(reverse(f"{origin}-erase", query={"id": valid_ids(request.POST.getlist("id"))}))
    ids = valid_ids((request.POST if request.method == "POST" else request.GET).getlist("id"))
    among = binned_documents() if origin == "bin" else Document.with_binned.all()
    chosen = among.filter(pk__in=ids).order_by("pk")
    if not chosen.exists():
        messages.error(request, _("Select at least one document."))
        return redirect(origin)
    if request.method == "POST" and "understood" in request.POST:
        with transaction.atomic():
            ids = [document.pk for document in chosen.select_for_update()]
            ticked = messages_holding(ids).filter(pk__in=valid_ids(request.POST.getlist("message")))
            erased = erase_documents(
                [*ids, *ticked.values_list("pk", flat=True)], Way.ERASURE, by=request.user
            )
        if count := len(erased.gone):
            text = ngettext("%d document was erased.", "%d documents were erased.", count)
            messages.success(request, text % count)
        report_obstacles(request, erased.kept)
        return redirect(origin)
    if request.method == "POST":
        messages.error(request, _("Nothing was erased. Tick the box to confirm."))
        return redirect(reverse(f"{origin}-erase", query={"id": ids}))
    rows = prospects(list(chosen.order_by("-uploaded_at", "pk")))
    going = [row.document.pk for row in rows if not row.obstacle]
    context = {"rows": rows, "going": going, "offers": last_examples(going, request.user), "origin": origin}
    return render(request, "deletion/erase.html", context | {"holders": holders(going)})


@allow(REVIEWERS)
@require_POST
def make_example(request: Request, pk: uuid.UUID) -> HttpResponse:
    get_object_or_404(visible(request.user, Document.with_binned), pk=pk)
    version = request.POST.get("version", "")
    with showing_refusal(request):
        confirm_example(pk, int(version[:9]) if version.isdecimal() else 0, by=request.user)
        messages.success(request, _("The document is now an example of its template."))
    return redirect(way_back(request) or reverse("document", args=[pk]))


def _found(text: str, any_order: bool, number: str | None) -> dict[str, Any]:
    terms = person_terms(text, any_order=any_order)
    page = Paginator(documents_mentioning(terms), PAGE_SIZE).get_page(number)
    snippets = find_snippets([document.pk for document in page], terms)
    hits = [(one, snippets.get(one.pk), obstacle) for one, obstacle in erasure_obstacles(list(page))]
    return {"page": page, "hits": hits, "unsearched": Paginator(unsearched_documents(), PAGE_SIZE).page(1)}
