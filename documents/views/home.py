from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from documents.listing import count_by_status, find_documents
from documents.models import NEEDS_A_PERSON, Status


@allow(EVERYONE)
@require_safe
def home(request: Request) -> HttpResponse:
    counts = count_by_status()
    context = {
        "statuses": [(status, counts[status]) for status in Status],
        "waiting": sum(counts[status] for status in NEEDS_A_PERSON),
        "latest": find_documents({})[:6],
    }
    return render(request, "documents/home.html", context)
