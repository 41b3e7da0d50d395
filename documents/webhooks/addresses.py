"""Which addresses a webhook may be sent to."""

import re
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.operations.timeouts import within
from documents.webhooks.models import LONGEST_URL, Fault

RESOLVE_SECONDS = 4

_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.:-]+")
_UNICAST_V6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Special-purpose ranges that some versions of Python take for global.
_SPECIAL = [ip_network(text) for text in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "3fff::/20")]


@dataclass(frozen=True)
class Endpoint:
    secure: bool
    host: str
    port: int
    path: str

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS["https" if self.secure else "http"] else f"{host}:{self.port}"


def parse_url(url: str) -> Endpoint:
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        plain = url.isprintable() and " " not in url and len(url) <= LONGEST_URL and "@" not in parts.netloc
        if plain and parts.scheme in _PORTS and _HOST.fullmatch(host) and port != 0:
            path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            path = quote(path, safe="%/?:@!$&'()*+,;=")
            return Endpoint(parts.scheme == "https", host, port or _PORTS[parts.scheme], path)
    except ValueError:
        pass
    message = _("Give an address such as https://example.com/hook, without a user name or password.")
    raise RefusedError("invalid_url", message)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address not in _UNICAST_V6:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _SPECIAL)


def addresses_of(host: str, port: int) -> list[str]:
    """Resolve a name within `RESOLVE_SECONDS`. Raises OSError or UnicodeError."""
    found = within(RESOLVE_SECONDS, lambda: socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def allowed_addresses(endpoint: Endpoint) -> list[str]:
    """Resolve and check a target's host. Connect to these addresses: the name may change next time."""
    try:
        addresses = addresses_of(endpoint.host, endpoint.port)
    except (OSError, UnicodeError) as error:
        message = _("The host name “%(host)s” was not found.") % {"host": endpoint.host}
        raise RefusedError(Fault.UNRESOLVED, message) from error
    if not settings.WEBHOOK_ALLOW_PRIVATE and not all(map(is_public, addresses)):
        message = _(
            "“%(host)s” is not a public address. The setting TRIAGEM_WEBHOOK_ALLOW_PRIVATE allows those."
        )
        raise RefusedError(Fault.PRIVATE, message % {"host": endpoint.host})
    return addresses
