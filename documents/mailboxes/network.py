"""Which servers a mailbox may be read from, and whose certificates are trusted."""

import socket
import ssl
from ipaddress import ip_address

from django.conf import settings

from documents.mailboxes.faults import Fault, MailboxError
from documents.webhooks.addresses import addresses_of, is_public

CONNECT_SECONDS = 5
MOST_ADDRESSES = 3

# By OpenSSL's verification codes.
_CERTIFICATE_FAULTS = {10: Fault.CERTIFICATE_EXPIRED, 62: Fault.CERTIFICATE_NAME, 64: Fault.CERTIFICATE_NAME}


def permitted_addresses(host: str, port: int, *, encrypted: bool) -> list[str]:
    """Resolve a name, and refuse one that leads inside the network or would expose the secret."""
    try:
        addresses = addresses_of(host, port)
    except (OSError, UnicodeError):
        raise MailboxError(Fault.UNRESOLVED, host) from None
    if not encrypted and not all(ip_address(address).is_loopback for address in addresses):
        raise MailboxError(Fault.EXPOSED, host)
    if not settings.MAILBOX_ALLOW_PRIVATE and not all(map(is_public, addresses)):
        raise MailboxError(Fault.PRIVATE, host)
    return addresses


def open_line(host: str, port: int, *, encrypted: bool) -> socket.socket:
    """Connect to an address that was checked, and never to the name, which could resolve to another."""
    addresses = permitted_addresses(host, port, encrypted=encrypted)
    # IPv4 first: a machine without a route for IPv6 would spend every try on it.
    for address in sorted(addresses, key=lambda address: ":" in address)[:MOST_ADDRESSES]:
        try:
            return socket.create_connection((address, port), CONNECT_SECONDS)
        except OSError:
            continue
    raise MailboxError(Fault.CONNECTION)


def trusting(authority: str) -> ssl.SSLContext:
    """Make a TLS context that trusts the system's authorities and these. Bad PEM raises SSLError."""
    context = ssl.create_default_context()
    if authority:
        context.load_verify_locations(cadata=authority)
        context.verify_flags |= (
            ssl.VERIFY_X509_PARTIAL_CHAIN
        )  # An issuing authority will do without its root.
    return context


def tls_fault(error: ssl.SSLError) -> Fault:
    if isinstance(error, ssl.SSLCertVerificationError):
        return _CERTIFICATE_FAULTS.get(error.verify_code, Fault.CERTIFICATE)
    return Fault.TLS
