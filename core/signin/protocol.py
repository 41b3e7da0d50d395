"""The exchange with the OpenID Connect provider. Authlib is imported only when someone uses it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from core.errors import ForbiddenError, RefusedError, UnavailableError
from core.signin.claims import GOOGLE

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10


def callback_address(request: HttpRequest) -> str:
    path = reverse("provider-callback")
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)


def send_to_provider(request: HttpRequest) -> HttpResponse:
    with _explained():
        # On a shared computer, the provider would otherwise sign in whoever was there before.
        return _client(settings.OIDC).authorize_redirect(
            request, callback_address(request), prompt="select_account"
        )


def verified_claims(request: HttpRequest, issuer: str) -> dict[str, Any]:
    """Trade the callback's code for an ID token, and check its signature, issuer, audience, age and nonce."""
    issuers = [issuer, "accounts.google.com"] if issuer == GOOGLE else [issuer]  # Google uses both.
    options = {"iss": {"essential": True, "values": issuers}, "sub": {"essential": True}}
    with _explained():
        token = _client(settings.OIDC).authorize_access_token(request, claims_options=options)
        if "id_token" not in token:
            raise ValueError("The answer has no ID token.")
        return dict(token["userinfo"])


@cache
def _client(provider: Any) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _explained() -> Iterator[None]:
    """Tell the person what to do, and the log what went wrong."""
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError
    from requests import RequestException

    try:
        yield
    except (AuthlibBaseError, JoseError, RequestException, RuntimeError, ValueError) as error:
        logger.warning("Single sign-on failed: %s %.300r", type(error).__name__, str(error))
        if isinstance(error, RequestException):
            message = _("The sign-in provider cannot be reached. Try again shortly.")
            raise UnavailableError("provider_unavailable", message) from error
        if getattr(error, "error", "") == "access_denied":
            raise ForbiddenError("provider_denied", _("The provider did not sign you in.")) from error
        message = _(
            "The provider’s answer was not accepted. Start again; if it recurs, tell an administrator."
        )
        raise RefusedError("provider_failed", message) from error
