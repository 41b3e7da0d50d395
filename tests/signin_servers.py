"""A real OpenID Connect provider and a real SMTP server, on loopback."""

from contextlib import contextmanager, nullcontext
from email import message_from_bytes, policy
from importlib.metadata import version
from operator import attrgetter
from types import SimpleNamespace
from unittest.mock import patch

import requests
from aiosmtpd.controller import Controller
from authlib.oauth2 import OAuth2Request
from authlib.oidc.core import OpenIDCode
from joserfc.jwk import import_key
from oidc_provider_mock import run_server_in_thread

from tests.support import free_port


class IdentityProvider:
    def __init__(self, issuer):
        self.issuer = issuer
        self.variables = {
            "TRIAGEM_OIDC_ISSUER": issuer,
            "TRIAGEM_OIDC_CLIENT_ID": "triagem",
            "TRIAGEM_OIDC_CLIENT_SECRET": "segredo",
            "TRIAGEM_OIDC_NAME": "Acme ID",
        }

    def knows(self, subject, **claims):
        requests.put(f"{self.issuer}/users/{subject}", json=claims, timeout=30).raise_for_status()

    def answer(self, address, **form):
        """Fill in the provider's form, and return where it sends the browser."""
        return requests.post(address, form, allow_redirects=False, timeout=30).headers["Location"]


@contextmanager
def identity_provider():
    outdated = version("oidc-provider-mock").startswith("0.3.")
    with (
        _on_todays_authlib() if outdated else nullcontext(),
        run_server_in_thread(require_nonce=True) as server,
    ):
        yield IdentityProvider(f"http://localhost:{server.server_port}")


@contextmanager
def _on_todays_authlib():
    """Let the mock's last release for Python 3.11 run on Authlib 1.10. The client is not touched."""

    def key(grant, client):
        return import_key(grant.get_jwt_config(None)["key"])

    def claims(grant, client):
        return {"iss": grant.get_jwt_config(None)["iss"], "aud": client.get_client_id()}

    moved = {name: property(attrgetter(f"payload.{name}")) for name in ("redirect_uri", "data")}
    with (
        patch.multiple(OAuth2Request, create=True, **moved),
        patch.multiple(OpenIDCode, resolve_client_private_key=key, get_client_claims=claims),
    ):
        yield


@contextmanager
def smtp_server():
    received = []

    async def keep(server, session, envelope):
        received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    handler = SimpleNamespace(handle_DATA=keep)
    controller = Controller(handler, "127.0.0.1", free_port(), server_hostname="localhost", ready_timeout=30)
    controller.start()
    try:
        yield SimpleNamespace(port=controller.port, received=received)
    finally:
        controller.stop()
