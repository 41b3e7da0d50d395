"""Accepts the X-Forwarded headers from the HTTPS proxies in TRIAGEM_PROXIES, and from nobody else."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

from core.middleware import Handler

CLIENT, SCHEME = "HTTP_X_FORWARDED_FOR", "HTTP_X_FORWARDED_PROTO"


def forwarded_by_proxy(get_response: Handler) -> Handler:
    """Puts the client's address where the sign-in throttle reads it. Used only with an https TRIAGEM_URL.

    A proxy that is set up wrongly is told so. Otherwise it would be redirected to itself for ever, or all
    its clients would share one throttle.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        if CLIENT not in meta and SCHEME not in meta:
            return get_response(request)
        peer = _ip(meta.get("REMOTE_ADDR", ""))
        if peer is None or not any(peer in network for network in settings.PROXIES):
            return _refusal(f"Proxy headers came from {peer}, which is not in TRIAGEM_PROXIES.")
        # The proxy writes the last entry. Those before it are whatever the client chose to send.
        client = _ip(meta.get(CLIENT, "").rpartition(",")[2])
        if client is None or meta.get(SCHEME) not in ("http", "https"):
            return _refusal("The proxy must set X-Forwarded-For (an IP address) and X-Forwarded-Proto.")
        meta["REMOTE_ADDR"] = str(client)
        return get_response(request)

    return middleware


def _ip(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _refusal(message: str) -> HttpResponse:
    return HttpResponseBadRequest(message, content_type="text/plain")
