from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from core.models import Job
from documents.access import visible
from documents.listing import LOCKED, Tally, count_by_status, find_documents, tally
from documents.models import NEEDS_A_PERSON, Status


@allow(EVERYONE)
@require_safe
def home(request: Request) -> HttpResponse:
    counts = count_by_status(request.user)
    context = {
        "statuses": [(status, counts[status]) for status in Status],
        "waiting": Tally(sum(counts[status].number for status in NEEDS_A_PERSON)),
        "locked": tally(visible(request.user, find_documents({"status": LOCKED}))),
        "failed": tally(Job.objects.filter(state=Job.State.FAILED)) if request.user.is_admin else None,
        "latest": visible(request.user, find_documents({}))[:6],
    }
    return render(request, "documents/home.html", context)
