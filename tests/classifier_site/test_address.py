import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given
from hypothesis import strategies as st

from classifier_site.address import parse_address, parse_proxies


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        (" HTTPS://Triagem.Example.org:443/ ", "https://triagem.example.org"),
        ("https://triagem.example.org:80", "https://triagem.example.org:80"),
        ("http://[0:0::1]:8000", "http://[::1]:8000"),
        ("https://apólice.example", "https://xn--aplice-cxa.example"),
    ],
)
def test_an_address_is_spelled_as_browsers_do(text, origin):
    assert parse_address(text, "TRIAGEM_URL").origin == origin


@pytest.mark.parametrize(
    "text",
    [
        *("example.org", "example.org:8000", "ftp://example.org", "https://", "https://[::1"),
        *("https://example.org/triagem", "https://example.org?a", "https://ana:segredo@example.org"),
        *("https://example.org:0", "https://example.org:99999", "https://*", "https://.example.org"),
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(text):
    with pytest.raises(ImproperlyConfigured, match="TRIAGEM_URL must be") as refusal:
        parse_address(text, "TRIAGEM_URL")
    assert "segredo" not in str(refusal.value)


@given(st.text("ab1.:/[]@-é ", max_size=10))
def test_any_text_is_refused_or_has_one_spelling(rest):
    try:
        address = parse_address(f"https://{rest}", "TRIAGEM_URL")
    except ImproperlyConfigured:
        return
    assert parse_address(address.origin, "TRIAGEM_URL") == address


def test_proxies_are_addresses_or_networks():
    assert list(map(str, parse_proxies(["192.0.2.7", " 10.1.2.3/8"]))) == ["192.0.2.7/32", "10.0.0.0/8"]
    with pytest.raises(ImproperlyConfigured, match="TRIAGEM_PROXIES"):
        parse_proxies(["nginx"])
