"""The points that an approver must read and tick before approving a batch."""

import hashlib
import json
import uuid
from dataclasses import dataclass, field
from typing import Any

from documents.retention.custody.models import Custody
from documents.retention.disposal.checking import due_by_override, facts_of
from documents.retention.disposal.models import Batch, Line


@dataclass(frozen=True)
class Point:
    """One rule's terms and notes or, with no line, the records that are due only through an override."""

    line: Line | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    overrides: dict[uuid.UUID, list[Custody]] = field(default_factory=dict)


def notes_to_acknowledge(batch: Batch) -> dict[str, Point]:
    """The batch's points, by key.

    A key is a digest of what is shown, so that a tick does not stand for words that changed since.
    """
    points = {}
    for line in batch.lines.select_related("rule").order_by("code", "pk"):
        if line.rule:
            facts = facts_of(line.rule)
            points[_key(line.pk, facts)] = Point(line, facts)
    if overrides := due_by_override(list(batch.listed().values_list("document_id", flat=True))):
        shown = [
            [pk, [(custody.override_until, custody.override_reason) for custody in overrides[pk]]]
            for pk in sorted(overrides)
        ]
        points[_key(batch.pk, shown)] = Point(overrides=overrides)
    return points


def _key(*shown: object) -> str:
    return hashlib.sha256(json.dumps(shown, default=str).encode()).hexdigest()[:24]
