"""Administrators require a second factor, and map the provider's groups."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from core.access import ADMINS, Request, allow
from core.errors import RefusedError
from core.models import GroupMapping, SignInPolicy
from core.signin.factors import require_factor
from core.signin.forms import MappingForm, PolicyForm
from core.signin.mappings import add_mapping, remove_mapping
from core.signin.protocol import callback_address
from core.web import showing_refusal


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def show(request: Request) -> HttpResponse:
    form = MappingForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            add_mapping(**form.cleaned_data, by=request.user)
        except RefusedError as refusal:
            form.add_error(None, refusal.message)
        else:
            messages.success(request, _("Added the mapping. It applies from each person’s next sign-in."))
            return redirect("sign-in-settings")
    context = {
        "form": form,
        "policy_form": PolicyForm(initial={"required": SignInPolicy.current().second_factor}),
        "page": Paginator(GroupMapping.objects.select_related("unit"), 100).get_page(request.GET.get("page")),
        "issuer": settings.OIDC and settings.OIDC.issuer,
        "callback": callback_address(request),
        "sends_mail": settings.SENDS_MAIL,
    }
    return render(request, "core/sign_in_settings.html", context)


@allow(ADMINS)
@require_POST
def set_policy(request: Request) -> HttpResponse:
    form = PolicyForm(request.POST)
    with showing_refusal(request):
        if not form.is_valid():
            raise RefusedError("invalid_policy", _("Choose who needs a second factor."))
        require_factor(form.cleaned_data["required"], by=request.user)
        messages.success(request, _("Saved who needs a second factor."))
    return redirect("sign-in-settings")


@allow(ADMINS)
@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    remove_mapping(get_object_or_404(GroupMapping, pk=pk), by=request.user)
    messages.success(
        request, _("Removed the mapping. People keep what it gave them until their next sign-in.")
    )
    return redirect("sign-in-settings")
