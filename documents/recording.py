"""Storing what was read from a document, and the outcome that it shows."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from django.db.models import Count

from core.batches import update_rows
from documents.classification import Extract, Outcome
from documents.fulltext.indexing import index_readings
from documents.hooks import after_classification
from documents.models import Document, Extraction, Prediction, Status
from documents.reasons import SPOT_CHECK
from documents.webhooks.events import announce_results
from models_registry.base import base_state
from models_registry.layout.spot_checks import SpotCheck, draw_spot_check

_SHOWN = ("version", "status", "reason", "template_class_id", "confidence")


def keep_extract(document: Document, extracted: Extract) -> None:
    keep_extracts([(document, extracted)])


def keep_extracts(read: Sequence[tuple[Document, Extract]]) -> None:
    """Store what was read from documents whose rows the caller has locked."""
    rows = [
        Extraction(document=document, reading=e.reading.to_json(), summary=e.summary and e.summary.to_json())
        for document, e in read
    ]
    Extraction.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["pk"], update_fields=["reading", "summary"]
    )
    for document, extracted in read:
        document.page_count, document.scanned = extracted.reading.page_count, extracted.reading.scanned
    update_rows([document for document, _extracted in read], "page_count", "scanned")
    index_readings([(document, extracted.reading) for document, extracted in read])


def record_outcome(document: Document, outcome: Outcome) -> None:
    record_outcomes([(document, outcome, None)])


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
    update_rows(documents, "base_revision", *_SHOWN)
    Prediction.objects.bulk_create(predictions)
    after_classification(*documents)
    announce_results(*documents)


def set_aside(document: Document, problem: str | None) -> None:
    """Give a document the status "retention only". Nothing was predicted, so no report counts it."""
    document.status, document.reason = Status.RETENTION_ONLY, str(problem or Status.RETENTION_ONLY)
    document.version += 1
    document.save()
    after_classification(document)
    announce_results(document)


class _SpotChecks:
    """Draws the spot checks for a batch of outcomes. Each draw takes account of the earlier ones."""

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
