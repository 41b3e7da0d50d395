import pytest
from django.core.exceptions import ImproperlyConfigured
from environ import Env

from classifier_site.signin_choice import Mail, Provider, chosen_mail, chosen_provider

ENTRA = "https://login.microsoftonline.com"
SOUND = {
    "TRIAGEM_OIDC_ISSUER": f"{ENTRA}/7b1c0e52-55aa-4a0e-9d0c-3f6f1b0f8a11/v2.0",
    "TRIAGEM_OIDC_CLIENT_ID": "triagem",
    "TRIAGEM_OIDC_CLIENT_SECRET": "$egredo",
    "TRIAGEM_SMTP_HOST": "mail.acme.example",
    "TRIAGEM_MAIL_FROM": "Triagem <triagem@acme.example>",
    "TRIAGEM_URL": "https://triagem.acme.example",
}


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
