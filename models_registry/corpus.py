"""The labelled texts that retention models learn from."""

import datetime
import uuid

from core.redacted import RedactedText
from models_registry.models import TrainingText


def keep_text(document_id: uuid.UUID, text: RedactedText, label: int, date: datetime.date | None) -> None:
    """Keep a document's text under a person's label, in place of any earlier one."""
    if not isinstance(text, RedactedText):
        raise TypeError("The registry takes only what documents.privacy has redacted.")
    forget_text(document_id)
    if any(map(str.isalpha, text)):
        TrainingText.objects.create(
            key=document_id.hex, document_id=document_id, label=label, text=text, date=date
        )


def forget_text(document_id: uuid.UUID) -> None:
    TrainingText.objects.filter(document_id=document_id).delete()
