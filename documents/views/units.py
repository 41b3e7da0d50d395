"""Administrators create, rename, merge and remove units."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST

from core.access import ADMINS, Request, allow
from core.errors import ConflictError
from core.models import Unit
from core.units import find_unit, unit_named
from core.web import showing_refusal
from documents.access import documents_for
from documents.listing import tally
from documents.units import merge_unit, remove_unit, rename_unit

PAGE_SIZE = 50


class MergeForm(forms.Form):
    target = forms.ModelChoiceField(Unit.objects.all(), label=gettext_lazy("Merge into"))
    understood = forms.BooleanField(
        label=gettext_lazy("The users of each unit will see the documents of both. This cannot be undone.")
    )


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def units(request: Request) -> HttpResponse:
    if request.method == "POST":
        with showing_refusal(request):
            if other := find_unit(name := request.POST.get("name", "")):
                raise ConflictError("unit_exists", _("“%(name)s” already exists.") % {"name": other})
            messages.success(request, _("Created “%(name)s”.") % {"name": unit_named(name, by=request.user)})
        return redirect("units")
    page = Paginator(Unit.objects.prefetch_related("users"), PAGE_SIZE).get_page(request.GET.get("page"))
    documents = documents_for(request.user)
    context = {
        "page": page,
        "rows": [(unit, tally(documents.filter(unit=unit.name))) for unit in page],
        "unassigned": tally(documents.filter(unit="")),
    }
    return render(request, "units/units.html", context)


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def unit(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(Unit, pk=pk)
    merging = MergeForm(request.POST if "target" in request.POST else None, label_suffix="")
    merging.fields["target"].queryset = others = Unit.objects.exclude(pk=pk)  # type: ignore[attr-defined]
    with showing_refusal(request):
        if merging.is_valid():
            merge_unit(shown, target := merging.cleaned_data["target"], by=request.user)
            messages.success(request, _("Merged into “%(name)s”.") % {"name": target})
            return redirect("units")
        if "name" in request.POST:
            rename_unit(shown, request.POST.get("name", ""), by=request.user)
            messages.success(request, _("Saved “%(name)s”.") % {"name": shown})
            return redirect("units")
    context = {
        "unit": shown,
        "documents": tally(documents_for(request.user).filter(unit=shown.name)),
        "merging": merging if others.exists() else None,
    }
    return render(request, "units/unit.html", context)


@allow(ADMINS)
@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        remove_unit(get_object_or_404(Unit, pk=pk), by=request.user)
        messages.success(request, _("The unit was removed."))
        return redirect("units")
    return redirect("unit", pk)
