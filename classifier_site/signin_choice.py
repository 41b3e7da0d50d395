"""The identity provider and the mail server, as the environment names them."""

import re
from dataclasses import dataclass, field
from email.utils import parseaddr
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

from classifier_site.variables import number

LONGEST_ISSUER = 255
LOOPBACK = ("localhost", "127.0.0.1", "::1")
KNOWN_NAMES = {"login.microsoftonline.com": "Microsoft", "accounts.google.com": "Google"}
SMTP_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_EVERY_TENANT = re.compile(r"/(common|organizations|consumers)(/v2\.0)?/?", re.IGNORECASE)


@dataclass(frozen=True)
class Provider:
    name: str
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)


@dataclass(frozen=True)
class Mail:
    host: str
    port: int
    security: str
    sender: str
    user: str
    password: str = field(repr=False)


def chosen_provider(env: Env) -> Provider | None:
    """Read the settings of single sign-on. None where it is not set up."""
    names = ("TRIAGEM_OIDC_ISSUER", "TRIAGEM_OIDC_CLIENT_ID", "TRIAGEM_OIDC_CLIENT_SECRET")
    issuer, client_id, secret = values = [_text(env, name) for name in names]
    if not any(values):
        return None
    if not all(values):
        raise ImproperlyConfigured(f"{names[values.index('')]} must be set too, for single sign-on.")
    host = _issuer_host(issuer)
    return Provider(_text(env, "TRIAGEM_OIDC_NAME") or KNOWN_NAMES.get(host, host), issuer, client_id, secret)


def chosen_mail(env: Env, site_url: str) -> Mail | None:
    """Read the settings of the SMTP server. None where there is none."""
    if not (host := _text(env, "TRIAGEM_SMTP_HOST")):
        return None
    if not site_url:
        raise ImproperlyConfigured("TRIAGEM_URL must be set with TRIAGEM_SMTP_HOST, for the links in e-mail.")
    security = _text(env, "TRIAGEM_SMTP_SECURITY").lower() or "starttls"
    if security not in SMTP_PORTS:
        raise ImproperlyConfigured("TRIAGEM_SMTP_SECURITY must be starttls, tls or none.")
    if not 0 < (port := number(env, "TRIAGEM_SMTP_PORT", SMTP_PORTS[security])) < 2**16:
        raise ImproperlyConfigured("TRIAGEM_SMTP_PORT must be a port, such as 587.")
    sender = _text(env, "TRIAGEM_MAIL_FROM")
    if "@" not in parseaddr(sender)[1]:
        raise ImproperlyConfigured("TRIAGEM_MAIL_FROM must be an address, such as triagem@example.org.")
    user, password = _text(env, "TRIAGEM_SMTP_USER"), _text(env, "TRIAGEM_SMTP_PASSWORD")
    return Mail(host, port, security, sender, user, password)


def _text(env: Env, variable: str) -> str:
    """Read a variable literally. `env.str` would take a secret that starts with $ for a variable's name."""
    return env.ENVIRON.get(variable, "").strip()


def _issuer_host(issuer: str) -> str:
    try:
        parts = urlsplit(issuer)
    except ValueError:
        parts = urlsplit("")
    safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
    extras = parts.query or parts.fragment or "@" in parts.netloc or "/.well-known/" in parts.path
    if not safe or not parts.hostname or extras or len(issuer) > LONGEST_ISSUER:
        raise ImproperlyConfigured(
            "TRIAGEM_OIDC_ISSUER must be the provider's https issuer, such as https://accounts.google.com."
        )
    if _EVERY_TENANT.fullmatch(parts.path):
        # Any tenant's administrator could give their own people a role that is mapped here.
        raise ImproperlyConfigured(
            "TRIAGEM_OIDC_ISSUER must name one tenant: https://login.microsoftonline.com/TENANT-ID/v2.0."
        )
    return parts.hostname
