import pytest

from documents.retention.schedule.defaults import ensure_defaults


@pytest.fixture(autouse=True)
def defaults(db):
    ensure_defaults()


@pytest.fixture
def desk(client, archivist):
    client.force_login(archivist)
    return client
