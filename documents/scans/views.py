"""The action that sends one scan, or all of them, to OCR again."""

import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from core.access import REVIEWERS, Request, allow
from documents.access import document_for, documents_for
from documents.scans.retrying import recognise_again


@allow(REVIEWERS)
@require_POST
def recognise(request: Request, pk: uuid.UUID) -> HttpResponse:
    document, mine = document_for(request.user, pk), documents_for(request.user)
    count = recognise_again(mine if "all" in request.POST else mine.filter(pk=document.pk))
    message = ngettext(
        "%(count)d scan was sent to text recognition.",
        "%(count)d scans were sent to text recognition.",
        count,
    )
    messages.success(request, message % {"count": count})
    return redirect("document", pk)
