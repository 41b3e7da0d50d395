"""A document's straight line: read, redact, match, decide."""

import time
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core.redacted import Summary
from documents.files import readable_bytes
from documents.hooks import after_classification
from documents.models import UNSURE, Document, Extraction, Prediction, Status
from documents.privacy import summarise
from documents.reading import Kind, Reading, read_file, recognise_pdf
from documents.reasons import SPOT_CHECK
from documents.teaching import stored_reading
from models_registry.base import base_state, match
from models_registry.layout.spot_checks import SAME_DEVIATIONS, SpotCheck, draw_spot_check
from models_registry.models import Example


@dataclass(frozen=True)
class Extract:
    reading: Reading
    summary: Summary | None
    milliseconds: float


@dataclass(frozen=True)
class Outcome:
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


def extract(data: bytes, password: str | None = None, kind: Kind = Kind.PDF) -> Extract:
    started = time.perf_counter()
    return _redacted(read_file(data, kind, password), started)


def recognise(data: bytes, reading: Reading, password: str | None = None) -> Extract:
    """As `extract`, by OCR, for a PDF whose `reading` gave no usable text. It takes seconds a page."""
    started = time.perf_counter()
    return _redacted(recognise_pdf(data, reading, password), started)


def extract_again(document: Document) -> Extract:
    """Read and redact a stored document. What OCR has recognised is kept, since it is slow to get."""
    started = time.perf_counter()
    if document.scanned and (reading := stored_reading(document)):
        return _redacted(reading, started)
    return extract(readable_bytes(document), kind=Kind(document.kind))


def _redacted(reading: Reading, started: float) -> Extract:
    summary = None if reading.problem else summarise(reading)
    return Extract(reading, summary, (time.perf_counter() - started) * 1000)


def classify(extracted: Extract) -> Outcome:
    if extracted.summary is None:
        return Outcome(Status.UNREADABLE, str(extracted.reading.problem))
    return score(extracted.summary)


def score(summary: Summary) -> Outcome:
    started = time.perf_counter()
    found, state = match(summary)
    examples = Example.objects.filter(pk__in=[candidate.example for candidate in found.candidates])
    documents = {pk: str(document_id) for pk, document_id in examples.values_list("pk", "document_id")}
    candidates = [
        {"class_id": c.label, "document_id": documents.get(c.example), "similarity": round(c.similarity, 4)}
        for c in found.candidates
    ]
    return Outcome(
        found.verdict.status,
        found.verdict.value,
        round(found.confidence, 4),
        candidates,
        str(state.scheme),
        state.revision,
        (time.perf_counter() - started) * 1000,
        found.deviation,
    )


def keep_extract(document: Document, extracted: Extract) -> None:
    summary = extracted.summary.to_json() if extracted.summary else None
    Extraction(document=document, reading=extracted.reading.to_json(), summary=summary).save()
    document.page_count, document.scanned = extracted.reading.page_count, extracted.reading.scanned
    document.save(update_fields=["page_count", "scanned"])


def record_outcome(document: Document, outcome: Outcome, read_ms: float | None = None) -> None:
    """Show an outcome on a document whose row the caller has locked."""
    newly_accepted = outcome.status == Status.ACCEPTED and document.status != Status.ACCEPTED
    check = _draw_spot_check(document, outcome) if newly_accepted else None
    document.status, document.reason = (
        (Status.REVIEW, SPOT_CHECK) if check else (outcome.status, outcome.reason)
    )
    document.template_class_id, document.confidence = outcome.class_id, outcome.confidence
    document.base_revision = outcome.revision
    document.version += 1
    document.save()
    Prediction.objects.create(
        document=document,
        version=document.version,
        status=document.status,
        reason=document.reason,
        template_class_id=outcome.class_id,
        confidence=outcome.confidence,
        candidates=outcome.candidates,
        spot_check=check or "",
        deviation=outcome.deviation if newly_accepted and check is not SpotCheck.UNIFORM else None,
        scheme=outcome.scheme,
        read_ms=read_ms,
        match_ms=outcome.milliseconds,
    )
    after_classification(document)


def set_aside(document: Document, problem: str | None) -> None:
    """End the way of a document for retention only. Nothing was predicted, so no report counts it."""
    document.status, document.reason = Status.RETENTION_ONLY, str(problem or Status.RETENTION_ONLY)
    document.version += 1
    document.save()
    after_classification(document)


def outdated_documents() -> QuerySet[Document]:
    """Documents whose result may change because the base has. A spot check stays until it is answered."""
    unsure = Document.objects.filter(status__in=UNSURE, base_revision__lt=base_state().revision)
    return unsure.exclude(reason=SPOT_CHECK) | Document.objects.filter(
        status=Status.ACCEPTED, base_revision=0
    )


def score_again(document: Document, *, only_if_moved: bool = False) -> None:
    """Bring a result up to date, unless a person or another process gets there first.

    With `only_if_moved`, the result stays unless another class has become the best.
    """
    outcome = score(Summary.from_json(document.extraction.summary))
    if only_if_moved and outcome.class_id == document.template_class_id:
        return
    with transaction.atomic():
        unchanged = Document.objects.filter(pk=document.pk, version=document.version)
        if unchanged.update(base_revision=outcome.revision):
            document.refresh_from_db()
            if _is_news(document, outcome):
                record_outcome(document, outcome)


def _is_news(document: Document, outcome: Outcome) -> bool:
    """Most corrections move every waiting document's confidence a little, which is not worth a prediction."""
    if (document.reason, document.template_class_id) != (outcome.reason, outcome.class_id):
        return True
    shown = document.predictions.latest("version").candidates
    return abs(document.confidence - outcome.confidence) >= 0.05 or any(
        old["document_id"] != new["document_id"]
        for old, new in zip(shown[:1], outcome.candidates, strict=False)
    )


def _draw_spot_check(document: Document, outcome: Outcome) -> SpotCheck | None:
    alike = Prediction.objects.filter(template_class_id=outcome.class_id, deviation=outcome.deviation)
    same_deviations = 0 if outcome.deviation is None else alike[: SAME_DEVIATIONS + 1].count()
    lot = document.pk.int % 2**32 / 2**32  # The id is random, and scoring again draws no second lot.
    return draw_spot_check(lot, base_state().spot_check_share, same_deviations)
