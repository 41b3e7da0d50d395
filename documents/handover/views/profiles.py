"""The pages of export profiles."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import REVIEWERS, Request, allow
from core.errors import RefusedError
from core.web import showing_refusal
from documents.fields.doctypes.models import TABLE, DocumentType, Member
from documents.handover import profiles, sources
from documents.handover.models import Profile


class ProfileForm(forms.ModelForm):
    from_now = forms.BooleanField(
        label=gettext_lazy(
            "Start from now: the documents that are ready today are already in the other system"
        ),
        required=False,
    )

    class Meta:
        model = Profile
        fields = profiles.SETTINGS

    def validate_unique(self) -> None:
        """Skip the check: `save_profile` makes it, and also compares names that differ only in case."""


@allow(REVIEWERS)
@require_safe
def list_profiles(request: Request) -> HttpResponse:
    tables: dict[int, list[str]] = {}
    for member in Member.objects.filter(type=TABLE, removed=False):
        tables.setdefault(member.document_type_id, []).append(member.name)
    context = {
        "rows": Profile.objects.select_related("document_type"),
        "types": [(one, tables.get(one.pk, [])) for one in DocumentType.objects.all()],
    }
    return render(request, "handover/profiles.html", context)


@allow(REVIEWERS)
@require_http_methods(["GET", "HEAD", "POST"])
def add_profile(request: Request) -> HttpResponse:
    """Create a profile.

    `?of=` is a document type's id and, after a colon, the table whose rows are wanted.
    """
    pk, _colon, table = request.GET.get("of", "").partition(":")
    if pk and not (pk.isdecimal() and len(pk) < 18):
        raise Http404
    with showing_refusal(request):
        return _edit(
            request, profiles.new_profile(get_object_or_404(DocumentType, pk=pk) if pk else None, table)
        )
    return redirect("export-profiles")


@allow(REVIEWERS)
@require_http_methods(["GET", "HEAD", "POST"])
def change_profile(request: Request, pk: int) -> HttpResponse:
    return _edit(request, get_object_or_404(Profile, pk=pk))


@allow(REVIEWERS)
@require_POST
def remove_profile(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        profiles.remove_profile(get_object_or_404(Profile, pk=pk), by=request.user)
        messages.success(request, _("The export profile was removed. Its exports stay in the history."))
    return redirect("export-profiles")


def _edit(request: Request, profile: Profile) -> HttpResponse:
    posted, heading, fields = request.method == "POST", profile.name, sources.field_sources(profile)
    if posted:
        pairs = zip(request.POST.getlist("source"), request.POST.getlist("title"), strict=False)
        profile.columns = [{"source": source, "title": title} for source, title in pairs]
    elif profile.pk:
        profile.columns = sources.grown_columns(profile, fields)
    form = ProfileForm(request.POST if posted else None, instance=profile)
    if form.is_valid():
        try:
            profiles.save_profile(profile, by=request.user, from_now=form.cleaned_data["from_now"])
            messages.success(request, _("The export profile was saved."))
            return redirect("exports")
        except RefusedError as refusal:
            form.add_error(None, refusal.message)
    titles, cells = sources.all_sources(profile), sources.cell_sources(profile)
    details = {source: title for source, title in titles.items() if source in sources.DETAILS}
    context = {
        "profile": profile,
        "heading": heading,
        "form": form,
        "columns": [{**column, "label": titles.get(column["source"])} for column in profile.columns],
        "groups": [
            (_("Fields"), fields.items()),
            (profile.table, cells.items()),
            (_("Details"), details.items()),
        ],
    }
    return render(request, "handover/profile.html", context)
