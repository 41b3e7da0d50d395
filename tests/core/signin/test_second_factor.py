import io

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.test import Client

from core.accounts import set_password
from core.models import AuditEntry, SecondFactor, SignInPolicy, User
from core.signin.factors import undecryptable_factors
from tests.core.signin.people import PASSWORD, Phone, is_in, set_up_phone, sign_in

CODE, POLICY = "/sign-in/code/", "/users/sign-in/second-factor/"


@pytest.fixture
def phone(ana):
    return set_up_phone(sign_in("ana"))


@pytest.fixture
def required(boss):
    phone = set_up_phone(boss)
    boss.post(POLICY, {"required": "passwords"})
    return phone


def gets_in_with(code):
    browser = sign_in("ana")
    browser.post(CODE, {"code": code})
    return is_in(browser)


def test_a_password_alone_opens_nothing_and_the_code_leads_on(phone):
    browser = sign_in("ana", next="/documents/")
    assert (browser.answer.url, is_in(browser)) == (CODE, False)
    assert browser.post(CODE, {"code": phone.code()}).url == "/documents/"
    assert is_in(browser)
    assert AuditEntry.objects.first().details == {"provider": False, "second_factor": True}


def test_a_code_alone_opens_nothing(phone):
    assert Client().post(CODE, {"code": phone.code()}).url == "/sign-in/"


def test_a_code_works_once_and_spends_the_earlier_ones(phone):
    tried = [phone.code(-1), phone.code(2), phone.code(1), phone.code(1), phone.code()]
    assert list(map(gets_in_with, tried)) == [False, False, True, False, False]


def test_a_recovery_code_works_once_however_it_is_typed(phone):
    first, second = phone.recovery[:2]
    assert list(map(gets_in_with, [first, first, second.upper().replace("-", " ")])) == [True, False, True]
    assert AuditEntry.objects.filter(action="recovery_code_used").count() == 2


def test_wrong_codes_pause_the_account_for_longer_each_time_in_any_browser(phone, wait):
    assert not any(gets_in_with("çódigo") for _ in range(5))
    assert "Try again in 1 minute." in sign_in("ana").post(CODE, {"code": phone.code()}).text
    assert not gets_in_with(phone.recovery[0])
    wait(minutes=1)
    assert "Try again in 2 minutes." in sign_in("ana").post(CODE, {"code": "wrong"}).text
    wait(minutes=2)
    assert gets_in_with(phone.code())
    assert SecondFactor.objects.get().failures == 0


def test_the_half_finished_sign_in_ends_with_time_or_a_new_password(ana, phone, wait):
    late = sign_in("ana")
    wait(minutes=16)
    assert late.post(CODE, {"code": phone.code()}).url == "/sign-in/"
    overtaken = sign_in("ana")
    set_password(ana, "another long one", by=None)
    assert overtaken.post(CODE, {"code": phone.code()}).url == "/sign-in/"


def test_neither_the_key_nor_a_recovery_code_is_stored_readably(ana):
    browser = sign_in("ana")
    key = Phone(browser.get("/second-factor/").text).key
    assert key not in str([session.get_decoded() for session in Session.objects.all()])
    phone = set_up_phone(browser)
    stored = str([*SecondFactor.objects.values(), *AuditEntry.objects.values()])
    assert phone.key == key
    assert not any(
        secret in stored for secret in (key, phone.recovery[0], phone.recovery[0].replace("-", ""))
    )


def test_without_the_encryption_key_the_page_says_so_and_recovery_codes_work(ana, phone, settings, tmp_path):
    assert undecryptable_factors() == []
    settings.DATA_DIR = tmp_path
    assert undecryptable_factors() == [f"the second factor of user {ana.pk}"]
    assert "lacks its encryption key" in sign_in("ana").post(CODE, {"code": phone.code()}).text
    assert gets_in_with(phone.recovery[0])


@pytest.mark.parametrize("wrong", ["code", "password"])
def test_setting_up_takes_a_code_and_the_password(ana, wrong):
    browser = sign_in("ana")
    form = {"code": Phone(browser.get("/second-factor/").text).code(), "password": PASSWORD, wrong: "wrong"}
    assert list(browser.post("/second-factor/", form).context["form"].errors) == [wrong]
    assert not SecondFactor.objects.exists()


def test_setting_up_signs_out_every_other_browser(ana):
    here, there = sign_in("ana"), sign_in("ana")
    set_up_phone(here)
    assert (is_in(here), is_in(there)) == (True, False)


def test_new_recovery_codes_take_a_code_and_cancel_the_old(ana):
    phone = set_up_phone(browser := sign_in("ana"))
    form = {"action": "renew", "code": phone.code()}
    new = browser.post("/second-factor/", form).context["codes"]
    assert "codes" not in browser.post("/second-factor/", form).context
    assert (gets_in_with(phone.recovery[0]), gets_in_with(new[0])) == (False, True)


def test_removing_ones_own_takes_a_code(ana):
    phone = set_up_phone(browser := sign_in("ana"))
    browser.post("/second-factor/", {"action": "remove", "code": "wrong"})
    assert SecondFactor.objects.exists()
    browser.post("/second-factor/", {"action": "remove", "code": phone.code()})
    assert (is_in(browser), is_in(sign_in("ana"))) == (True, True)


def test_requiring_it_signs_out_those_who_have_none_until_they_set_one_up(ana, boss):
    earlier = sign_in("ana")
    set_up_phone(boss)
    boss.post(POLICY, {"required": "passwords"})
    later = sign_in("ana")
    assert (is_in(boss), is_in(earlier), is_in(later)) == (True, False, False)
    assert len(set_up_phone(later, CODE).recovery) == 10
    assert is_in(later)


def test_an_administrator_needs_their_own_before_requiring_it(boss):
    assert "notice error" in boss.post(POLICY, {"required": "passwords"}, follow=True).text
    assert SignInPolicy.current().second_factor == "nobody"


def test_a_required_one_can_only_be_replaced(boss, required):
    boss.post("/second-factor/", {"action": "remove", "code": required.code()})
    again = sign_in("boss")
    assert (is_in(boss), is_in(again)) == (False, False)
    assert Phone(again.get(CODE).text).key != required.key


def test_an_administrator_resets_anothers_and_not_their_own(ana, phone, boss, required):
    lost = sign_in("ana")
    lost.post(CODE, {"code": phone.code()})
    for user in User.objects.all():
        boss.post(f"/users/{user.pk}/second-factor/reset/")
    assert (SecondFactor.objects.get().user.username, is_in(lost)) == ("boss", False)
    assert "Set up your second factor" in sign_in("ana").get(CODE).text


def test_the_command_lets_a_locked_out_administrator_back_in(required, monkeypatch):
    assert [sign_in("boss", "forgotten").answer.status_code for _ in range(8)][-1] == 429
    monkeypatch.setattr("sys.stdin", io.StringIO("curta\njatobá do cerrado\n"))
    with pytest.raises(CommandError, match="too short"):
        call_command("admin", "boss")
    assert SecondFactor.objects.exists()
    call_command("admin", "boss")
    set_up_phone(browser := sign_in("boss", "jatobá do cerrado"), CODE)
    assert browser.get("/users/").status_code == 200
