"""Signing in, and what administrators read when that fails."""

import socket
import time
from datetime import UTC, datetime, timedelta
from imaplib import Time2Internaldate
from unittest.mock import patch

import pytest
from django.utils import timezone
from django.utils.html import escape
from hypothesis import given
from hypothesis import strategies as st

from classifier_site.undecryptable import undecryptable
from core.models import AuditEntry, Job
from documents.mailboxes import imap
from documents.mailboxes.faults import Fault, MailboxError
from documents.mailboxes.health import failing_count
from documents.mailboxes.jobs import back_off
from documents.mailboxes.models import Mailbox
from documents.mailboxes.network import permitted_addresses
from documents.models import Document
from tests.documents.mailboxes.conftest import act, check
from tests.mail_servers import message
from tests.support import free_port


@pytest.mark.parametrize("security", ["starttls", "none"])
def test_the_plain_port_works_with_starttls_and_on_this_machine(dovecot, add, security):
    assert check(add(security=security, port=dovecot.plain_port)).worked_at


def test_a_password_with_accents_works_where_there_is_only_login(add):
    listed = imap._Client._get_capabilities

    def without_plain(client):
        listed(client)
        client.capabilities = tuple(set(client.capabilities) - {"AUTH=PLAIN"})

    with patch.object(imap._Client, "_get_capabilities", without_plain):
        assert check(add()).worked_at
        assert check(add(secret="é", folder="x")).fault == "password"


@pytest.mark.parametrize(
    ("folder", "typed"),
    [
        ('Apólices & "Endossos"', 'Apólices & "Endossos"'),
        ("Renovações.Março", "renovacoes/março"),
        ("INBOX", "Caixa de Entrada"),
    ],
)
def test_a_folder_is_found_as_people_type_it(account, add, folder, typed):
    account.deliver(message(), folder=folder)
    assert (check(add(folder=typed)).fault, Document.objects.count()) == ("", 1)


def test_each_failure_is_explained_on_the_mailbox_and_under_operations(web, dovecot, account, add):
    account.deliver(folder="Apólices")
    cases = [
        ("password", {"secret": "errada"}),
        ("certificate", {"authority": ""}),
        ("certificate", {"authority": "", "security": "starttls", "port": dovecot.plain_port}),
        ("certificate_name", {"host": "localhost"}),
        ("tls", {"port": dovecot.plain_port}),
        ("connection", {"port": free_port()}),
        ("folder", {"folder": "Sinistros"}),
    ]
    for fault, changes in cases:
        Mailbox.objects.all().delete()
        mailbox, words = check(add(**changes)), escape(str(Fault(fault).label))
        assert (mailbox.fault, failing_count()) == (fault, 1)
        assert words in web.get("/jobs/").text
        assert act(web, mailbox, "test").count(words) == 2
    assert mailbox.problem.endswith("Its folders are: Apólices, INBOX")


def test_a_silent_server_is_given_up(add):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mailbox = add(port=silent.getsockname()[1], security="none")
        with patch.object(imap, "SILENCE_SECONDS", 0.05):
            assert check(mailbox).fault == "timeout"
        with pytest.raises(MailboxError), imap.open_folder(mailbox, 0.05):
            pass


def test_failures_back_off_and_a_correction_is_tried_at_once(web, account, add):
    mailbox = check(check(add(secret="errada")))
    assert Job.objects.get().not_before > timezone.now() + timedelta(minutes=20)
    assert [back_off("connection", n).seconds // 60 for n in (1, 2, 3, 10**6)] == [1, 2, 4, 60]
    web.post(f"/mailboxes/{mailbox.pk}/edit/", account.form())
    assert (Job.objects.get().not_before <= timezone.now(), failing_count()) == (True, 0)


def test_a_test_takes_and_marks_nothing(web, account, add):
    account.deliver(message())
    assert "The folder has 1 message." in act(web, add(), "test")
    assert (Document.objects.count(), account.flags()) == (0, [set()])


def test_a_private_address_needs_the_setting_at_every_check(web, settings, account, add):
    mailbox = add()
    settings.MAILBOX_ALLOW_PRIVATE = False
    assert check(mailbox).fault == "private_address"
    assert "TRIAGEM_MAILBOX_ALLOW_PRIVATE" in web.post("/mailboxes/new/", account.form(folder="x")).text


def test_another_machine_needs_encryption(settings):
    settings.MAILBOX_ALLOW_PRIVATE = True
    with patch("socket.getaddrinfo", return_value=[(0, 0, 0, "", ("192.0.2.1", 143))]):
        assert permitted_addresses("imap.test", 143, encrypted=True) == ["192.0.2.1"]
        with pytest.raises(MailboxError, match="without encryption"):
            permitted_addresses("imap.test", 143, encrypted=False)


def test_the_password_is_never_shown_and_goes_nowhere_new(web, caplog, dovecot, account, add):
    mailbox = check(add(secret="senha-errada"))
    address = f"/mailboxes/{mailbox.pk}/edit/"
    before = Mailbox.objects.values().get()
    for change in (
        {"host": "localhost"},
        {"port": dovecot.plain_port},
        {"security": "none"},
        {"authority": ""},
    ):
        assert (
            "type the password or secret again" in web.post(address, account.form(secret="", **change)).text
        )
    assert Mailbox.objects.values().get() == before

    shown = {field.name: field.value() or "" for field in web.get(address).context["form"]}
    assert web.post(address, shown | {"folder": "Outra"}).status_code == 302
    assert Mailbox.objects.get(folder="Outra").secret() == "senha-errada"
    refused = web.post(address, account.form(secret="senha-errada", unit=""))
    seen = [refused.text, web.get(address).text, caplog.text, before, list(AuditEntry.objects.values())]
    assert "senha-errada" not in str(seen)


def test_a_lost_key_is_reported_and_the_password_can_be_typed_again(web, account, add):
    mailbox = add()
    Mailbox.objects.update(encrypted_secret="under another key")
    assert (undecryptable(), check(mailbox).fault) == ([f"mailbox {mailbox.pk}"], "undecryptable")
    web.post(f"/mailboxes/{mailbox.pk}/edit/", account.form())
    assert (undecryptable(), check(mailbox).fault) == ([], "")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "added already"),
        ({"folder": "inbox"}, "added already"),
        ({"host": "imaps://127.0.0.1:993"}, "without a port"),
        ({"host": ""}, "required"),
        ({"authority": "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"}, "PEM format."),
        ({"since": "2999-01-01"}, "an earlier day"),
        ({"method": "microsoft", "client_id": "a", "tenant": "a/../b"}, "or its domain"),
        ({"method": "oauth_app", "client_id": "a", "token_url": "example.com"}, "starts with https"),
    ],
)
def test_a_mistake_in_the_form_is_named(web, account, add, changes, words):
    add()
    assert words in str(web.post("/mailboxes/new/", account.form(**changes)).context["form"].errors)
    assert Mailbox.objects.count() == 1


@given(st.integers(1, 2**32), st.integers(0, 10**9), st.integers(10**5, 4 * 10**9), st.permutations(range(4)))
def test_a_fetch_is_read_in_any_order(uid, size, at, order):
    items = [
        b"UID %d" % uid,
        b"RFC822.SIZE %d" % size,
        b"INTERNALDATE " + Time2Internaldate(at).encode(),
        b"|",
    ]
    before, after = b" ".join(items[n] for n in order).split(b"|")
    headers = b"Message-ID: <a@b>\r\nSubject: UID 7\r\n\r\n"
    answer = [b"3 (UID 9 FLAGS (\\Seen))", (b"1 (" + before + b"BODY[HEADER] {9}", headers), after + b")"]
    (outline,) = imap.read_outlines(answer)
    assert outline[:3] == (uid, datetime.fromtimestamp(at, UTC), size)
    assert outline.label


@pytest.mark.parametrize("date", [b"00-Jan-0000", b"31-Xyz-2020", b"31-Dec-9999", b""])
def test_a_date_that_makes_no_sense_is_now(date):
    (outline,) = imap.read_outlines([b'1 (UID 1 RFC822.SIZE 2 INTERNALDATE "%s 00:00:00 +0000")' % date])
    assert outline.arrived_at.year == time.gmtime().tm_year
