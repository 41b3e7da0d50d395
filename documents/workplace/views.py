"""The inbox, and the counts that every page fetches once it has been drawn."""

from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.web import valid_ids
from documents.workplace.counts import counts_for
from documents.workplace.inbox import describe, gather, next_address
from documents.workplace.queues import total

PAGE_SIZE = 50


@allow(REVIEWERS)
@require_safe
def inbox(request: Request) -> HttpResponse:
    found = gather(request.user, request.GET.get("kind", ""))
    page = Paginator(found.items, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "inbox": found,
        "total": total(found.counted),
        "page": page,
        "rows": describe(request.user, list(page)),
    }
    return render(request, "workplace/inbox.html", context)


@allow(REVIEWERS)
@require_safe
def next_item(request: Request) -> HttpResponse:
    after = next(iter(valid_ids(request.GET.getlist("after"))), None)
    return redirect(next_address(request.user, request.GET.get("kind", ""), after))


@allow(EVERYONE)
@require_safe
@never_cache
def counts(request: Request) -> HttpResponse:
    return JsonResponse({key: str(count) for key, count in counts_for(request.user).items() if count})
