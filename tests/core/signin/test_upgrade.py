from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import AbstractUser

from core.models import User
from core.tokens import issue_token, user_for_token
from tests.core.signin.people import PASSWORD, is_in, sign_in
from tests.support import Installation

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


@pytest.mark.long
def test_setup_stays_closed_and_tokens_revoked_through_an_upgrade_and_a_restore(tmp_path):
    old, new = Installation(tmp_path / "old").migrated(), Installation(tmp_path / "new")
    old.run("admin", "ana", stdin=PASSWORD)
    token = old.run("token", "ana").stdout.strip()
    old.run("migrate", "core", "0005")
    old.query("UPDATE core_user SET is_active = false")
    old.run("migrate")
    old.run("backup", tmp_path / "backup")
    new.migrated().run("restore", tmp_path / "backup")
    new.query("UPDATE core_user SET is_active = true")
    with new.serve("--workers", 0) as site:
        assert (site.setup_url, site.api(token, "/classes")[0]) == (None, 401)
    new.run("verify")
