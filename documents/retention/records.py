"""Every document has a record. This keeps it in step with the document."""

from django.db.models import QuerySet
from django.utils import timezone

from core.redacted import RedactedText, Summary
from documents.models import Document, Extraction, Status
from documents.privacy import summarise
from documents.retention.custody.models import Custody
from documents.retention.custody.scheduling import reschedule
from documents.retention.models import ClassRule, Record, Source
from documents.teaching import stored_reading
from models_registry.classes import lineage
from models_registry.corpus import forget_text, keep_text
from models_registry.models import TemplateClass

CLASSED = (Status.ACCEPTED, Status.CONFIRMED)


def waiting_records() -> QuerySet[Record]:
    return Record.objects.filter(rule=None, document__binned_at=None)


def update_record(document: Document) -> Record:
    """Apply its class's approved rule, or ask for a suggestion. A person's decision stands."""
    record = Record.objects.select_for_update().get_or_create(document=document)[0]
    if document.binned_at:
        forget_text(document.pk)
    elif record.rule_id and not record.by_class_rule:
        learn_from(record)  # Its text, or the terms redacted from it, may have changed.
    else:
        _follow_class(record, document)
    if record.rule_id or Custody.objects.filter(pk=record.pk).exists():
        reschedule([record.pk])
    return record


def _follow_class(record: Record, document: Document) -> None:
    approval = class_rule_for(document.template_class) if document.status in CLASSED else None
    rule_id = approval.rule_id if approval else None
    if rule_id != record.rule_id:
        record.rule_id, record.by_class_rule = rule_id, approval is not None
        record.confirmed_at = timezone.now() if approval else None
        record.version += 1
    elif record.source and record.source != Source.FALLBACK:
        return  # A suggestion follows from the text, which scoring again does not change.
    record.suggested_at = None
    record.save()


def class_rule_for(template_class: TemplateClass | None) -> ClassRule | None:
    """The approval for the class, or for the nearest class above it."""
    if template_class is None:
        return None
    paths = lineage(template_class)
    approvals = ClassRule.objects.filter(template_class__path__in=paths, rule__edition__retired=False)
    return approvals.order_by("-template_class__path").first()


def learn_from(record: Record) -> None:
    document = record.document
    if record.rule_id and (reading := stored_reading(document)) and not reading.problem:
        text = summarise(reading, document.added_terms, document.released_terms).text
        keep_text(document.pk, text, record.rule_id, document.date)


def redacted_texts(records: list[Record]) -> list[RedactedText | str]:
    """Each record's text; empty for a file that could not be read."""
    stored = dict(Extraction.objects.filter(pk__in=[r.pk for r in records]).values_list("pk", "summary"))
    return [Summary.from_json(summary).text if (summary := stored.get(r.pk)) else "" for r in records]
