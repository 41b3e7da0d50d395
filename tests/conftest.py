import gc
import os
from pathlib import Path
from unittest.mock import patch

import pytest
from django.db import connection
from django.utils import translation
from hypothesis import settings as hypothesis_settings

from core.jobs import KINDS
from core.models import Role, User
from tests.databases import SERVER_VARIABLE, new_database
from tests.support import copy_migrated, load_migrated

gc.set_threshold(50_000)  # With TensorFlow and every test loaded, each collection is slow.

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """Hand Django a throwaway database that is migrated already, which saves each run some ten seconds."""
    test = connection.settings_dict["TEST"]
    if connection.vendor == "sqlite":
        copy_migrated(test["NAME"])
    elif server := os.environ.get(SERVER_VARIABLE):
        load_migrated(url := new_database(server))
        test["NAME"] = url.rpartition("/")[2]
    else:
        return False
    return True


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("TRIAGEM_SHARED_DATA")
    if not folder:
        pytest.skip("TRIAGEM_SHARED_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def storage_folder(settings, tmp_path):
    folder = tmp_path / "files"
    default = {**settings.STORAGES["default"], "OPTIONS": {"location": folder}}
    settings.STORAGES = {**settings.STORAGES, "default": default}
    return folder


@pytest.fixture(autouse=True)
def default_language():
    """A request leaves its language active in the thread, and the next test must not meet it."""
    translation.deactivate()


@pytest.fixture
def own_kinds():
    """Hide every kind of job but the test's. KINDS is emptied in place, since other modules hold it."""
    with patch.dict(KINDS, clear=True):
        yield


@pytest.fixture
def staff(db):
    return User.objects.create_user("staff", role=Role.STAFF)


@pytest.fixture
def archivist(db):
    return User.objects.create_user("archivist", role=Role.ARCHIVIST)


@pytest.fixture
def admin(db):
    return User.objects.create_user("admin", role=Role.ADMIN)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that use the database through a fixture, so that `-m django_db` selects them too."""
    for item in items:
        if "db" in item.fixturenames and not item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.django_db)
