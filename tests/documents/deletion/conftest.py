import pytest

from documents import hooks


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


@pytest.fixture
def protect(monkeypatch):
    def add(document):
        def guard(documents, way):
            return {one.pk: f"Held against {way}." for one in documents if one.pk == document.pk}

        monkeypatch.setattr(hooks, "MAY_DELETE", [*hooks.MAY_DELETE, guard])

    return add
