from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from core.models import ApiToken, Unit, User
from core.tokens import user_for_token

pytestmark = pytest.mark.django_db


@pytest.fixture
def token(capsys):
    def run(*args):
        call_command("token", *args)
        printed = capsys.readouterr()
        return user_for_token(printed.out.strip()), printed.err

    return run


def test_a_new_user_is_confined_and_missing_units_are_created(token):
    token("ana", "--role=staff", "--unit=São Paulo")
    user, _ = token("bia", "--role=staff", "--unit=sao  paulo", "--unit=Recife")
    assert (user.unit_names, Unit.objects.count()) == (("Recife", "São Paulo"), 2)


@pytest.mark.parametrize(
    ("has", "asked"),
    [
        (["--role=staff"], ["--unit=Recife"]),
        (["--role=staff", "--unit=Natal"], ["--unit=Recife"]),
        (["--role=staff", "--unit=Natal", "--unit=Belém"], ["--unit=Natal"]),
    ],
)
def test_no_token_is_wider_than_what_was_asked_for(token, has, asked):
    token("ana", *has)
    with pytest.raises(CommandError, match="would allow more than you asked for"):
        token("ana", *asked)
    assert (ApiToken.objects.count(), Unit.objects.filter(name="Recife").exists()) == (1, False)


def test_an_existing_user_keeps_their_role_and_the_command_says_so(token):
    token("ana", "--role=admin")
    user, said = token("ana", "--role=staff")
    assert (user.role, said) == ("admin", "ana already exists and keeps the role admin and every unit.\n")


def test_an_existing_user_is_not_widened_and_the_command_says_so(token):
    token("ana", "--role=staff", "--unit=Natal")
    assert token("ana", "--role=staff", "--unit=natal")[1] == ""
    user, said = token("ana", "--role=admin", "--unit=Natal", "--unit=Recife")
    assert (user.role, user.unit_names) == ("staff", ("Natal",))
    assert said == "ana already exists and keeps the role staff and the units Natal.\n"


@pytest.mark.parametrize("wrong", ["--unit= ", "--days=0", "--days=99999999999"])
def test_a_wrong_option_leaves_nothing_behind(token, wrong):
    with pytest.raises(CommandError):
        token("ana", "--role=staff", "--unit=Natal", wrong)
    assert (User.objects.count(), Unit.objects.count()) == (0, 0)


def test_a_token_can_expire(token):
    token("ana", "--role=staff", "--days=30")
    assert round((ApiToken.objects.get().expires_at - timezone.now()) / timedelta(days=1)) == 30
