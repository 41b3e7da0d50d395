"""Redacting again what retention keeps: the texts that models learn from, and suggestions' words."""

import uuid

from django.db import transaction
from django.db.models import QuerySet

from documents.models import Document
from documents.privacy.again import redact_again
from documents.retention.models import Record
from documents.retention.records import own_text, redacted_texts
from models_registry.corpus import outdated_texts, replace_text
from models_registry.text.preprocessing import tokens


def redact_training_text(pk: int) -> None:
    """Make a text again from its document or, where there is none to read, from itself.

    It takes no lock: a decision, an undo, a change of terms and an erasure all delete the row.
    """
    if (row := outdated_texts().filter(pk=pk).first()) is None:
        return
    document = Document.objects.filter(pk=row.document_id).first() if row.document_id else None
    replace_text(row, (document and own_text(document)) or redact_again(row.text))


def records_with_words() -> QuerySet[Record]:
    return Record.objects.filter(evidence__words__0__isnull=False)


@transaction.atomic
def redact_words(pk: uuid.UUID) -> None:
    """Keep only those of a suggestion's words that are still in the document's summary."""
    row = records_with_words().filter(pk=pk)
    if record := row.select_for_update().first():
        left = set(tokens(redacted_texts([record])[0]))
        words = [word for word in record.evidence["words"] if word in left]
        row.update(evidence={**record.evidence, "words": words})
