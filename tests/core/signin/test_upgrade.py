from importlib import import_module

from django.apps import apps
from django.contrib.auth.models import AbstractUser

from core.models import User
from core.tokens import issue_token, user_for_token
from tests.core.signin.people import is_in, sign_in

migration = import_module("core.migrations.0007_end_deactivated_access")


def test_an_upgrade_ends_the_access_of_deactivated_users_alone(ana, boss):
    browser, secrets = sign_in("ana"), [issue_token(user) for user in User.objects.order_by("username")]
    User.objects.filter(pk=ana.pk).update(is_active=False)
    migration.end_access(apps, None)
    User.objects.update(is_active=True)
    assert (is_in(browser), is_in(boss)) == (False, True)
    assert [bool(user_for_token(secret)) for secret in secrets] == [False, True]


def test_a_session_of_an_earlier_release_stays_valid(ana):
    assert ana.get_session_auth_hash() == AbstractUser._get_session_auth_hash(ana)
