import io
import uuid

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from reportlab.pdfgen.canvas import Canvas

from documents.intake import Details, receive_document
from documents.models import Document
from documents.retention.custody.holds import open_hold
from documents.retention.custody.standing import stand_for
from tests.documents.deletion.traces import run_jobs


@pytest.fixture
def desk(client, archivist):
    client.force_login(archivist)
    return client


@pytest.fixture
def arrive(db):
    """Receives a file with this text, as a PDF if its name says so. Unless told not to, it is indexed."""

    def receive(text="Nota", name="nota.txt", *, read=True, password=None, **details):
        data = f"{text}\n{uuid.uuid4().hex}".encode()
        if name.endswith(".pdf"):
            canvas = Canvas(io.BytesIO(), encrypt=password)
            canvas.drawString(50, 700, text)
            data = canvas.getpdfdata()
        document, _ = receive_document(ContentFile(data, name), Details(**details), by=None)
        if read:
            run_jobs()
        return Document.objects.get(pk=document.pk)

    return receive


@pytest.fixture
def stand(archivist):
    """Places a hold that stands for the people, or else for a search with the filters."""

    @transaction.atomic
    def place(*people, any_order=False, **filters):
        hold = open_hold("Processo 12/2024", by=archivist)
        stand_for(hold, people=people, any_order=any_order, search=None if people else filters, by=archivist)
        return hold

    return place
