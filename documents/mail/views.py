"""The list of messages with refused attachments, and the actions on a message's page."""

import uuid

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.paging import bounded_page
from core.web import showing_refusal, way_back
from documents.access import document_for, visible
from documents.mail.attention import mark_checked, messages_to_check, take_anyway
from documents.mail.models import Message
from documents.mail.showing import attachments_of

PAGE_SIZE = 50


@allow(REVIEWERS)
@require_safe
def to_check(request: Request) -> HttpResponse:
    waiting = messages_to_check(request.user).select_related("mail").order_by("uploaded_at", "pk")
    page = bounded_page(waiting, PAGE_SIZE, request.GET.get("page"))
    listed = attachments_of([document.pk for document in page], request.user)
    rows = [(document, [one for one in listed[document.pk] if one.refused]) for document in page]
    return render(request, "mail/to_check.html", {"page": page, "rows": rows})


@allow(REVIEWERS)
@require_POST
def checked(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    with showing_refusal(request):
        mark_checked(document, by=request.user)
        messages.success(request, _("The message no longer waits for anyone."))
    return redirect(way_back(request) or reverse("document", args=[pk]))


@allow(EVERYONE)
@require_POST
def take(request: Request, pk: uuid.UUID) -> HttpResponse:
    document, place = document_for(request.user, pk), request.POST.get("place", "")
    with showing_refusal(request):
        take_anyway(document, int(place[:9]) if place.isdecimal() else -1, by=request.user)
        messages.success(request, _("The image will be a document in a moment."))
    return redirect("document", pk)


@allow(EVERYONE)
@require_safe
def rows(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Give the upload page's script a message's attachments. `rows` is null until they all exist."""
    document = document_for(request.user, pk)
    if visible(request.user, Message.objects).filter(pk=pk, next_place__isnull=False).exists():
        return JsonResponse({"rows": None})
    listed = attachments_of([pk], request.user)[pk]
    taken = dict.fromkeys(one.document for one in listed if one.document)
    shown: list[dict[str, str]] = [
        {"html": render_to_string("documents/_row.html", {"document": one})} for one in taken
    ]
    for one in listed:
        if one.refused:
            shown.append(
                {"path": " › ".join(filter(None, (document.filename, one.name))), "refusal": one.why}
            )
    return JsonResponse({"rows": shown})
