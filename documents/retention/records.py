"""Creating each document's record, keeping it in step with the document, and learning from its text."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from core.redacted import RedactedText, Summary
from documents.models import Document, Extraction
from documents.privacy import summarise
from documents.retention.custody.scheduling import catch_up, documents_of, lock_custody
from documents.retention.models import Record, Source
from documents.retention.protection.questions import in_question
from documents.retention.protection.rules import approved_rules as approved_rules
from documents.retention.protection.rules import follow_templates
from documents.teaching import stored_reading
from models_registry.corpus import forget_text, keep_text


def needs_rule(prefix: str = "") -> Q:
    """A filter for the records that lack a rule, or with the prefix "record__" for their documents.

    An e-mail's cover note needs none, since it is erased with its last attachment.
    """
    return Q(**{f"{prefix}rule": None}) & ~Q(**{f"{prefix}document__mail__is_cover": True})


def waiting_records() -> QuerySet[Record]:
    return Record.objects.filter(needs_rule(), document__binned_at=None)


def queued_records() -> QuerySet[Record]:
    """The records in the archivists' queue: those that wait for a rule, or for the answer to a question."""
    return Record.objects.filter(needs_rule() | in_question(), document__binned_at=None)


def update_record(document: Document) -> Record:
    return update_records([document])[0]


@transaction.atomic(savepoint=False)
def update_records(documents: Sequence[Document]) -> list[Record]:
    """Give each document a record, and its template's rule where that shortens nothing."""
    lock_custody()
    ids = [document.pk for document in documents]
    Record.objects.bulk_create([Record(document_id=pk) for pk in ids], ignore_conflicts=True)
    if follow_templates(documents_of(ids)):
        catch_up()
    stored = Record.objects.in_bulk(ids)
    _outdate([stored[document.pk] for document in documents], documents)
    for document in documents:
        record = stored[document.pk]
        record.document = document
        if document.binned_at:
            forget_text(document.pk)
        elif not record.by_class_rule:
            learn_from(record)  # Its text, or the terms redacted from it, may have changed.
    return [stored[pk] for pk in ids]


def _outdate(records: Sequence[Record], documents: Sequence[Document]) -> None:
    """Mark for renewal the suggestions that a document's change may have made wrong.

    A suggestion follows from the template and the text. The text changes only for a file that had none.
    """
    outdated = []
    for record, document in zip(records, documents, strict=True):
        # In the bin it misses the decisions that are made meanwhile.
        moved = document.binned_at or record.evidence.get("template") != document.settled_class_id
        if record.suggested_at and not record.rule_id and (moved or record.source in ("", Source.FALLBACK)):
            record.suggested_at, record.behind = None, record.behind or record.source == Source.TEMPLATE
            outdated.append(record)
    Record.objects.bulk_update(outdated, ["suggested_at", "behind"], batch_size=200)


def learn_from(record: Record) -> None:
    """Keep the record's text under its rule for training, unless it was confirmed unseen with its group."""
    document = record.document
    if not record.rule_id or record.decisions.filter(standing=True, unseen=True).exists():
        return
    if (text := own_text(document)) is not None:
        keep_text(document.pk, text, record.rule_id, document.date, record.confirmed_at)


def own_text(document: Document) -> RedactedText | None:
    """The document's text, redacted with the terms that reviewers set for it.

    None if it has not been read.
    """
    if (reading := stored_reading(document)) is None or reading.problem:
        return None
    return summarise(reading, document.added_terms, document.released_terms).text


def redacted_texts(records: list[Record]) -> list[RedactedText | str]:
    """Each record's text; empty for a file that could not be read."""
    stored = dict(Extraction.objects.filter(pk__in=[r.pk for r in records]).values_list("pk", "summary"))
    return [Summary.from_json(summary).text if (summary := stored.get(r.pk)) else "" for r in records]
