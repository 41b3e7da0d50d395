"""The steps from a file to an outcome: read, redact, match, decide. Nothing here stores anything."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.redacted import Summary
from documents.disputes.standing import hold_disputed
from documents.models import Document, Status
from documents.privacy import summarise
from documents.reading import Kind, Reading, UnreadableError, read_file, recognise_pdf
from documents.storage.files import readable_source
from documents.teaching import stored_reading
from models_registry.base import match_all
from models_registry.layout.match import Candidate
from models_registry.models import Example


@dataclass(frozen=True)
class Extract:
    """What was read from a file, and its redacted summary, which is None if the file has a problem."""

    reading: Reading
    summary: Summary | None
    milliseconds: float


@dataclass(frozen=True)
class Outcome:
    """What matching says of a document: its status and reason, and the candidate classes, best first."""

    status: str
    reason: str
    confidence: float = 0.0
    candidates: list[dict[str, Any]] = field(default_factory=list)
    scheme: str = ""
    revision: int = 0
    milliseconds: float | None = None
    deviation: int | None = None

    @property
    def class_id(self) -> int | None:
        return self.candidates[0]["class_id"] if self.candidates else None


def extract(data: bytes | Path, password: str | None = None, kind: Kind = Kind.PDF) -> Extract:
    started = time.perf_counter()
    return _redacted(read_file(data, kind, password), started)


def recognise(data: bytes, reading: Reading, password: str | None = None) -> Extract:
    """Read and redact by OCR a file whose `reading` gave no usable text. It takes seconds a page."""
    started = time.perf_counter()
    return _redacted(recognise_pdf(data, reading, password), started)


def extract_again(document: Document) -> Extract:
    """Read and redact a stored document. What OCR has recognised is kept, since it is slow to get."""
    started = time.perf_counter()
    if document.scanned and (reading := stored_reading(document)):
        return _redacted(reading, started)
    try:
        source = readable_source(document)
    except UnreadableError as error:
        return _redacted(Reading(problem=error.problem), started)
    return _redacted(read_file(source, Kind(document.kind)), started)


def _redacted(reading: Reading, started: float) -> Extract:
    summary = None if reading.problem else summarise(reading)
    return Extract(reading, summary, (time.perf_counter() - started) * 1000)


def classify(extracted: Extract) -> Outcome:
    return classify_all([extracted])[0]


def classify_all(extracts: Sequence[Extract]) -> list[Outcome]:
    scored = iter(_score_all([extracted.summary for extracted in extracts if extracted.summary]))
    return [
        next(scored) if e.summary else Outcome(Status.UNREADABLE, str(e.reading.problem)) for e in extracts
    ]


def score(summary: Summary) -> Outcome:
    return _score_all([summary])[0]


def _score_all(summaries: Sequence[Summary]) -> list[Outcome]:
    started = time.perf_counter()
    matches, state = match_all(summaries)
    examples = Example.objects.filter(pk__in={c.example for found in matches for c in found.candidates})
    documents = {pk: str(document_id) for pk, document_id in examples.values_list("pk", "document_id")}
    matches = hold_disputed(matches, documents)
    milliseconds = (time.perf_counter() - started) * 1000 / max(len(summaries), 1)

    def shown(c: Candidate) -> dict[str, Any]:
        similarity = round(c.similarity, 4)
        return {"class_id": c.label, "document_id": documents.get(c.example), "similarity": similarity}

    return [
        Outcome(
            found.verdict.status,
            found.verdict.value,
            round(found.confidence, 4),
            [shown(candidate) for candidate in found.candidates],
            str(state.scheme),
            state.revision,
            milliseconds,
            found.deviation,
        )
        for found in matches
    ]
