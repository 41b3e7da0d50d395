"""Opens every session. A user who has yet to give a second factor is remembered, and not signed in."""

from datetime import timedelta

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.models import SignInPolicy, User

SIGNED_IN = Action("signed_in", _("Signed in"))

HALFWAY = "halfway"
HALFWAY_LASTS = timedelta(minutes=15)
PROVIDER_SESSION_LASTS = timedelta(hours=12)  # The groups are read only at sign-in.


def enter(request: HttpRequest, user: User, destination: str = "") -> HttpResponse:
    """Sign in a user whom a password or the provider has vouched for, or ask for their second factor."""
    destination = destination or "/"
    if not user.has_second_factor and not SignInPolicy.current().requires_factor_of(user):
        open_session(request, user)
        return redirect(destination)
    request.session.flush()
    request.session[HALFWAY] = {"user": user.pk, "hash": user.get_session_auth_hash(), "next": destination}
    request.session.set_expiry(HALFWAY_LASTS)
    return redirect("sign-in-code")


def halfway_user(request: HttpRequest) -> User | None:
    """Find the user who has yet to give a second factor, unless their password or access has changed."""
    if not (halfway := request.session.get(HALFWAY)):
        return None
    user = User.objects.filter(pk=halfway["user"], is_active=True).first()
    return user if user and constant_time_compare(halfway["hash"], user.get_session_auth_hash()) else None


def finish_entering(request: HttpRequest, user: User) -> str:
    """Sign in the user who has given their second factor, and return where they were going."""
    destination = request.session[HALFWAY]["next"]
    open_session(request, user)
    return destination


def open_session(request: HttpRequest, user: User) -> None:
    request.session.flush()
    request.session.clear_expired()
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    if user.is_from_provider:
        request.session.set_expiry(PROVIDER_SESSION_LASTS)
    SIGNED_IN.record(user, user.pk, provider=user.is_from_provider, second_factor=user.has_second_factor)
