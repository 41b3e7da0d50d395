from types import SimpleNamespace

import pytest
from django.conf import settings
from django.db import transaction
from django.test import Client, override_settings

from core.tokens import issue_token
from tests.security.pages.crawling import crawl
from tests.security.pages.planting import plant, unlinked_pages


@pytest.fixture(scope="package")
def planted(django_db_setup, django_db_blocker, tmp_path_factory):
    """The hostile installation and all its pages, made once for this package and then rolled back."""
    default = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path_factory.mktemp("planted")}}
    storages = {**settings.STORAGES, "default": default}
    with django_db_blocker.unblock(), override_settings(STORAGES=storages), transaction.atomic():
        client = Client(raise_request_exception=False)
        admin = plant(client)
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {issue_token(admin)}"
        answers = crawl(client, unlinked_pages())
        yield SimpleNamespace(client=client, admin=admin, storages=storages, answers=answers)
        transaction.set_rollback(True)


@pytest.fixture
def site(planted, db, settings):
    settings.STORAGES = planted.storages
    return planted
