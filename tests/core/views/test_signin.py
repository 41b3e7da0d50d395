import io

import pytest
from django.core.management import call_command
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client
from django.utils import timezone

from core.accounts import CREATED, create_user, setup_key
from core.models import AuditEntry, Role, User

pytestmark = pytest.mark.django_db

PASSWORD = "ipê amarelo 71"
FIRST = {"username": "ana", "password1": PASSWORD, "password2": PASSWORD}
NEW = {"new_password1": "jatobá do cerrado", "new_password2": "jatobá do cerrado"}


def sign_in(client, password=PASSWORD, **more):
    return client.post("/sign-in/", {"username": "admin", "password": password, **more})


def test_the_setup_link_creates_an_administrator_and_signs_them_in(client):
    assert client.post(f"/setup/?key={setup_key()}", FIRST).url == "/"
    user = User.objects.get()
    assert (user.username, user.role, user.check_password(PASSWORD)) == ("ana", Role.ADMIN, True)
    assert client.get("/users/").status_code == 200


@pytest.mark.parametrize("query", ["", "?key=", "?key=wrong", "?key=ç"])
def test_setup_needs_the_key(client, query):
    assert client.post(f"/setup/{query}", FIRST).status_code == 403
    assert not User.objects.exists()


@pytest.mark.parametrize("url", ["/setup/", "/sign-in/"])
def test_a_new_installation_says_where_the_link_is_without_giving_it(client, url):
    page = client.get(url).text
    assert "triagem serve" in page
    assert setup_key() not in page


def test_the_setup_link_works_once(client):
    link = f"/setup/?key={setup_key()}"
    client.post(link, FIRST)
    assert Client().post(link, {**FIRST, "username": "bia"}).url == "/sign-in/"
    assert User.objects.count() == 1


@pytest.mark.parametrize("change", [{"password": "!"}, {"is_active": False}, {"role": Role.STAFF}])
def test_the_setup_link_stays_closed_when_no_administrator_is_left(client, change):
    link = f"/setup/?key={setup_key()}"
    client.post(link, FIRST)
    User.objects.update(last_login=None, **change)
    assert setup_key() is None
    assert Client().post(link, {**FIRST, "username": "bia"}).url == "/sign-in/"
    assert User.objects.count() == 1


@pytest.mark.parametrize("trace", ["password", "sign-in", "act"])
def test_an_administrator_of_an_earlier_release_closes_setup_for_good(trace):
    former = User.objects.create_user(
        "ana",
        password=PASSWORD if trace == "password" else None,
        last_login=timezone.now() if trace == "sign-in" else None,
        role=Role.STAFF if trace == "act" else Role.ADMIN,
        is_active=False,
    )
    if trace == "act":
        CREATED.record(former, 2)
    assert setup_key() is None
    User.objects.update(password="!", last_login=None)
    assert setup_key() is None


def test_a_programs_token_does_not_close_setup():
    create_user("robot", Role.ADMIN, by=None)
    assert setup_key()


def test_a_link_does_not_open_another_database_with_the_same_secret_key(client):
    link = f"/setup/?key={setup_key()}"
    MigrationRecorder.Migration.objects.update(applied=timezone.now())
    assert client.post(link, FIRST).status_code == 403


def test_the_admin_command_makes_an_administrator_and_closes_setup(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
    call_command("admin", "admin")
    assert (sign_in(Client()).url, User.objects.get().is_admin, setup_key()) == ("/", True, None)


@pytest.mark.parametrize("password", ["", "curta", "password123", "8361092745"])
def test_setup_refuses_a_weak_password(client, password):
    data = {**FIRST, "password1": password, "password2": password}
    assert "password2" in client.post(f"/setup/?key={setup_key()}", data).context["form"].errors
    assert not User.objects.exists()


@pytest.mark.parametrize(("wanted", "reached"), [("/jobs/", "/jobs/"), ("https://other.invalid/", "/")])
def test_sign_in_leads_only_to_a_page_of_this_site(as_admin, wanted, reached):
    assert sign_in(Client(), next=wanted).url == reached


def test_repeated_wrong_passwords_pause_sign_in(as_admin):
    visitor = Client()
    assert [sign_in(visitor, "wrong").status_code for _ in range(8)] == [200] * 7 + [429]
    response = sign_in(visitor)
    assert response.status_code == 429
    assert "Wait 15 minutes" in response.text


def test_signing_out_takes_a_post(as_admin):
    assert as_admin.get("/sign-out/").status_code == 405
    assert as_admin.post("/sign-out/").url == "/sign-in/"
    assert as_admin.get("/users/").status_code == 302


def test_a_new_password_keeps_this_browser_signed_in_and_no_other(as_admin):
    other = Client()
    sign_in(other)
    as_admin.post("/password/", {"old_password": PASSWORD, **NEW})
    assert (as_admin.get("/users/").status_code, other.get("/users/").status_code) == (200, 302)
    assert User.objects.get().check_password(NEW["new_password1"])
    assert [entry.action for entry in AuditEntry.objects.all()] == ["password_set", "signed_in"]


def test_changing_a_password_takes_the_old_one(as_admin):
    response = as_admin.post("/password/", {"old_password": "wrong", **NEW})
    assert list(response.context["form"].errors) == ["old_password"]
    assert User.objects.get().check_password(PASSWORD)


def test_the_language_can_be_chosen_before_signing_in(client):
    assert (
        '<html lang="pt-br">'
        in client.post("/language/", {"language": "pt-br", "next": "/sign-in/"}, follow=True).text
    )
