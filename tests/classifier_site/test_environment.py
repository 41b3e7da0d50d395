"""What the settings make of the environment's variables, wrong ones included."""

import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured
from environ import Env
from hypothesis import given
from hypothesis import strategies as st

from classifier_site.environment import (
    Mail,
    Provider,
    chosen_mail,
    chosen_provider,
    log_level,
    number,
    parse_address,
    parse_proxies,
    time_zone,
)
from tests.support import ROOT, Installation

ENTRA = "https://login.microsoftonline.com"
SOUND = {
    "TRIAGEM_OIDC_ISSUER": f"{ENTRA}/7b1c0e52-55aa-4a0e-9d0c-3f6f1b0f8a11/v2.0",
    "TRIAGEM_OIDC_CLIENT_ID": "triagem",
    "TRIAGEM_OIDC_CLIENT_SECRET": "$egredo",
    "TRIAGEM_SMTP_HOST": "mail.acme.example",
    "TRIAGEM_MAIL_FROM": "Triagem <triagem@acme.example>",
    "TRIAGEM_URL": "https://triagem.acme.example",
}


@pytest.mark.parametrize(
    ("read", "default", "text", "value"),
    [
        (number, 100, "", 100),
        (number, 100, "0", 0),
        (number, 0.01, "0,05", 0.05),
        (time_zone, "UTC", "", "UTC"),
        (time_zone, "UTC", "America/Manaus", "America/Manaus"),
        (log_level, "WARNING", "info", "INFO"),
    ],
)
def test_a_value_is_read_and_an_empty_one_is_the_default(monkeypatch, read, default, text, value):
    monkeypatch.setenv("TRIAGEM_ANY", text)
    assert read(Env(), "TRIAGEM_ANY", default) == value


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("TRIAGEM_MAX_UPLOAD_MB", "100MB"),
        ("TRIAGEM_API_REQUESTS_A_MINUTE", "-1"),
        ("TRIAGEM_TIME_ZONE", "Brasília"),
        ("TRIAGEM_LOG_LEVEL", "loud"),
    ],
)
def test_a_wrong_value_is_named_without_a_traceback(tmp_path, variable, text):
    done = Installation(tmp_path, DATABASE_URL="", **{variable: text}).run("token", "ana", check=False)
    (said,) = done.stderr.splitlines()
    assert (done.returncode, said.startswith(f"{variable} must")) == (1, True)


def test_the_tests_leave_a_developers_watched_folder_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("TRIAGEM_WATCH_DIR", str(tmp_path))
    script = "import os, tests.settings; print('TRIAGEM_WATCH_DIR' in os.environ)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"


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


def read(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return chosen_provider(Env()), chosen_mail(Env(), variables.get("TRIAGEM_URL", ""))


def test_neither_needs_setting_up(monkeypatch):
    assert read(monkeypatch, {}) == (None, None)


def test_the_defaults_name_the_provider_and_encrypt_mail(monkeypatch):
    assert read(monkeypatch, SOUND) == (
        Provider("Microsoft", SOUND["TRIAGEM_OIDC_ISSUER"], "triagem", "$egredo"),
        Mail("mail.acme.example", 587, "starttls", SOUND["TRIAGEM_MAIL_FROM"], "", ""),
    )


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("TRIAGEM_OIDC_ISSUER", f"{ENTRA}/common/v2.0"),
        ("TRIAGEM_OIDC_ISSUER", f"{ENTRA}/organizations/v2.0/"),
        ("TRIAGEM_OIDC_ISSUER", "http://id.acme.example/realms/acme"),
        ("TRIAGEM_OIDC_ISSUER", "https://id.acme.example/.well-known/openid-configuration"),
        ("TRIAGEM_OIDC_ISSUER", "https://["),
        ("TRIAGEM_OIDC_CLIENT_SECRET", ""),
        ("TRIAGEM_URL", ""),
        ("TRIAGEM_MAIL_FROM", "Triagem"),
        ("TRIAGEM_SMTP_SECURITY", "ssl3"),
        ("TRIAGEM_SMTP_PORT", "70000"),
    ],
)
def test_a_wrong_value_is_named(monkeypatch, variable, text):
    with pytest.raises(ImproperlyConfigured, match=f"^{variable} must"):
        read(monkeypatch, {**SOUND, variable: text})
