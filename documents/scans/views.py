import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from core.access import REVIEWERS, Request, allow
from documents.models import Document
from documents.scans.retrying import recognise_again


@allow(REVIEWERS)
@require_POST
def recognise(request: Request, pk: uuid.UUID) -> HttpResponse:
    get_object_or_404(Document, pk=pk)
    count = recognise_again(
        Document.objects.all() if "all" in request.POST else Document.objects.filter(pk=pk)
    )
    message = ngettext(
        "%(count)d scan was sent to text recognition.",
        "%(count)d scans were sent to text recognition.",
        count,
    )
    messages.success(request, message % {"count": count})
    return redirect("document", pk)
