"""The guard on addresses. Nothing here resolves a name or opens a connection."""

import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import RefusedError
from core.jobs import drain
from documents.webhooks.addresses import is_public, parse_url
from documents.webhooks.models import Event, WebhookTarget
from documents.webhooks.targets import add_target, change_target, send_test

URL, PUBLIC = "https://receiver.test/hook", "93.184.216.34"


@pytest.fixture(autouse=True)
def dialled(monkeypatch):
    addresses = []

    def refuse(address, timeout):
        addresses.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "create_connection", refuse)
    return addresses


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0"),
        *("192.0.0.100", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1", "2001:db8::1", "2001::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_an_address_that_is_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", [PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2606:2800:220::1"])
def test_an_address_that_is_public(address):
    assert is_public(address)


@pytest.mark.parametrize(
    "url",
    [
        *("", "a.test", "ftp://a.test", "http://", "http://[", "http://a..test", "http://u:p@a.test"),
        *("http://a.test:0", "http://a.test:70000", "http://a.test/a b", "http://a.test/\r\nX:1"),
    ],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(RefusedError, match="Give an address"):
        parse_url(url)


@given(st.sampled_from(["https://", "http://a.test/", "http://a.test:"]), st.text(max_size=12))
def test_any_url_is_refused_or_fits_a_request(start, rest):
    try:
        endpoint = parse_url(start + rest)
    except RefusedError:
        return
    assert all("!" <= char <= "~" for char in endpoint.authority + endpoint.path)


@pytest.mark.parametrize(
    ("addresses", "code"),
    [(["10.0.0.1"], "private_address"), ([PUBLIC, "::1"], "private_address"), (None, "unresolved")],
)
def test_saving_checks_every_address_of_the_name(db, names, addresses, code):
    names["other.test"] = [PUBLIC]
    saved = add_target("https://other.test", Event.values, by=None)
    if addresses:
        names["receiver.test"] = addresses
    for save in (add_target, lambda *args, by: change_target(saved, *args, by=by)):
        with pytest.raises(RefusedError) as refusal:
            save(URL, Event.values, by=None)
        assert refusal.value.code == code
    assert WebhookTarget.objects.get().url == "https://other.test"


@pytest.mark.parametrize(
    ("later", "allowed", "fault", "tried"),
    [
        (["10.0.0.1"], False, "private_address", []),
        (["10.0.0.1"], True, "connection", ["10.0.0.1"]),
        (["2606:2800:220::1", PUBLIC], False, "connection", ["2606:2800:220::1", PUBLIC]),
    ],
)
def test_a_delivery_checks_again_and_dials_what_it_checked(
    db, settings, names, dialled, later, allowed, fault, tried
):
    names["receiver.test"] = [PUBLIC]
    target = add_target(URL, Event.values, by=None)
    names["receiver.test"], settings.WEBHOOK_ALLOW_PRIVATE = later, allowed
    send_test(target)
    drain("notify")
    assert target.deliveries.get().fault == fault
    assert dialled == [(address, 443) for address in tried]
