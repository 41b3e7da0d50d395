"""The labelled texts that retention models learn from."""

import datetime
import uuid
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from core.redacted import RedactedText, require_redacted
from models_registry import base
from models_registry.holdout import side_of
from models_registry.models import TrainingText


class ImportedText(NamedTuple):
    key: str
    text: RedactedText
    date: datetime.date | None


def keep_text(
    document_id: uuid.UUID,
    text: RedactedText,
    label: int,
    date: datetime.date | None,
    decided_at: datetime.datetime | None = None,
) -> None:
    """Keep a document's text under a person's label, replacing any earlier one. A held-out text stays so.

    The newest decision wins, so pass `decided_at` when a text is kept again for an earlier decision.
    """
    require_redacted(text, RedactedText)
    earlier = TrainingText.objects.filter(document_id=document_id).first()
    side = side_of(earlier) if earlier else None
    forget_text(document_id)
    if any(map(str.isalpha, text)):
        TrainingText.objects.create(
            key=document_id.hex,
            document_id=document_id,
            label=label,
            text=text,
            date=date,
            held_out=side,
            created_at=decided_at or timezone.now(),
        )


def forget_text(document_id: uuid.UUID) -> None:
    TrainingText.objects.filter(document_id=document_id).delete()


def outdated_texts() -> QuerySet[TrainingText]:
    """The training texts that an earlier version redacted."""
    return TrainingText.objects.filter(preprocessing__lt=base.PREPROCESSING)


def replace_text(row: TrainingText, text: RedactedText) -> None:
    """Store an outdated text as today's version redacts it. Its label, and whether it is held out, stay."""
    require_redacted(text, RedactedText)
    outdated_texts().filter(pk=row.pk).update(
        text=text, held_out=side_of(row), preprocessing=base.PREPROCESSING
    )


def imported_labels() -> dict[str, int]:
    """The label of each imported text, by its key."""
    return dict(TrainingText.objects.filter(document_id=None).values_list("key", "label"))


def add_imported(texts: Sequence[tuple[ImportedText, int]], batch: datetime.datetime) -> None:
    """Keep texts with their labels. They share the time `batch`, by which they can be taken back."""
    for imported, _label in texts:
        require_redacted(imported.text, RedactedText)
    rows = [TrainingText(**imported._asdict(), label=label, created_at=batch) for imported, label in texts]
    TrainingText.objects.bulk_create(rows, batch_size=500, ignore_conflicts=True)


def forget_imported(batch: datetime.datetime) -> int:
    return TrainingText.objects.filter(document_id=None, created_at=batch).delete()[0]
