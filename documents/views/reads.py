"""Administrators ask who read a customer's documents, and what a user took."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_http_methods

from core.access import ADMINS, Request, allow
from core.errors import RefusedError
from core.forms import DayField
from core.models import User
from core.paging import bounded_page
from core.web import showing_refusal, valid_ids
from documents.access import visible
from documents.deletion.people import LONGEST, documents_mentioning, person_terms, unsearched_documents
from documents.figures import counted_apart
from documents.listing import tally
from documents.readers.models import Act, Read
from documents.readers.pending import pending_files, store_in_background
from documents.readers.reporting import by_user, described, export_reads

PAGE_SIZE = 50
TAKEN = "taken"


class ReadsForm(forms.Form):
    search = forms.CharField(
        label=_("Name, CPF, number or document id"),
        max_length=LONGEST,
        required=False,
        widget=forms.SearchInput({"spellcheck": "false", "size": 36}),
    )
    user = forms.ModelChoiceField(
        User.objects.order_by("username"), label=_("Who"), required=False, empty_label=_("Anyone")
    )
    act = forms.ChoiceField(
        label=_("Action"),
        choices=[("", _("Any action")), (TAKEN, _("Downloaded or exported")), *Act.choices],
        required=False,
    )
    since = DayField(label=_("From"), required=False)
    until = DayField(label=_("To"), required=False)

    def __init__(self, data: Any, viewer: User) -> None:
        super().__init__(data)
        self.viewer = viewer
        self.searched_words = False

    def clean_search(self) -> Any:
        """Give the ids of the documents that are meant, or None for any."""
        if not (text := self.cleaned_data["search"]):
            return None
        if ids := valid_ids([text]):
            return ids
        try:
            terms = person_terms(text)
        except RefusedError as refusal:
            raise forms.ValidationError(
                _("Type one name or number, of three characters or more.")
            ) from refusal
        self.searched_words = True
        return visible(self.viewer, documents_mentioning(terms)).values("pk")

    def clean_until(self) -> Any:
        since, until = self.cleaned_data.get("since"), self.cleaned_data["until"]
        if since and until and until < since:
            raise forms.ValidationError(_("The last day is before the first."))
        return until

    def reads(self) -> QuerySet[Read]:
        """The reads that fit the form. An invalid form finds none, so that it cannot pass for an answer."""
        if not self.is_valid():
            return Read.objects.none()
        chosen = self.cleaned_data
        acts = [Act.EXPORTED, Act.DOWNLOADED] if chosen["act"] == TAKEN else [chosen["act"]]
        lookups = {
            "document_id__in": chosen["search"],
            "user": chosen["user"],
            "act__in": acts if chosen["act"] else None,
            "at__gte": chosen["since"] and timezone.make_aware(datetime.combine(chosen["since"], time.min)),
            "at__lte": chosen["until"] and timezone.make_aware(datetime.combine(chosen["until"], time.max)),
        }
        return Read.objects.filter(**{name: value for name, value in lookups.items() if value is not None})


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@sensitive_post_parameters("search")
@sensitive_variables()
def reads(request: Request) -> HttpResponseBase:
    """Show or export the record of reads. The search is posted, so that a name reaches no address or log."""
    linked = {"search": request.GET.get("document"), "user": request.GET.get("user")}
    form = ReadsForm(request.POST if request.method == "POST" else linked, request.user)
    found = form.reads()
    if waiting := bool(pending_files()):
        store_in_background()
    if "export" in request.POST and form.is_valid():
        with showing_refusal(request):
            return export_reads(found, by=request.user)
    page = bounded_page(found.order_by("-at", "-pk"), PAGE_SIZE, request.POST.get("page"))
    context = {
        "form": form,
        "page": page,
        "lines": list(described(page, request.user)),
        **(_by_user(form) if form.has_changed() and form.is_valid() else {}),
        "unsearched": form.searched_words and tally(visible(request.user, unsearched_documents())),
        "waiting": waiting,
    }
    return render(request, "readers/reads.html", context)


def _by_user(form: ReadsForm) -> dict[str, Any]:
    """A typed search is not stored, so its reads are counted here."""
    chosen = form.cleaned_data
    if chosen["search"] is not None:
        return {"users": by_user(form.reads())}
    days = {name: chosen[name].isoformat() for name in ("since", "until") if chosen[name]}
    counted = _users.read(form.viewer, user=chosen["user"] and chosen["user"].pk, act=chosen["act"], **days)
    names = dict(User.objects.values_list("pk", "username"))
    rows = [
        row | {"user__username": names.get(row["user"]), "last": datetime.fromisoformat(row["last"])}
        for row in counted.value or ()
    ]
    return {"users": rows, "counted": counted}


@counted_apart
def _users(viewer: User, **filters: Any) -> list[dict[str, Any]]:
    rows = by_user(ReadsForm(filters, viewer).reads())
    return [row | {"user__username": None, "last": row["last"].isoformat()} for row in rows]
