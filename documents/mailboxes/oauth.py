"""Gets and renews a mailbox's OAuth tokens. Authlib is imported only when a mailbox uses it."""

import json
import re
import secrets
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from core.encryption import encrypt
from core.operations.timeouts import within
from documents.mailboxes.faults import Fault, MailboxError
from documents.mailboxes.models import Mailbox, Method, revealed
from documents.mailboxes.network import permitted_addresses, trusting
from documents.webhooks.addresses import parse_url

TIMEOUT_SECONDS = 10
RENEW_EARLY_SECONDS = 120
USUAL_SECONDS = 3600

SERVERS = {
    Method.MICROSOFT: "outlook.office365.com",
    Method.MICROSOFT_APP: "outlook.office365.com",
    Method.GOOGLE: "imap.gmail.com",
}
_GRANT_ERRORS = ("invalid_grant", "interaction_required", "consent_required")
_PASSING_ERRORS = ("temporarily_unavailable", "server_error")


class Provider(NamedTuple):
    authorize_url: str
    token_url: str
    scope: str


def provider_of(mailbox: Mailbox) -> Provider:
    if mailbox.method == Method.GOOGLE:
        # Google gives a refresh token only when it is asked in this way.
        authorize = "https://accounts.google.com/o/oauth2/v2/auth?access_type=offline&prompt=consent"
        return Provider(authorize, "https://oauth2.googleapis.com/token", "https://mail.google.com/")
    if mailbox.method in (Method.MICROSOFT, Method.MICROSOFT_APP):
        base = f"https://login.microsoftonline.com/{mailbox.tenant}/oauth2/v2.0"
        delegated = "https://outlook.office.com/IMAP.AccessAsUser.All offline_access"
        scope = delegated if mailbox.needs_consent else "https://outlook.office365.com/.default"
        return Provider(f"{base}/authorize?prompt=select_account", f"{base}/token", scope)
    return Provider(mailbox.authorize_url, mailbox.token_url, mailbox.scope)


def check_address(url: str) -> None:
    endpoint = parse_url(url)
    permitted_addresses(endpoint.host, endpoint.port, encrypted=endpoint.secure)


def consent_address(mailbox: Mailbox, callback: str) -> tuple[str, str, str]:
    """Return the address at which a person grants access, and the callback's state and PKCE verifier."""
    verifier = secrets.token_urlsafe(48)
    with _client(mailbox) as client:
        address, state = client.create_authorization_url(
            provider_of(mailbox).authorize_url,
            code_verifier=verifier,
            redirect_uri=callback,
            login_hint=mailbox.username,
        )
    return address, state, verifier


def redeem_code(mailbox: Mailbox, code: str, verifier: str, callback: str) -> str:
    """Trade the callback's code for tokens, and return them encrypted."""
    grant = {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
    tokens = _ask(mailbox, lambda client, url: client.fetch_token(url, redirect_uri=callback, **grant))
    if not tokens["refresh"]:
        raise MailboxError(Fault.PROVIDER, "refresh_token")
    return encrypt(json.dumps(tokens))


def access_token(mailbox: Mailbox) -> str:
    """Return the stored access token while it lasts, and otherwise fetch a new one."""
    kept = _kept(mailbox)
    if kept.get("until", 0) > time.time():
        return str(kept["access"])
    if not mailbox.needs_consent:
        tokens = _ask(mailbox, lambda client, url: client.fetch_token(url, grant_type="client_credentials"))
    elif kept:
        tokens = _ask(mailbox, lambda client, url: client.refresh_token(url, kept["refresh"]))
    else:
        raise MailboxError(Fault.UNAUTHORISED)
    _keep(mailbox, tokens)
    return str(tokens["access"])


def drop_access_token(mailbox: Mailbox) -> None:
    """Expire an access token that the server refused, so that the next check asks for another."""
    _keep(mailbox, _kept(mailbox) | {"until": 0})


def _kept(mailbox: Mailbox) -> dict[str, Any]:
    return json.loads(revealed(mailbox.encrypted_tokens)) if mailbox.encrypted_tokens else {}


def _keep(mailbox: Mailbox, tokens: dict[str, Any]) -> None:
    """Store tokens at once, since a refresh token may work only once. Newer settings or tokens stay."""
    same = Mailbox.objects.filter(
        pk=mailbox.pk, encrypted_secret=mailbox.encrypted_secret, encrypted_tokens=mailbox.encrypted_tokens
    )
    mailbox.encrypted_tokens = encrypt(json.dumps(tokens))
    same.update(encrypted_tokens=mailbox.encrypted_tokens)


def _ask(mailbox: Mailbox, request: Callable[[Any, str], dict[str, Any]]) -> dict[str, Any]:
    from authlib.common.errors import AuthlibBaseError

    url = provider_of(mailbox).token_url
    check_address(url)
    try:
        with _client(mailbox) as client:
            answer = within(2 * TIMEOUT_SECONDS, lambda: request(client, url))
        until = time.time() + int(answer.get("expires_in") or USUAL_SECONDS) - RENEW_EARLY_SECONDS
        return {"access": answer["access_token"], "refresh": answer.get("refresh_token"), "until": until}
    except AuthlibBaseError as error:
        raise refusal(str(error.error), str(error.description)) from None
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:  # Or JSON of another shape.
        raise MailboxError(Fault.PROVIDER, type(error).__name__) from None


def refusal(code: str, description: str) -> MailboxError:
    """Turn a provider's error into MailboxError. Only its codes are kept: its words may echo a secret."""
    codes = [*re.findall(r"\A[a-z]+_[a-z_]{1,30}\Z", code), *re.findall(r"AADSTS\d+", description)[:1]]
    fault = (
        Fault.GRANT if code in _GRANT_ERRORS else Fault.PROVIDER if code in _PASSING_ERRORS else Fault.CLIENT
    )
    return MailboxError(fault, ", ".join(codes))


def _client(mailbox: Mailbox) -> Any:
    from authlib.integrations.requests_client import OAuth2Session
    from requests.adapters import HTTPAdapter

    client = OAuth2Session(
        mailbox.client_id,
        mailbox.secret(),
        token_endpoint_auth_method="client_secret_post",
        scope=provider_of(mailbox).scope or None,
        code_challenge_method="S256",
        default_timeout=TIMEOUT_SECONDS,
    )
    client.trust_env, client.max_redirects = False, 0  # The secret goes to the checked address alone.
    if mailbox.token_url:
        adapter = HTTPAdapter()
        adapter.init_poolmanager(1, 1, ssl_context=trusting(mailbox.authority))
        client.mount("https://", adapter)
    return client
