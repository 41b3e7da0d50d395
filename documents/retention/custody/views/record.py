"""The page of one record's term, with its events, holds, override and dossier."""

import uuid
from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core.access import ARCHIVISTS, Request, allow
from core.dates import parse_date
from core.web import showing_refusal
from documents.access import document_for, visible
from documents.models import Document
from documents.retention.custody import listing
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import withdraw_event
from documents.retention.custody.holds import holds_on
from documents.retention.custody.impact import impact_between
from documents.retention.custody.models import Event
from documents.retention.custody.overrides import override_period, remove_override
from documents.retention.custody.scheduling import terms_of, with_dossiers
from documents.retention.custody.sharing import of_own_units, own_terms
from documents.retention.custody.views.due import act
from documents.retention.protection.discarding import discard_records
from documents.retention.protection.effects import shortens, terms_after
from documents.retention.views.common import pick

MOST_SHOWN = 100
_NOT_REPEATED = ("reason", "preview", "csrfmiddlewaretoken")


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def custody(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    dossier = visible(request.user, with_dossiers([pk]))
    events = visible(request.user, Event.objects).filter(document__in=dossier)
    if request.method == "POST":
        with showing_refusal(request):
            if page := _change(request, document, events):
                return page
        return redirect("custody", pk)
    members = listing.with_custody(dossier.filter(binned_at=None))
    holds = holds_on(document)
    own_holds = of_own_units(request.user, holds)
    context = {
        "document": document,
        "custody": listing.custody_of(document),
        "events": events.select_related("by", "document")[:MOST_SHOWN],
        "holds": own_holds.select_related("placed_by"),
        "held_elsewhere": request.user.is_confined and holds.exclude(pk__in=own_holds).exists(),
        "members": members[:MOST_SHOWN],
        "member_count": members.count(),
        "shown_at": timezone.now().isoformat(),
    }
    return render(request, "retention/custody/record.html", context)


def _change(request: Request, document: Document, events: QuerySet[Event]) -> HttpResponse | None:
    """Do what was posted. Returns the page to show next, unless that is the record's own."""
    posted, by = request.POST, request.user
    action = "withdraw" if "withdraw" in posted else "accept" if "accept" in posted else posted.get("action")
    change: Callable[..., object]
    match action:
        case "withdraw":
            title, change = _("Withdraw the event"), partial(withdraw_event, pick(events, posted["withdraw"]))
        case "dossier":
            title, change = _("Change the dossier"), partial(set_dossier, document, posted.get("number", ""))
        case "override":
            until, permanent = parse_date(posted.get("until", "")), "permanent" in posted
            title, change = _("Override"), partial(override_period, document, until, permanent=permanent)
        case "remove_override":
            title, change = _("Return to the rule"), partial(remove_override, document)
        case "discard":
            title, change = (
                _("Drop its protection and move it to the bin"),
                partial(discard_records, [document.pk]),
            )
        case _:
            act(
                request,
                [pick(events, posted.get("accept")).document_id if action == "accept" else document.pk],
            )
            return None
    discarding = action == "discard"
    if page := _unless_it_shortens(request, document.pk, title, partial(change, by=by), always=discarding):
        return page
    if discarding:
        messages.success(request, _("It is in the bin, and no period protects it."))
        return redirect("bin")
    done = _("The event no longer counts.") if action == "withdraw" else _("Saved. The dates follow from it.")
    messages.success(request, done)
    return None


@transaction.atomic
def _unless_it_shortens(
    request: Request, pk: uuid.UUID, title: str, act: Callable[..., object], *, always: bool = False
) -> HttpResponse | None:
    """Do the act with the posted reason and return None, or first return a page that shows its effect.

    An act that shortens nothing needs no reason. A form that has its own field for one posts `preview`.
    """
    reason = request.POST.get("reason", "").strip()
    if not reason or "preview" in request.POST:
        before = own_terms(request.user, terms_of([pk]))
        after = terms_after(before, lambda: act(reason=reason or "-"))
        if always or shortens(before, after):
            posted = {name: value for name, value in request.POST.items() if name not in _NOT_REPEATED}
            impact = impact_between(before, after, request.user)
            context = {"title": title, "impact": impact, "posted": posted}
            return render(request, "retention/protection/confirm.html", context)
    act(reason=reason)
    return None
