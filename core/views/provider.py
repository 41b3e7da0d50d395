"""Signing in through the OpenID Connect provider."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from core.errors import RefusedError
from core.rates import AddressLimit
from core.signin import protocol
from core.signin.claims import Person, person_in
from core.signin.entering import HALFWAY_LASTS, enter
from core.signin.identities import account_of
from core.text import storable

DESTINATION = "after_provider"
LONGEST_DESTINATION = 2000
MOST_SHOWN = 50

starts = AddressLimit(120)  # Each one stores a session.


@require_GET  # A link, because `form-action 'self'` stops a form's redirect to another host.
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC or request.user.is_authenticated:
        return redirect("sign-in")
    try:
        starts.count(request)
        response = protocol.send_to_provider(request)
    except RefusedError as refusal:
        return _refused(request, refusal)
    wanted = request.GET.get("next", "")
    safe = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    request.session[DESTINATION] = wanted if safe and len(wanted) <= LONGEST_DESTINATION else ""
    request.session.set_expiry(HALFWAY_LASTS)
    return response


@require_GET
@never_cache
def finish(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC or request.user.is_authenticated:
        return redirect("sign-in")
    person, issuer = None, settings.OIDC.issuer
    try:
        person = person_in(protocol.verified_claims(request, issuer), issuer)
        user = account_of(person)
    except RefusedError as refusal:
        return _refused(request, refusal, person if refusal.code in ("no_role", "no_unit") else None)
    return enter(request, user, request.session.get(DESTINATION, ""))


def _refused(request: HttpRequest, refusal: RefusedError, person: Person | None = None) -> HttpResponse:
    """Say why, and show people their own groups, which an administrator needs in order to map them."""
    sent = sorted(storable(name)[:255] for _kind, name in person.memberships) if person else []
    context = {"message": refusal.message, "person": person, "sent": sent[:MOST_SHOWN]}
    return render(request, "core/provider_refused.html", context, status=refusal.status)
