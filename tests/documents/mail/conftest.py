import pytest
from django.core.files.base import ContentFile

from core.jobs import drain
from documents.intake import Details, receive_document
from documents.mail import UNNAMED


@pytest.fixture
def receive(db):
    """Stores a message, runs the jobs, and gives it with its attachments' documents."""

    def receive(data, name=UNNAMED, by=None, retention_only=False, **details):
        file = ContentFile(data, name)
        message = receive_document(file, Details(**details), by=by, retention_only=retention_only)[0]
        while drain("read") + drain("ocr"):
            pass
        message.refresh_from_db()
        rows = message.mail.attachments.exclude(document=None).order_by("place")
        return [message, *(row.document for row in rows)]

    return receive
