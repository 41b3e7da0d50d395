"""The home page."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from documents.access import visible
from documents.listing import count_by_status, find_documents
from documents.models import Status


@allow(EVERYONE)
@require_safe
def home(request: Request) -> HttpResponse:
    counts = count_by_status(request.user)
    context = {
        "statuses": [(status, counts[status]) for status in Status if counts[status]],
        "latest": visible(request.user, find_documents({}))[:6],
    }
    return render(request, "documents/home.html", context)
