"""Resetting a forgotten password by e-mail."""

from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import INTERNAL_RESET_SESSION_TOKEN, PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core import accounts
from core.errors import RefusedError
from core.rates import AddressLimit
from core.signin import resets
from core.signin.forms import ResetForm

asks = AddressLimit(10)


@require_http_methods(["GET", "HEAD", "POST"])
def ask_for_link(request: HttpRequest) -> HttpResponse:
    if not settings.SENDS_MAIL:
        return redirect("sign-in")
    form, status = ResetForm(request.POST if request.method == "POST" else None), 200
    if form.is_valid():
        try:
            asks.count(request)
        except RefusedError as refusal:
            form.add_error(None, refusal.message)
            status = refusal.status
        else:
            resets.request_reset(form.cleaned_data["email"])
            message = _(
                "If an account with a password has this address, a link is on its way. It works for an hour."
            )
            messages.success(request, message)
            return redirect("sign-in")
    return render(request, "core/reset.html", {"form": form}, status=status)


class _NewPassword(PasswordResetConfirmView):
    template_name = "core/reset_password.html"
    token_generator = resets.tokens

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user and resets.resettable_users().filter(pk=user.pk).first()

    def form_valid(self, form: Any) -> HttpResponse:
        """Set the password and sign nobody in, so that a second factor is still asked for."""
        accounts.set_password(form.user, form.cleaned_data["new_password1"], by=form.user)
        lift_lockout(username=form.user.username)
        del self.request.session[INTERNAL_RESET_SESSION_TOKEN]
        messages.success(self.request, _("Your password is changed. Sign in with it."))
        return redirect("sign-in")


@require_http_methods(["GET", "HEAD", "POST"])
def follow_link(request: HttpRequest, uidb64: str, token: str) -> HttpResponseBase:
    if not settings.SENDS_MAIL:
        return redirect("sign-in")
    return _NewPassword.as_view()(request, uidb64=uidb64, token=token)
