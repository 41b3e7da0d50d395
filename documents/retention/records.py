"""Every document has a record. This keeps it in step with the document."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone

from core.redacted import RedactedText, Summary
from documents.models import CLASSIFIED, Document, Extraction
from documents.privacy import summarise
from documents.retention.custody.models import Custody
from documents.retention.custody.scheduling import reschedule
from documents.retention.models import ClassRule, Record, Source
from documents.teaching import stored_reading
from models_registry.classes import lineage
from models_registry.corpus import forget_text, keep_text
from models_registry.models import TemplateClass


def waiting_records() -> QuerySet[Record]:
    return Record.objects.filter(rule=None, document__binned_at=None)


def update_record(document: Document) -> Record:
    return update_records([document])[0]


def update_records(documents: Sequence[Document]) -> list[Record]:
    """Apply each one's class's approved rule, or ask for a suggestion. A person's decision stands."""
    stored = Record.objects.select_for_update().in_bulk([document.pk for document in documents])
    approved = approved_rules({d.template_class_id for d in documents if d.status in CLASSIFIED})
    records = [stored.get(document.pk) or Record(document=document) for document in documents]
    for document, record in zip(documents, records, strict=True):
        if document.binned_at:
            forget_text(document.pk)
        elif record.rule_id and not record.by_class_rule:
            learn_from(record)  # Its text, or the terms redacted from it, may have changed.
        else:
            rule_id = approved.get(document.template_class_id) if document.status in CLASSIFIED else None
            if _follow_class(record, rule_id) and record.pk in stored:
                record.save()
    Record.objects.bulk_create(record for record in records if record.pk not in stored)
    in_custody = Custody.objects.filter(pk__in=[record.pk for record in records]).values_list("pk", flat=True)
    if dated := {record.pk for record in records if record.rule_id}.union(in_custody):
        reschedule(dated)
    return records


def approved_rules(class_ids: set[int | None]) -> dict[int | None, int]:
    """By a class's id, the id of the rule approved for it or for the nearest class above it."""
    approvals = ClassRule.objects.filter(rule__edition__retired=False)
    by_path = dict(approvals.values_list("template_class__path", "rule")) if any(class_ids) else {}
    nodes = TemplateClass.with_merged.filter(pk__in=list(filter(None, class_ids))) if by_path else ()
    return {node.pk: by_path[path] for node in nodes for path in lineage(node) if path in by_path}


def _follow_class(record: Record, rule_id: int | None) -> bool:
    """Whether that changed the record."""
    if rule_id != record.rule_id:
        record.rule_id, record.by_class_rule = rule_id, rule_id is not None
        record.confirmed_at = timezone.now() if rule_id else None
        record.version += 1
    elif record.suggested_at is None or (record.source and record.source != Source.FALLBACK):
        return False  # A suggestion follows from the text, which scoring again does not change.
    record.suggested_at = None
    return True


def learn_from(record: Record) -> None:
    document = record.document
    if record.rule_id and (text := own_text(document)) is not None:
        keep_text(document.pk, text, record.rule_id, document.date)


def own_text(document: Document) -> RedactedText | None:
    """Its text, redacted with its own terms. None if it has not been read."""
    if (reading := stored_reading(document)) is None or reading.problem:
        return None
    return summarise(reading, document.added_terms, document.released_terms).text


def redacted_texts(records: list[Record]) -> list[RedactedText | str]:
    """Each record's text; empty for a file that could not be read."""
    stored = dict(Extraction.objects.filter(pk__in=[r.pk for r in records]).values_list("pk", "summary"))
    return [Summary.from_json(summary).text if (summary := stored.get(r.pk)) else "" for r in records]
