import socket

import pytest

from documents.webhooks.models import Event
from documents.webhooks.targets import add_target
from tests.documents.webhooks.receivers import receiving


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only resolver that these tests have."""
    known = {"127.0.0.1": ["127.0.0.1"]}

    def resolve(host, port, *args, **kwargs):
        if host not in known:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in known[host]]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return known


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_ALLOW_PRIVATE = True
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def target(db, receiver):
    return add_target(receiver.url, Event.values, by=None)
