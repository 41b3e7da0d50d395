import pytest

from core.tokens import issue_token
from tests.documents.retention.records import make_rule


@pytest.fixture
def rule(db):
    return make_rule()


@pytest.fixture
def desk(client, archivist):
    client.force_login(archivist)
    return client


@pytest.fixture
def api(client, archivist):
    """Posts the body, or without one gets."""
    headers = {"Authorization": f"Bearer {issue_token(archivist)}"}

    def call(path, body=None):
        if body is None:
            return client.get(f"/api/v1{path}", headers=headers)
        return client.post(f"/api/v1{path}", body, "application/json", headers=headers)

    return call
