"""Administrators issue and revoke API tokens."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from core.access import ADMINS, Request, allow
from core.errors import RefusedError
from core.forms import TokenForm
from core.models import ApiToken
from core.tokens import issue_token, revoke_token


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def list_tokens(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.POST if request.method == "POST" else None), None
    if form.is_valid():
        try:
            # No redirect follows: the secret would have to be stored somewhere to survive one.
            secret = issue_token(**form.cleaned_data, by=request.user)
        except RefusedError as refusal:
            messages.warning(request, refusal.message)
            return redirect("tokens")
        form = TokenForm()
    tokens = ApiToken.objects.select_related("user").order_by(F("revoked_at").desc(nulls_first=True), "-id")
    page = Paginator(tokens, 50).get_page(request.GET.get("page"))
    return render(request, "core/tokens.html", {"form": form, "secret": secret, "page": page})


@allow(ADMINS)
@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=pk)
    revoke_token(token, by=request.user)
    messages.success(request, _("Revoked the token %(token)s") % {"token": token})
    return redirect("tokens")
