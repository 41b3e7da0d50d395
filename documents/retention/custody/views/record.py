"""One record's term, and all that it follows from."""

import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core.access import ARCHIVISTS, Request, allow
from core.dates import parse_date
from documents.models import Document
from documents.retention.custody import listing
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import withdraw_event
from documents.retention.custody.holds import holds_on
from documents.retention.custody.models import Event
from documents.retention.custody.overrides import override_period, remove_override
from documents.retention.custody.scheduling import with_dossiers
from documents.retention.custody.views.due import act
from documents.retention.views.common import pick
from documents.views.common import showing_refusal

MOST_SHOWN = 100


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def custody(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = get_object_or_404(Document, pk=pk)
    dossier = with_dossiers([pk])
    events = Event.objects.filter(document__in=dossier)
    if request.method == "POST":
        with showing_refusal(request):
            if "withdraw" in request.POST:
                withdraw_event(pick(events, request.POST["withdraw"]), by=request.user)
                messages.success(request, _("The event no longer counts."))
            elif "accept" in request.POST:
                act(request, [pick(events, request.POST["accept"]).document_id])
            else:
                _change(request, document)
        return redirect("custody", pk)
    members = listing.with_custody(dossier.filter(binned_at=None))
    context = {
        "document": document,
        "custody": listing.custody_of(document),
        "events": events.select_related("by", "document")[:MOST_SHOWN],
        "holds": holds_on(document).select_related("placed_by"),
        "members": members[:MOST_SHOWN],
        "member_count": members.count(),
        "shown_at": timezone.now().isoformat(),
    }
    return render(request, "retention/custody/record.html", context)


def _change(request: Request, document: Document) -> None:
    posted, by = request.POST, request.user
    match posted.get("action"):
        case "dossier":
            set_dossier(document, posted.get("number", ""), by=by)
        case "override":
            until = parse_date(posted.get("until", ""))
            override_period(document, until, posted.get("reason", ""), by=by, permanent="permanent" in posted)
        case "remove_override":
            remove_override(document, by=by)
        case _:
            act(request, [document.pk])
            return
    messages.success(request, _("Saved. The dates follow from it."))
