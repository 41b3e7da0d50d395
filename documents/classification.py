"""A document's straight line: read, redact, match, decide."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Count, Model, QuerySet

from core.redacted import Summary
from documents.files import readable_source
from documents.hooks import after_classification
from documents.models import UNSURE, Document, Extraction, Prediction, Status
from documents.privacy import summarise
from documents.reading import Kind, Reading, read_file, recognise_pdf
from documents.reasons import SPOT_CHECK
from documents.search.indexing import index_readings
from documents.teaching import stored_reading
from documents.webhooks.events import announce_results
from models_registry.base import base_state, match_all
from models_registry.layout.match import Candidate
from models_registry.layout.spot_checks import SpotCheck, draw_spot_check
from models_registry.models import Example

_SHOWN = ("version", "status", "reason", "template_class_id", "confidence")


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


def extract(data: bytes | Path, password: str | None = None, kind: Kind = Kind.PDF) -> Extract:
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
    return extract(readable_source(document), kind=Kind(document.kind))


def _redacted(reading: Reading, started: float) -> Extract:
    summary = None if reading.problem else summarise(reading)
    return Extract(reading, summary, (time.perf_counter() - started) * 1000)


def classify(extracted: Extract) -> Outcome:
    return classify_all([extracted])[0]


def classify_all(extracts: Sequence[Extract]) -> list[Outcome]:
    scored = iter(score_all([extracted.summary for extracted in extracts if extracted.summary]))
    return [
        next(scored) if e.summary else Outcome(Status.UNREADABLE, str(e.reading.problem)) for e in extracts
    ]


def score(summary: Summary) -> Outcome:
    return score_all([summary])[0]


def score_all(summaries: Sequence[Summary]) -> list[Outcome]:
    started = time.perf_counter()
    matches, state = match_all(summaries)
    examples = Example.objects.filter(pk__in={c.example for found in matches for c in found.candidates})
    documents = {pk: str(document_id) for pk, document_id in examples.values_list("pk", "document_id")}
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


def keep_extract(document: Document, extracted: Extract) -> None:
    keep_extracts([(document, extracted)])


def keep_extracts(read: Sequence[tuple[Document, Extract]]) -> None:
    """Store what was read from documents whose rows the caller has locked."""
    rows = [
        Extraction(document=document, reading=e.reading.to_json(), summary=e.summary and e.summary.to_json())
        for document, e in read
    ]
    _upsert(rows, "reading", "summary")
    for document, extracted in read:
        document.page_count, document.scanned = extracted.reading.page_count, extracted.reading.scanned
    _upsert([document for document, _extracted in read], "page_count", "scanned")
    index_readings([(document, extracted.reading) for document, extracted in read])


def record_outcome(document: Document, outcome: Outcome, read_ms: float | None = None) -> None:
    record_outcomes([(document, outcome, read_ms)])


def record_outcomes(results: Sequence[tuple[Document, Outcome, float | None]]) -> None:
    """Show outcomes, each with the time that reading took, on documents whose rows the caller has locked."""
    predictions = []
    draw = _SpotChecks([outcome for _document, outcome, _ms in results])
    for document, outcome, read_ms in results:
        newly_accepted = outcome.status == Status.ACCEPTED and document.status != Status.ACCEPTED
        check = draw(document, outcome) if newly_accepted else None
        document.status, document.reason = (
            (Status.REVIEW, SPOT_CHECK) if check else (outcome.status, outcome.reason)
        )
        document.template_class_id, document.confidence = outcome.class_id, outcome.confidence
        document.base_revision = outcome.revision
        document.version += 1
        shown = {name: getattr(document, name) for name in _SHOWN}
        predictions.append(
            Prediction(
                document=document,
                **shown,
                candidates=outcome.candidates,
                spot_check=check or "",
                deviation=outcome.deviation if newly_accepted and check is not SpotCheck.UNIFORM else None,
                scheme=outcome.scheme,
                read_ms=read_ms,
                match_ms=outcome.milliseconds,
            )
        )
    documents = [document for document, _outcome, _ms in results]
    _upsert(documents, "base_revision", *_SHOWN)
    Prediction.objects.bulk_create(predictions)
    after_classification(*documents)
    announce_results(*documents)


def _upsert(rows: Sequence[Model], *fields: str) -> None:
    """One statement for all, and many times cheaper to build than `bulk_update`'s."""
    if rows:
        manager = type(rows[0])._base_manager
        manager.bulk_create(rows, update_conflicts=True, unique_fields=["pk"], update_fields=fields)


def set_aside(document: Document, problem: str | None) -> None:
    """End the way of a document for retention only. Nothing was predicted, so no report counts it."""
    document.status, document.reason = Status.RETENTION_ONLY, str(problem or Status.RETENTION_ONLY)
    document.version += 1
    document.save()
    after_classification(document)
    announce_results(document)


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


class _SpotChecks:
    """Draws for outcomes that are stored together, each of which counts for those after it."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        deviations = {outcome.deviation for outcome in outcomes} - {None}
        alike = Prediction.objects.filter(deviation__in=deviations).values_list("template_class", "deviation")
        self.seen = Counter({(node, value): count for node, value, count in alike.annotate(Count("pk"))})

    @cached_property
    def share(self) -> float:
        return base_state().spot_check_share

    def __call__(self, document: Document, outcome: Outcome) -> SpotCheck | None:
        key = outcome.class_id, outcome.deviation
        lot = document.pk.int % 2**32 / 2**32  # The id is random, and scoring again draws no second lot.
        check = draw_spot_check(lot, self.share, self.seen[key])
        self.seen[key] += outcome.deviation is not None and check is not SpotCheck.UNIFORM
        return check
