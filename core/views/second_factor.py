"""Giving the second factor at sign-in, and looking after one's own."""

from urllib.parse import urlsplit

import pyotp
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from core.access import EVERYONE, Request, allow
from core.encryption import UndecryptableError, decrypt, encrypt
from core.errors import RefusedError
from core.models import SignInPolicy, User
from core.signin import factors
from core.signin.entering import finish_entering, halfway_user
from core.signin.forms import CodeForm, NewFactorForm

OFFERED = "offered_secret"


@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
@never_cache
def ask_for_code(request: HttpRequest) -> HttpResponse:
    if (user := halfway_user(request)) is None:
        return redirect("sign-in")
    if not user.has_second_factor:
        return _set_up(request, user)
    form = CodeForm(request.POST if request.method == "POST" else None)
    recovery_codes = len(user.second_factor.recovery_digests)
    if not _code_accepted(form, user):
        return render(request, "core/sign_in_code.html", {"form": form})
    if (left := len(user.second_factor.recovery_digests)) < recovery_codes:
        message = ngettext("You have %d recovery code left.", "You have %d recovery codes left.", left)
        messages.warning(request, message % left)
    return redirect(finish_entering(request, user))


@allow(EVERYONE)
@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
@never_cache
def manage(request: Request) -> HttpResponse:
    user, action = request.user, request.POST.get("action")
    if not user.has_second_factor:
        return _set_up(request, user)
    form = CodeForm(request.POST if action in ("renew", "remove") else None)
    required = SignInPolicy.current().requires_factor_of(user)
    if not _code_accepted(form, user):
        return render(request, "core/second_factor.html", {"form": form, "required": required})
    if action == "renew":
        return _show_codes(request, factors.renew_recovery_codes(user), reverse("second-factor"))
    factors.remove_factor(user, by=user)
    if required:
        logout(request)
        messages.info(request, _("Sign in again to set up the new phone."))
        return redirect("sign-in")
    update_session_auth_hash(request, user)
    messages.success(request, _("Your second factor is removed."))
    return redirect("home")


def _code_accepted(form: CodeForm, user: User) -> bool:
    if form.is_valid():
        try:
            factors.spend_code(user, form.cleaned_data["code"])
        except RefusedError as refusal:
            form.add_error("code", refusal.message)
    return form.is_valid()


def _set_up(request: HttpRequest, user: User) -> HttpResponse:
    signed_in, secret = request.user.is_authenticated, _offered_secret(request)
    form = NewFactorForm(
        request.POST if request.method == "POST" else None, owner=user if signed_in else None
    )
    if form.is_valid():
        try:
            codes = factors.add_factor(user, secret, form.cleaned_data["code"])
        except RefusedError as refusal:
            form.add_error("code", refusal.message)
        else:
            del request.session[OFFERED]
            if signed_in:
                update_session_auth_hash(request, user)
            onward = reverse("second-factor") if signed_in else finish_entering(request, user)
            return _show_codes(request, codes, onward)
    groups = [secret[start : start + 4] for start in range(0, len(secret), 4)]
    context = {"form": form, "picture": _qr_code(user, secret), "key": " ".join(groups)}
    return render(request, "core/second_factor_new.html", context)


def _offered_secret(request: HttpRequest) -> str:
    """Give the secret to scan. It stays the same until confirmed, so a mistyped code needs no new scan."""
    try:
        return decrypt(request.session.get(OFFERED, ""))
    except UndecryptableError:
        request.session[OFFERED] = encrypt(secret := pyotp.random_base32())
        return secret


def _qr_code(user: User, secret: str) -> str:
    import segno  # Few requests need it.

    issuer = f"Triagem {urlsplit(settings.SITE_URL).hostname or ''}".replace(":", "-").strip()
    address = pyotp.TOTP(secret).provisioning_uri(name=user.username, issuer_name=issuer)
    return segno.make_qr(address).svg_data_uri(scale=4, light="white")


def _show_codes(request: HttpRequest, codes: list[str], onward: str) -> HttpResponse:
    return render(request, "core/recovery_codes.html", {"codes": codes, "onward": onward})
