"""Tokens from a provider, accepted by Dovecot through XOAUTH2."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from documents.mailboxes import oauth
from documents.mailboxes.forms import MailboxForm
from documents.mailboxes.models import Mailbox
from documents.models import Document
from tests.documents.mailboxes.conftest import check
from tests.documents.mailboxes.provider import CLIENT, SECRET
from tests.documents.webhooks.receivers import receiving
from tests.mail_servers import message


@pytest.fixture
def provider(provider_site, account):
    provider_site.answer.reset(account.username)
    return provider_site.answer


@pytest.fixture
def client_form(provider_site):
    addresses = {"authorize_url": provider_site.url, "token_url": provider_site.url}
    return {"method": "oauth", "client_id": CLIENT, "secret": SECRET, "scope": "imap", **addresses}


def authorise(web, provider, mailbox):
    return web.get(provider.consent(web.get(f"/mailboxes/{mailbox.pk}/authorise/").url), follow=True).text


@pytest.mark.parametrize("rotates", [True, False])
def test_a_person_authorises_once_and_tokens_are_renewed(web, provider, account, add, client_form, rotates):
    account.deliver(message())
    mailbox = check(add(**client_form))
    assert mailbox.fault == "unauthorised"
    provider.lifetime, provider.rotates = 1, rotates
    assert "Access was authorised" in authorise(web, provider, mailbox)
    assert (check(check(mailbox)).fault, Document.objects.count()) == ("", 1)
    assert provider.grants == ["authorization_code", "refresh_token", "refresh_token"]
    kept = str([Mailbox.objects.values().get(), dict(web.session), web.get(f"/mailboxes/{mailbox.pk}/").text])
    assert not any(secret in kept for secret in (SECRET, *provider.refresh, *provider.access))

    provider.refresh.clear()
    assert check(mailbox).problem.endswith("Authorise access again. (invalid_grant)")
    authorise(web, provider, mailbox)
    assert check(mailbox).fault == ""


def test_an_application_keeps_its_token_until_it_is_refused(provider, add, client_form):
    mailbox = check(check(add(**client_form | {"method": "oauth_app"})))
    assert (mailbox.fault, provider.grants) == ("", ["client_credentials"])
    provider.access.clear()
    assert [check(mailbox).fault for _ in range(2)] == ["token", ""]


def test_a_wrong_client_secret_is_named_by_its_codes_alone(provider, add, client_form):
    mailbox = check(add(**client_form | {"method": "oauth_app", "secret": "vencido"}))
    assert (mailbox.fault, mailbox.fault_detail) == ("client", "invalid_client, AADSTS7000215")


def test_the_provider_s_certificate_is_checked_and_no_redirect_is_followed(
    dovecot, provider, add, client_form
):
    with receiving(dovecot.tls()) as site:
        form = client_form | {"method": "oauth_app", "token_url": site.url.replace("http:", "https:")}
        assert (check(add(**form, authority="", folder="a")).fault, site.requests) == ("provider", [])
        site.status = 307
        mailbox = check(add(**form))
        assert (mailbox.fault, len(site.requests)) == ("provider", 1)
        site.answer = provider
        assert check(mailbox).fault == ""


def test_the_grant_survives_a_new_client_secret_but_not_a_new_server(
    web, provider, account, add, client_form
):
    mailbox = add(**client_form)
    authorise(web, provider, mailbox)
    web.post(f"/mailboxes/{mailbox.pk}/edit/", account.form(**client_form))
    assert check(mailbox).fault == ""
    web.post(f"/mailboxes/{mailbox.pk}/edit/", account.form(**client_form, host="localhost"))
    assert (check(mailbox).fault, mailbox.encrypted_tokens) == ("unauthorised", "")


def test_a_callback_that_was_not_asked_for_is_refused(web, provider, account, add, client_form):
    mailbox = add(**client_form)

    def start():
        return provider.consent(web.get(f"/mailboxes/{mailbox.pk}/authorise/").url)

    assert "out of date" in web.get(start() + "x", follow=True).text
    assert "was not granted" in web.get(start() + "&error=access_denied", follow=True).text
    callback = start()
    web.post(f"/mailboxes/{mailbox.pk}/edit/", account.form(**client_form, host="localhost"))
    assert "out of date" in web.get(callback, follow=True).text
    assert provider.grants == []


@pytest.mark.parametrize(
    ("method", "server", "provider_host", "asked"),
    [
        ("microsoft", "outlook.office365.com", "login.microsoftonline.com", "offline_access"),
        ("google", "imap.gmail.com", "accounts.google.com", "offline"),
    ],
)
def test_microsoft_and_google_are_asked_for_lasting_access(method, server, provider_host, asked):
    typed = {"username": "a@example.com", "client_id": "id", "tenant": "example.com", "security": "tls"}
    form = MailboxForm({"method": method, "secret": "s", "unit": "Matriz", **typed})
    assert form.is_valid(), form.errors
    assert (form.cleaned_data["host"], form.cleaned_data["port"]) == (server, 993)
    mailbox = Mailbox(method=method, encrypted_secret=oauth.encrypt("s"), **typed)
    address = urlsplit(oauth.consent_address(mailbox, "https://triagem.example.com/")[0])
    assert address.hostname == provider_host
    assert {asked, "S256", "a@example.com"} <= {
        word for _, text in parse_qsl(address.query) for word in text.split()
    }
