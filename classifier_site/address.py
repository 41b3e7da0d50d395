"""The address at which people reach the site, and the proxies that stand in front of it."""

import ipaddress
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

USUAL_PORTS = {"http": 80, "https": 443}
_HOST_NAME = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")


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
