import re
from datetime import datetime, timedelta

import pytest
from django.test import Client

from core.accounts import change_user
from core.jobs import drain
from core.models import Job, User
from core.signin import resets
from tests.core.signin.people import PASSWORD, is_in, set_up_phone, sign_in
from tests.signin_servers import smtp_server
from tests.support import free_port

SITE, NEW = "https://triagem.acme.example", "jatobá do cerrado"


@pytest.fixture(scope="module")
def server():
    with smtp_server() as server:
        yield server


@pytest.fixture(autouse=True)
def inbox(server, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.SENDS_MAIL, settings.SITE_URL = True, SITE
    server.received.clear()
    return server.received


@pytest.fixture(autouse=True)
def wait():
    """The clock runs here, since jobs are stamped by the real one."""


def ask(email="ana@acme.example", **headers):
    response = Client().post("/password/reset/", {"email": email}, headers=headers, follow=True)
    drain("notify")
    return response


def link_in(mail):
    return re.search(rf"{SITE}(/\S+)", mail.get_content())[1]


def sets_password(link, password=NEW):
    browser = Client()
    form = {"new_password1": password, "new_password2": password}
    browser.post(browser.get(link).get("Location", link), form)
    assert not is_in(browser)
    return User.objects.get(username="ana").check_password(password)


def test_the_mailed_link_sets_a_password_once_and_ends_other_sessions(ana, inbox):
    earlier = sign_in("ana")
    ask("ANA@acme.example", Host="localhost:81", **{"Accept-Language": "pt-BR"})
    (mail,) = inbox
    assert (mail["To"], mail["Subject"]) == (ana.email, "Redefina sua senha do Triagem")
    assert [sets_password(link_in(mail), one) for one in ("curta", NEW, "yet another one")] == [
        False,
        True,
        False,
    ]
    assert (is_in(earlier), is_in(sign_in("ana", NEW))) == (False, True)


def test_the_second_factor_is_still_asked_for(ana, inbox):
    set_up_phone(sign_in("ana"))
    ask()
    assert sets_password(link_in(inbox[0]))
    assert sign_in("ana", NEW).answer.url == "/sign-in/code/"


@pytest.mark.parametrize(
    "change",
    [
        {"email": "bia@acme.example"},
        {"is_active": False},
        {"password": "!"},
        {"issuer": "https://id.example"},
    ],
    ids=["unknown", "deactivated", "tokens only", "from the provider"],
)
def test_other_accounts_get_the_same_answer_and_no_mail(ana, inbox, change):
    User.objects.update(**change)
    assert "a link is on its way" in ask().text
    assert (inbox, Job.objects.count()) == ([], 0)


def test_a_link_lasts_an_hour(ana, inbox, monkeypatch):
    ask()
    monkeypatch.setattr(resets.tokens, "_now", lambda: datetime.now() + timedelta(minutes=61))
    assert not sets_password(link_in(inbox[0]))


def test_reactivating_revives_no_link(ana, inbox):
    ask()
    for active in (False, True):
        change_user(ana, role=ana.role, active=active, by=None)
    assert not sets_password(link_in(inbox[0]))


@pytest.mark.parametrize(
    "path", ["MQ/wrong", "ç/ç", "OTk5OTk5OTk5OTk5OTk5OTk5OTk5OTk5/a-b", "AA/set-password"]
)
def test_a_damaged_link_says_so(ana, client, path):
    assert "Ask for a new link" in client.get(f"/password/reset/{path}/").text


def test_asking_again_and_again_sends_one_mail_and_is_then_refused(ana, inbox):
    assert [ask().status_code for _ in range(11)] == [200] * 10 + [429]
    assert len(inbox) == 1


def test_a_mail_server_that_is_away_shows_in_the_job_and_not_in_the_answer(ana, settings):
    settings.EMAIL_PORT = free_port()
    assert "a link is on its way" in ask().text
    assert Job.objects.get().error == "ConnectionRefusedError"


def test_without_a_mail_server_nothing_is_offered(ana, client, settings):
    settings.SENDS_MAIL = False
    assert "/password/reset/" not in ask().text
    assert not Job.objects.exists()


def test_a_new_user_with_a_password_needs_an_address(boss):
    bia = {"username": "bia", "role": "staff", "password1": PASSWORD, "password2": PASSWORD}
    assert list(boss.post("/users/new/", bia).context["form"].errors) == ["email"]
    boss.post("/users/new/", {**bia, "email": "bia@acme.example"})
    boss.post("/users/new/", {"username": "robot", "role": "staff"})
    assert dict(User.objects.values_list("username", "email")) == {
        "boss": "",
        "bia": "bia@acme.example",
        "robot": "",
    }
