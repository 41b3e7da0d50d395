"""What falls due, what waits and what is kept, with actions on a selection."""

import uuid
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST, require_safe

from core.access import ARCHIVISTS, Request, allow
from core.dates import parse_date
from core.errors import RefusedError
from core.exports import table_response
from core.models import Unit, User
from core.paging import bounded_page
from core.web import showing_refusal, valid_ids
from documents.access import documents_for, visible
from documents.figures import Counted, counted_apart
from documents.models import Document
from documents.readers.models import Act
from documents.readers.recording import record_read
from documents.retention.custody import events, holds, listing
from documents.retention.custody.models import Event, Hold
from documents.retention.custody.transfer import export_bag
from documents.retention.custody.views.holds import posted_hold, report_held, stand
from documents.retention.models import Record, Rule
from documents.search.exporting import EXPORTED
from documents.search.selection import list_filters, selected_documents, shown_at, shown_list

PAGE_SIZE = 50


class DueFilter(forms.Form):
    view = forms.ChoiceField(choices=listing.VIEWS, required=False, widget=forms.HiddenInput)
    rule = forms.ModelChoiceField(Rule.objects.none(), label=gettext_lazy("Rule"), required=False)
    unit = forms.CharField(label=gettext_lazy("Unit"), required=False)
    hold = forms.ModelChoiceField(Hold.objects.none(), required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, viewer: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.viewer = viewer
        in_use = Rule.objects.filter(Exists(visible(viewer, Record.objects).filter(rule=OuterRef("pk"))))
        self.fields["rule"].queryset = in_use  # type: ignore[attr-defined]
        self.fields["hold"].queryset = holds.holds_for(viewer)  # type: ignore[attr-defined]

    @property
    def chosen(self) -> str:
        return (self.is_valid() and self.cleaned_data["view"]) or "due"

    def documents(self, view: str = "") -> QuerySet[Document]:
        if not self.is_valid():
            return documents_for(self.viewer).none()
        found, wanted = visible(self.viewer, listing.in_view(view or self.chosen)), self.cleaned_data
        if wanted["rule"]:
            found = found.filter(record__rule=wanted["rule"])
        if wanted["unit"]:
            found = found.filter(unit=wanted["unit"])
        return found.filter(holds.under_hold(wanted["hold"])) if wanted["hold"] else found

    def overview(self, viewer: User) -> Counted[dict[str, Any]]:
        """What finds nothing is counted at once, so that no typed text is stored."""
        if not self.is_valid():
            return Counted(self.sizes())
        name, chosen = self.cleaned_data["unit"], {key: self.cleaned_data[key] for key in ("rule", "hold")}
        chosen["unit"] = Unit.objects.filter(name=name).first()
        if name and not (chosen["unit"] and documents_for(viewer).filter(unit=name).exists()):
            return Counted(self.sizes())
        return _overview.read(viewer, **{key: row.pk for key, row in chosen.items() if row})

    def sizes(self) -> dict[str, Any]:
        sizes = {view: self.documents(view).count() for view in listing.VIEWS}
        return {"sizes": sizes, "ends": listing.ends_by_year(self.documents("all"))}


@counted_apart
def _overview(viewer: User, unit: int = 0, **chosen: int) -> dict[str, Any]:
    name = Unit.objects.filter(pk=unit).values_list("name", flat=True).first()
    return DueFilter({**chosen, "unit": name}, viewer=viewer).sizes()


@allow(ARCHIVISTS)
@require_safe
def due(request: Request) -> HttpResponse:
    form = DueFilter(request.GET, viewer=request.user)
    proposed = visible(request.user, Event.objects).filter(state=Event.State.PROPOSED)
    proposals = Prefetch("events", proposed, "proposals")
    ids = listing.soonest_first(form.documents(), form.chosen).values_list("pk", flat=True)
    page = bounded_page(ids, PAGE_SIZE, request.GET.get("page"))
    rows = documents_for(request.user).filter(pk__in=list(page))
    page.object_list = list(
        listing.soonest_first(listing.with_custody(rows), form.chosen).prefetch_related(proposals)
    )
    counted = form.overview(request.user)
    sizes = counted.value["sizes"] if counted.value else {}
    context = {
        "form": form,
        "title": listing.VIEWS[form.chosen],
        "counted": counted,
        "tiles": [(view, label, sizes.get(view, "…")) for view, label in listing.VIEWS.items()],
        "chart": counted.value and listing.yearly_chart(*counted.value["ends"]),
        "page": page,
        "shown_at": timezone.now().isoformat(),
    }
    return render(request, "retention/custody/due.html", context)


@allow(ARCHIVISTS)
@require_safe
def export(request: Request, format: str) -> HttpResponseBase:
    form = DueFilter(request.GET, viewer=request.user)
    documents = form.documents()
    if format == "zip":
        response: HttpResponseBase = export_bag(documents.order_by("pk"), by=request.user)
    else:
        name = f"triagem-{form.chosen}-{timezone.localdate().isoformat()}"
        response = table_response(name, listing.table_header(), listing.table_rows(documents), format)
        EXPORTED.record(request.user, format=format, documents=documents.count())
    if response.status_code == 200:
        record_read(request, documents, Act.DOWNLOADED if format == "zip" else Act.EXPORTED)
    response["Cache-Control"] = "private, no-store"
    return response


@allow(ARCHIVISTS)
@require_POST
def act_on_due(request: Request) -> HttpResponse:
    with showing_refusal(request):
        form = DueFilter(request.GET, viewer=request.user)
        if not request.POST.get("all"):
            act(request, valid_ids(request.POST.getlist("id")))
        elif not _holds_all(request):
            act(request, list(form.documents().values_list("pk", flat=True)))
        else:  # These lists change with the date and the schedule, so the hold takes them as they are now.
            with transaction.atomic():
                count = holds.hold_documents(posted_hold(request), [form.documents()], by=request.user)
            report_held(request, count)
    return redirect(reverse("due", query=request.GET))


@allow(ARCHIVISTS)
@require_POST
def act_on_search(request: Request) -> HttpResponse:
    with showing_refusal(request):
        if not _holds_all(request):
            act(request, list(selected_documents(request).values_list("pk", flat=True)))
        elif not shown_list(request).by_values:
            stand(request, search=list_filters(request))
        else:  # Values are corrected and "today" moves, so the hold takes what the list showed.
            with transaction.atomic():
                count = holds.hold_documents(
                    posted_hold(request), [selected_documents(request)], by=request.user
                )
            report_held(request, count)
            text = _("The hold covers the documents that were listed, and not those that match later.")
            messages.warning(request, text)
    return redirect(reverse("documents", query=request.GET))


def act(request: Request, ids: list[uuid.UUID]) -> None:
    """Carry out the posted `action` on the documents, and say what it did. Raises RefusedError."""
    posted: Any = request.POST
    action, by = posted.get("action"), request.user
    if not ids:
        raise RefusedError("nothing_selected", _("Select at least one document."))
    if action == "hold":
        with transaction.atomic():
            count = holds.extend_hold(posted_hold(request), ids, by=by)
        report_held(request, count)
        return
    if action == "accept":
        count = events.accept_proposals(ids, by=by, before=shown_at(request))
    elif action == "own_dates":
        count = events.file_on_own_dates(ids, by=by)
    else:
        count = events.record_event(ids, parse_date(posted.get("date", "")), posted.get("name", ""), by=by)
    text = ngettext("%d event was recorded.", "%d events were recorded.", count)
    messages.add_message(request, messages.SUCCESS if count else messages.WARNING, text % count)


def _holds_all(request: Request) -> bool:
    return bool(request.POST.get("all")) and request.POST.get("action") == "hold"
