"""The list of dossiers, and one dossier with its decision."""

import uuid
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_safe

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.exports import table_response
from core.models import User
from core.paging import bounded_page
from documents.access import visible
from documents.figures import Counted, counted_apart
from documents.models import Document
from documents.readers.models import Act
from documents.readers.recording import record_read
from documents.retention.custody.impact import impact_of
from documents.retention.custody.listing import with_custody
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.numbers import documents_of_dossier
from documents.retention.decisions import REASON_NEEDED
from documents.retention.dossiers import listing
from documents.retention.dossiers.deciding import decide_dossier, is_being_decided
from documents.retention.dossiers.joining import has_copied_events
from documents.retention.models import Rule, Source
from documents.retention.schedule.rules import usable_rules
from documents.retention.views.common import pick
from documents.retention.views.queue import LAST_BATCH, take_last_batch

PAGE_SIZE = 50
RULES_OFFERED = 5


class DossierFilter(forms.Form):
    view = forms.ChoiceField(choices=listing.VIEWS, required=False, widget=forms.HiddenInput)
    number = forms.CharField(label=gettext_lazy("Policy or process number"), required=False, max_length=200)

    def __init__(self, *args: Any, viewer: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.viewer = viewer

    @property
    def chosen(self) -> str:
        return (self.is_valid() and self.cleaned_data["view"]) or "all"

    def found(self, view: str = "") -> QuerySet[Custody]:
        if not self.is_valid():
            return visible(self.viewer, Custody.objects).none()
        return listing.find_dossiers(view or self.chosen, self.cleaned_data["number"], self.viewer)

    def sizes(self) -> dict[str, int]:
        return {view: self.found(view).count() for view in listing.VIEWS}


@counted_apart
def _sizes(viewer: User) -> dict[str, int]:
    return DossierFilter({}, viewer=viewer).sizes()


@allow(ARCHIVISTS)
@require_safe
def dossiers(request: Request) -> HttpResponse:
    form = DossierFilter(request.GET, viewer=request.user)
    page = bounded_page(form.found().values_list("dossier", flat=True), PAGE_SIZE, request.GET.get("page"))
    # A typed number is not stored, so a search is counted here.
    searched = not form.is_valid() or form.cleaned_data["number"]
    counted = Counted(form.sizes()) if searched else _sizes.read(request.user)
    context = {
        "form": form,
        "counted": counted,
        "tiles": [(view, label, (counted.value or {}).get(view)) for view, label in listing.VIEWS.items()],
        "page": page,
        "dossiers": listing.described(list(page), request.user),
    }
    return render(request, "retention/dossiers/list.html", context)


@allow(ARCHIVISTS)
@require_safe
def export(request: Request, format: str) -> HttpResponseBase:
    found = DossierFilter(request.GET, viewer=request.user).found()
    name = f"triagem-dossiers-{timezone.localdate().isoformat()}"
    response = table_response(name, listing.table_header(), listing.table_rows(found, request.user), format)
    listing.note_export(found, format, by=request.user)
    members = visible(request.user, Custody.objects).filter(dossier__in=found.values("dossier"))
    record_read(request, members, Act.EXPORTED)
    response["Cache-Control"] = "private, no-store"
    return response


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def dossier(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = listing.find_member(request.user, pk)
    [shown] = listing.described([document.custody.dossier], request.user)
    members, asked = visible(request.user, documents_of_dossier(shown.key)), None
    if request.method == "POST":
        rule = pick(Rule.objects.all(), request.POST["choice"]) if request.POST.get("choice") else None
        try:
            _decide(request, document, rule)
            return redirect("dossier", pk)
        except RefusedError as refusal:
            messages.error(request, refusal.message)
            asked = rule if refusal.code == REASON_NEEDED else None
    standing = visible(request.user, Event.objects).exclude(state=Event.State.WITHDRAWN)
    events = standing.filter(document__in=members)
    context = {
        "document": document,
        "dossier": shown,
        "page": Paginator(with_custody(members), PAGE_SIZE).get_page(request.GET.get("page")),
        "events": events.select_related("document__template_class")[:PAGE_SIZE],
        "open_member": members.filter(binned_at=None).first(),
        "copied_events": shown.mixed and has_copied_events(shown.key, request.user),
        "unknown": len(shown.issuers) > 1 and members.filter(custody__issuer=None).exists(),
        "choices": _choices(shown, members, asked),
        "asked": asked,
        "impact": asked and impact_of({own.pk: asked for own in shown.rules}, members, request.user),
        "deciding": is_being_decided(shown.key, request.user),
        "decided": take_last_batch(request),
    }
    return render(request, "retention/dossiers/dossier.html", context)


def _decide(request: Request, document: Document, rule: Rule | None) -> None:
    if rule is None:
        raise RefusedError("incomplete", _("The form was incomplete. Choose the rule again."))
    batch = decide_dossier(document, rule, by=request.user, reason=request.POST.get("reason", ""))
    request.session[LAST_BATCH] = str(batch)


def _choices(shown: listing.Dossier, members: QuerySet[Document], asked: Rule | None) -> list[dict[str, Any]]:
    """The members' rules, then those most often suggested for them. Only an earlier choice is marked."""
    waiting = members.filter(record__rule=None, record__suggested__isnull=False)
    guessed = waiting.exclude(record__source=Source.FALLBACK).values_list("record__suggested")
    suggested = [pk for pk, _count in guessed.annotate(count=Count("pk")).order_by("-count")[:RULES_OFFERED]]
    marked = asked or shown.decided_rule
    order = list(dict.fromkeys([rule.pk for rule in (marked, *shown.rules) if rule] + suggested))
    rules = usable_rules().in_bulk(order[:RULES_OFFERED])
    return [
        {"rule": rules[pk], "count": shown.counts[rules[pk]], "marked": rules[pk] == marked}
        for pk in order
        if pk in rules
    ]
