import pytest
from django.core.files.base import ContentFile

from core.jobs import drain
from documents.intake import Details, receive_document
from documents.samples import make_sample


@pytest.fixture
def client(client, staff):
    client.force_login(staff)
    return client


@pytest.fixture
def arrive(staff):
    """Receives and reads a sample, or the given bytes."""

    def receive(seed=0, path="aurora/apolice-auto/v1", *, data=None, name=None, **details):
        file = ContentFile(make_sample(path, seed).data if data is None else data, name or f"{seed}.pdf")
        document, _ = receive_document(file, Details(**details), by=staff)
        drain("read")
        document.refresh_from_db()
        return document

    return receive


@pytest.fixture
def decide(client):
    def post(document, choice):
        data = {"choice": choice, "version": document.version}
        return client.post(f"/documents/{document.pk}/decide/", data, follow=True)

    return post
