"""The inbox, and the counts that every page fetches once it has been drawn."""

from django.http import HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from documents.workplace.counts import counts_for


@allow(EVERYONE)
@require_safe
@never_cache
def counts(request: Request) -> HttpResponse:
    return JsonResponse({key: str(count) for key, count in counts_for(request.user).items() if count})
