"""The holds, what each stands for, and the documents that wait on them."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.models import User
from core.paging import AHEAD
from core.web import showing_refusal, valid_ids
from documents.access import visible
from documents.bin import binned_documents
from documents.figures import counted_apart
from documents.retention.custody import doubts
from documents.retention.custody.describing import described
from documents.retention.custody.holds import (
    counted_holds,
    extend_hold,
    holds_for,
    newest_criterion,
    open_hold,
    release_effect,
    release_hold,
)
from documents.retention.custody.models import Clearance, Criterion, Hold
from documents.retention.custody.standing import drop_criterion, stand_for
from documents.retention.views.common import pick

PAGE_SIZE = 50


@allow(ARCHIVISTS)
@require_safe
@never_cache
def holds(request: Request) -> HttpResponse:
    return _list(request)


@allow(ARCHIVISTS)
@require_POST
@never_cache
@sensitive_post_parameters("people")
@sensitive_variables()
def place(request: Request) -> HttpResponse:
    """Place or extend a hold on the people who were typed.

    A refusal shows the form again without a redirect, so that the names are neither lost nor put in a URL.
    """
    try:
        hold = stand(request, people=request.POST.get("people", "").splitlines())
    except RefusedError as refusal:
        return _list(request, refusal.message)
    return redirect("hold", hold.pk)


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def hold(request: Request, pk: int) -> HttpResponse:
    """Show one hold. POST takes a person or a search off it."""
    found = get_object_or_404(counted_holds(request.user), pk=pk)
    if request.method == "POST":
        criterion = pick(found.criteria.all(), request.POST.get("criterion"))
        with showing_refusal(request):
            drop_criterion(criterion, request.POST.get("reason", ""), by=request.user)
            messages.success(request, _("The hold no longer stands for that."))
        return redirect("hold", pk)
    context = {
        "hold": found,
        "binned": visible(request.user, binned_documents()).filter(held_by__hold=found).count(),
        "stands_for": described(found),
        "dropped": found.dropped.select_related("by"),
    }
    return render(request, "retention/custody/hold.html", context)


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def release(request: Request, pk: int) -> HttpResponse:
    """Show what releasing a hold would do. POST releases it."""
    found = get_object_or_404(holds_for(request.user), pk=pk)
    if request.method == "POST":
        with showing_refusal(request):
            release_hold(found, request.POST.get("reason", ""), by=request.user)
            messages.success(request, _("The hold is released."))
            return redirect("holds")
        return redirect("hold-release", pk)
    if found.released_at:
        return redirect("hold", pk)
    context = {"hold": found, "effect": release_effect(found, request.user), "stands_for": described(found)}
    return render(request, "retention/custody/hold_release.html", context)


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def waiting(request: Request) -> HttpResponse:
    """List the documents that may hide a match. POST holds or clears the selected ones."""
    if request.method == "POST":
        with showing_refusal(request):
            _decide(request)
        return redirect("holds-waiting")
    cleared = visible(request.user, Clearance.objects).select_related("document")
    counted = _doubtful.read(request.user)
    still = doubts.doubtful_documents(request.user).filter(pk__in=counted.value or ())
    context = {
        "seen": newest_criterion(),
        "counted": counted,
        "page": Paginator(still, PAGE_SIZE).get_page(request.GET.get("page")),
        "is_cut": len(counted.value or ()) > AHEAD,
        "cleared": cleared.order_by("-up_to", "pk")[:PAGE_SIZE],
        "may_clear": doubts.may_clear(request.user),
    }
    return render(request, "retention/custody/holds_waiting.html", context)


@counted_apart
def _doubtful(viewer: User) -> list[str]:
    """Finding them takes a look at every document. The page asks again of these few."""
    first = doubts.doubtful_documents(viewer).values_list("pk", flat=True)[: AHEAD + 1]
    return [str(pk) for pk in first]


def posted_hold(request: Request) -> Hold:
    """The hold that the form chose, or a new one with its reason. Call inside a transaction."""
    if chosen := request.POST.get("hold"):
        return pick(holds_for(request.user), chosen)
    return open_hold(request.POST.get("reason", ""), by=request.user)


def stand(
    request: Request, *, people: list[str] | None = None, search: Mapping[str, Any] | None = None
) -> Hold:
    """Make the posted hold stand for the people or the search, and say so. Raises RefusedError."""
    with transaction.atomic():
        chosen, any_order = posted_hold(request), "any_order" in request.POST
        stand_for(chosen, people=people or (), any_order=any_order, search=search, by=request.user)
    report_held(request, visible(request.user, chosen.held).count())
    messages.info(request, _("The hold also takes in every document that matches later."))
    return chosen


def report_held(request: Request, count: int) -> None:
    text = ngettext("%d document is under the hold.", "%d documents are under the hold.", count)
    messages.add_message(request, messages.SUCCESS if count else messages.WARNING, text % count)


def _list(request: Request, refusal: str = "") -> HttpResponse:
    ordered = counted_holds(request.user).order_by(F("released_at").desc(nulls_first=True), "-pk")
    page = Paginator(ordered, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "rows": [(one, described(one)) for one in page],
        "any_stands": request.user.is_confined or Criterion.objects.exists(),
        "refusal": refusal,
    }
    return render(request, "retention/custody/holds.html", context, status=400 if refusal else 200)


@transaction.atomic
def _decide(request: Request) -> None:
    posted, by = request.POST, request.user
    ids = valid_ids(posted.getlist("id"))
    if posted.get("action") == "hold":
        report_held(request, extend_hold(posted_hold(request), ids, by=by))
        return
    seen = posted.get("seen", "")
    count = doubts.clear_documents(
        ids, posted.get("finding", ""), seen=int(seen[:17]) if seen.isdecimal() else 0, by=by
    )
    text = ngettext("%d document no longer waits.", "%d documents no longer wait.", count)
    messages.success(request, text % count)
