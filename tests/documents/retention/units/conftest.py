import pytest
from django.test import Client

from core.tokens import issue_token
from tests.documents.retention.units.branches import archivist_of


@pytest.fixture
def desk_of(db):
    """A client with the user's session for pages, and their token for the API."""

    def open_desk(user):
        client = Client(headers={"Authorization": f"Bearer {issue_token(user)}"})
        client.force_login(user)
        return client

    return open_desk


@pytest.fixture
def north(db):
    return archivist_of("Norte")


@pytest.fixture
def south(db):
    return archivist_of("Sul")


@pytest.fixture
def desk(desk_of, north):
    return desk_of(north)
