"""Reads and checks the environment's variables for `settings`.

An empty variable means the default, and a wrong one is named in a sentence. Every command imports this
module, so it must stay light.
"""

import contextlib
import ipaddress
import logging
import os
import re
import secrets
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.utils import parseaddr
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.exceptions import ImproperlyConfigured
from environ import Env

Number = TypeVar("Number", int, float)

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

USUAL_PORTS = {"http": 80, "https": 443}
_HOST_NAME = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")

LONGEST_ISSUER = 255
LOOPBACK = ("localhost", "127.0.0.1", "::1")
KNOWN_NAMES = {"login.microsoftonline.com": "Microsoft", "accounts.google.com": "Google"}
SMTP_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_EVERY_TENANT = re.compile(r"/(common|organizations|consumers)(/v2\.0)?/?", re.IGNORECASE)


def number(env: Env, variable: str, default: Number) -> Number:
    if not env.str(variable, "").strip():
        return default
    try:
        if (value := env.get_value(variable, cast=type(default))) >= 0:
            return value
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{variable} must be a number such as {default}, and not below zero.")


def time_zone(env: Env, variable: str, default: str) -> str:
    name = env.str(variable, "").strip() or default
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise ImproperlyConfigured(f"{variable} must name a time zone, such as {default}.") from error
    return name


def log_level(env: Env, variable: str, default: str) -> str:
    name = env.str(variable, "").strip().upper() or default
    if name not in logging.getLevelNamesMapping():
        raise ImproperlyConfigured(f"{variable} must be DEBUG, INFO, WARNING or ERROR.")
    return name


class Address(NamedTuple):
    scheme: str
    host: str
    port: int

    @property
    def netloc(self) -> str:
        return self.host if self.port == USUAL_PORTS[self.scheme] else f"{self.host}:{self.port}"

    @property
    def origin(self) -> str:
        """Spell the address as a browser does in its Origin header."""
        return f"{self.scheme}://{self.netloc}"


def parse_address(text: str, variable: str) -> Address:
    """Read the http or https address in `variable`. An error omits the value, which could hold a password."""
    try:
        return _address(text.strip())
    except ValueError as error:
        raise ImproperlyConfigured(
            f"{variable} must be an address such as https://example.org or http://192.0.2.7:8000, "
            "with no path, query or user name."
        ) from error


def parse_proxies(texts: Iterable[str]) -> list[Network]:
    try:
        return [ipaddress.ip_network(text.strip(), strict=False) for text in texts]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"TRIAGEM_PROXIES takes IP addresses or networks, with commas between: {error}."
        ) from error


def _address(text: str) -> Address:
    parts = urlsplit(text)
    extras = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
    if parts.scheme not in USUAL_PORTS or not parts.hostname or parts.port == 0 or extras:
        raise ValueError
    if parts.netloc.startswith("["):
        host = f"[{ipaddress.IPv6Address(parts.hostname)}]"
    elif not _HOST_NAME.fullmatch(host := parts.hostname.encode("idna").decode()):
        raise ValueError
    return Address(parts.scheme, host, parts.port or USUAL_PORTS[parts.scheme])


def kept_secret(path: Path) -> str:
    if not path.exists():
        # A link either appears whole or fails, so processes that start together agree on one key.
        descriptor, draft = tempfile.mkstemp(dir=path.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(secrets.token_urlsafe(50).encode())
                file.flush()
                os.fsync(descriptor)
            with contextlib.suppress(FileExistsError):
                os.link(draft, path)
        finally:
            Path(draft).unlink()
    return path.read_text(encoding="utf-8").strip()


def chosen_storage(env: Env, folder: Path) -> dict[str, Any]:
    """Give Django's entry in STORAGES: an S3 bucket if one is named, and otherwise `folder`."""
    endpoint = env.str("TRIAGEM_S3_ENDPOINT", "")
    if not (bucket := env.str("TRIAGEM_S3_BUCKET", "")):
        if endpoint:
            raise ImproperlyConfigured("TRIAGEM_S3_ENDPOINT is set, so TRIAGEM_S3_BUCKET must be set too.")
        return {"BACKEND": "core.storage.AtomicFileSystemStorage", "OPTIONS": {"location": folder}}
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured(
            'TRIAGEM_S3_BUCKET needs the s3 extra. In Triagem\'s source folder, run: pip install ".[s3]"'
        )
    # Without keys, boto would look for some in files and at the cloud's metadata address.
    key, secret = env.str("AWS_ACCESS_KEY_ID", ""), env.str("AWS_SECRET_ACCESS_KEY", "")
    if not (key and secret):
        raise ImproperlyConfigured("TRIAGEM_S3_BUCKET needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    if not env.str("TRIAGEM_SECRET_KEY", ""):
        raise ImproperlyConfigured(
            "TRIAGEM_S3_BUCKET needs TRIAGEM_SECRET_KEY, the same on every machine. An installation in use "
            "has it in the file secret-key of its data folder. For a new one: openssl rand -hex 32"
        )
    return {
        "BACKEND": "core.s3.BucketStorage",
        "OPTIONS": {
            "bucket_name": bucket,
            "location": env.str("TRIAGEM_S3_PREFIX", "").strip("/"),
            "endpoint_url": parse_address(endpoint, "TRIAGEM_S3_ENDPOINT").origin if endpoint else None,
            "region_name": env.str("TRIAGEM_S3_REGION", "") or "us-east-1",
            "access_key": key,
            "secret_key": secret,
        },
    }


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
