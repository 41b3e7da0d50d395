import io

import pytest
from django.core.files.base import ContentFile
from reportlab.pdfgen.canvas import Canvas

from core.jobs import drain
from documents.intake import Details, receive_document
from models_registry.classes import ensure_class
from tests.factories import bare_document


@pytest.fixture
def client(client, staff):
    client.force_login(staff)
    return client


@pytest.fixture
def arrive(db):
    """Receives and reads a PDF with these pages, and indexes it unless told not to."""

    def receive(*pages, name="a.pdf", password=None, index=True, **details):
        file = io.BytesIO()
        canvas = Canvas(file, encrypt=password)
        for text in pages:
            canvas.drawString(50, 700, text)
            canvas.showPage()
        canvas.save()
        document, _ = receive_document(ContentFile(file.getvalue(), name), Details(**details), by=None)
        drain("read")
        if index:
            drain("ocr")
        document.refresh_from_db()
        return document

    return receive


@pytest.fixture
def stored(db):
    """A row with no file behind it."""

    def create(name, path="acme/auto", status="accepted", **fields):
        return bare_document(name, template_class=ensure_class(path), status=status, **fields)

    return create


@pytest.fixture
def search(client):
    def names(query, **filters):
        page = client.get("/documents/", {"q": query, **filters}).context["page"]
        return [document.filename for document in page.documents]

    return names
