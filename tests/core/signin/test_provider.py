"""Signing in through a real provider."""

import time
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from joserfc import jwt
from joserfc.jwk import RSAKey

from classifier_site.environment import Provider
from core.models import AuditEntry, User
from core.signin import protocol
from core.signin.mappings import add_mapping
from core.tokens import issue_token, user_for_token
from core.units import unit_named
from core.views.provider import starts
from tests.core.signin.people import PASSWORD, is_in, set_up_phone, sign_in
from tests.signin_servers import identity_provider
from tests.support import free_port

pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")  # The mock's.

START = "/sign-in/provider/"


@pytest.fixture(scope="module")
def provider():
    with identity_provider() as provider:
        yield provider


@pytest.fixture(autouse=True)
def configured(provider, settings, db):
    settings.OIDC = Provider("Acme ID", provider.issuer, "triagem", "segredo")
    protocol._client.cache_clear()
    add_mapping("group", "recife", role="staff", unit=unit_named("Recife", by=None), by=None)
    add_mapping("group", "natal", role="archivist", unit=unit_named("Natal", by=None), by=None)
    add_mapping("group", "it", role="admin", all_units=True, by=None)
    add_mapping("group", "operators", role="staff", by=None)


@pytest.fixture
def arrive(provider):
    def arrive(*groups, subject="s-1", to="", **claims):
        provider.knows(subject, **{"groups": groups, "preferred_username": "ana", **claims})
        browser = Client()
        browser.callback = provider.answer(browser.get(START, {"next": to}).url, sub=subject)
        browser.answer = browser.get(browser.callback)
        return browser

    return arrive


def access():
    user = User.objects.get(subject="s-1")
    return user.role, user.unit_names


def test_role_and_units_follow_the_groups_at_every_sign_in(arrive):
    assert is_in(arrive("recife"))
    assert access() == ("staff", ("Recife",))
    assert arrive("it").get("/users/").status_code == 200
    arrive("natal", preferred_username="ana.married")
    assert (access(), User.objects.get().username) == (("archivist", ("Natal",)), "ana")


@pytest.mark.parametrize(("wanted", "reached"), [("/bin/?a=1", "/bin/?a=1"), ("//other.invalid/", "/")])
def test_it_leads_only_to_a_page_of_this_site(arrive, wanted, reached):
    assert arrive("recife", to=wanted).answer.url == reached


def test_someone_with_no_mapped_group_gets_no_account_and_sees_their_groups(arrive):
    answer = arrive("<b>sales").answer
    assert (answer.status_code, User.objects.count()) == (403, 0)
    assert "<code>&lt;b&gt;sales</code>" in answer.text


@pytest.mark.parametrize("left", [[], ["operators"]])
def test_losing_a_group_shuts_out_and_never_widens(arrive, left):
    earlier, secret = arrive("recife"), issue_token(User.objects.get())
    assert not is_in(arrive(*left))
    assert (access(), is_in(earlier), user_for_token(secret)) == (("staff", ("Recife",)), False, None)
    assert AuditEntry.objects.first().action == "sign_in_refused"


def test_an_equal_name_or_address_takes_over_no_account(arrive, ana):
    arrive("it", preferred_username="ANA", email=ana.email, email_verified=True)
    arrive("natal", subject="s-2")
    users = User.objects.order_by("pk").values_list("username", "subject", "role")
    assert list(users) == [("ana", "", "staff"), ("ANA-2", "s-1", "admin"), ("ana-3", "s-2", "archivist")]


def test_the_same_subject_at_another_issuer_is_another_person(arrive):
    other = User.objects.create_user("bia", issuer="https://former.example", subject="s-1")
    assert arrive("recife").session["_auth_user_id"] != str(other.pk)


@pytest.mark.parametrize(
    ("name", "username"), [("João  da Silva", "João-da-Silva"), ("<>", "user"), ("a" * 300, "a" * 140)]
)
def test_any_name_makes_a_username(arrive, name, username):
    arrive("recife", preferred_username=name)
    assert User.objects.get().username == username


def test_a_deactivated_user_stays_out(arrive, boss):
    arrive("recife")
    boss.post(f"/users/{User.objects.get(subject='s-1').pk}/", {"role": "admin", "every_unit": "on"})
    assert "deactivated" in arrive("it").answer.text
    assert access() == ("staff", ("Recife",))


def test_no_password_gets_round_the_provider(arrive, boss):
    arrive("recife")
    user = User.objects.get(subject="s-1")
    boss.post(f"/users/{user.pk}/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    for command in ("changepassword", "admin"):
        with pytest.raises(CommandError, match="single sign-on"):
            call_command(command, "ana")
    assert not User.objects.get(pk=user.pk).has_usable_password()
    user.set_password(PASSWORD)
    user.save()
    assert not is_in(sign_in("ana"))


def test_the_session_ends_after_twelve_hours(arrive, wait):
    browser = arrive("recife")
    wait(hours=11)
    assert is_in(browser)
    wait(hours=2)
    assert not is_in(browser)


def test_a_second_factor_can_be_required_after_the_provider_too(arrive, boss):
    earlier = arrive("recife")
    set_up_phone(boss)
    boss.post("/users/sign-in/second-factor/", {"required": "passwords"})
    assert (is_in(earlier), is_in(arrive("recife"))) == (True, True)
    boss.post("/users/sign-in/second-factor/", {"required": "everyone"})
    later = arrive("recife")
    assert (is_in(earlier), is_in(later)) == (False, False)
    set_up_phone(later, "/sign-in/code/")
    assert is_in(later)


def test_an_answer_counts_only_in_the_browser_that_asked(provider, client):
    provider.knows("s-1", groups=["it"])
    address = client.get(START).url
    callback = provider.answer(address, sub="s-1")
    assert "code_challenge_method=S256" in address
    assert (Client().get(callback).status_code, User.objects.count()) == (422, 0)
    assert client.get(callback).url == "/"


@pytest.mark.parametrize(
    "fault",
    [
        None,
        {"iss": "https://other.example"},
        {"aud": "other"},
        {"nonce": "other"},
        {"exp": 1},
        "key",
        "no token",
    ],
    ids=str,
)
def test_only_a_sound_id_token_is_believed(provider, client, monkeypatch, signing_keys, fault):
    client.get(START)
    ((name, pending),) = [item for item in client.session.items() if item[0].startswith("_state_")]
    now = int(time.time())
    claims = {"iss": provider.issuer, "aud": "triagem", "sub": "s-1", "iat": now, "exp": now + 60}
    claims |= {
        "nonce": pending["data"]["nonce"],
        "groups": ["it"],
        **(fault if isinstance(fault, dict) else {}),
    }
    signed = jwt.encode({"alg": "RS256", "kid": "k"}, claims, signing_keys[fault == "key"])
    token = {"access_token": "a", **({"userinfo": claims} if fault == "no token" else {"id_token": signed})}
    app = protocol._client(protocol.settings.OIDC)
    app.server_metadata["jwks"] = {"keys": [signing_keys[0].as_dict(private=False)]}
    monkeypatch.setattr(app, "fetch_access_token", lambda **_: token)
    answer = client.get(f"{START}callback/", {"code": "c", "state": name.removeprefix("_state_provider_")})
    assert (answer.status_code, is_in(client)) == ((422, False) if fault else (302, True))


@pytest.fixture(scope="module")
def signing_keys():
    return [RSAKey.generate_key(2048, {"kid": "k"}) for _ in range(2)]


def test_declining_at_the_provider_is_explained(provider, client):
    assert "did not sign you in" in client.get(provider.answer(client.get(START).url, action="deny")).text


def test_a_provider_that_is_away_is_explained_and_passwords_still_work(client, settings, ana):
    settings.OIDC = replace(settings.OIDC, issuer=f"http://127.0.0.1:{free_port()}")
    answer = client.get(START)
    assert (answer.status_code, "cannot be reached" in answer.text) == (503, True)
    assert is_in(sign_in("ana"))


def test_one_address_cannot_start_without_end(client, monkeypatch):
    monkeypatch.setattr(starts, "most", 2)
    assert [client.get(START).status_code for _ in range(3)] == [302, 302, 429]
