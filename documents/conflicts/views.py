"""The pages on which a conflict is found, settled and opened again."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import REVIEWERS, Request, allow
from core.errors import RefusedError
from core.web import showing_refusal
from documents.conflicts.settling import settle_conflict, undo_settlement
from documents.disputes.describing import describe_conflict, visible_conflicts
from documents.disputes.models import Conflict
from documents.disputes.standing import open_conflicts
from documents.reviewing.session import last_decision, remember_settlement

PAGE_SIZE = 20


@allow(REVIEWERS)
@require_safe
def conflicts(request: Request) -> HttpResponse:
    page = Paginator(visible_conflicts(request.user, open_conflicts()).order_by("pk"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    settled = (
        visible_conflicts(request.user)
        .exclude(answer="")
        .select_related("settled_by")
        .order_by("-settled_at")
    )
    context = {
        "page": page,
        "cases": [describe_conflict(one, request.user) for one in page],
        "settled": [describe_conflict(one, request.user) for one in settled[:PAGE_SIZE]],
    }
    return render(request, "conflicts/list.html", context)


@allow(REVIEWERS)
@require_safe
def conflict(request: Request, pk: int) -> HttpResponse:
    case = describe_conflict(get_object_or_404(visible_conflicts(request.user), pk=pk), request.user)
    return render(request, "conflicts/conflict.html", {"case": case, **last_decision(request)})


@allow(REVIEWERS)
@require_POST
def settle(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(visible_conflicts(request.user), pk=pk)
    with showing_refusal(request):
        if (answer := request.POST.get("answer", "")) not in Conflict.Answer.values:
            raise RefusedError("invalid_request", _("Choose whether the example moves or stays."))
        settle_conflict(found, Conflict.Answer(answer), by=request.user)
        remember_settlement(request, found)
        return redirect("review")
    return redirect("conflict", pk)


@allow(REVIEWERS)
@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(visible_conflicts(request.user), pk=pk)
    with showing_refusal(request):
        undo_settlement(found, by=request.user)
        messages.success(request, _("The answer was undone."))
    return redirect("conflict", pk)
