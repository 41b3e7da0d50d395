"""The jobs that extract values, and the listeners that queue them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.batches import while_there_is_time
from core.jobs import Claim, JobKind
from documents.fields.extraction import Found, SharedPages
from documents.fields.knowledge import Readers, Reads, reader_of
from documents.fields.models import Field, Origin, Value
from documents.fields.values import index_all_values, position, values_by_document
from documents.models import CLASSIFIED, Document
from documents.reading import UnreadableError
from documents.storage.positions import PageWords, pages_words, why_unread

BATCH, TOGETHER = 20, 40
PRIORITY = -3


def follow_documents(documents: Sequence[Document]) -> None:
    """Delete the values that rules read under other templates, and queue those that are now due."""
    fields, stored = _fields_by_document(documents), values_by_document(documents)
    changed, due = [], []
    for document in dict.fromkeys(documents):
        named = {field.name: field for field in fields[document.pk]}
        own = {field.pk for field in named.values()}
        strays = [row for row in stored[document.pk] if row.field_id not in own]
        for row in strays:
            if row.by_person:
                Value.objects.filter(pk=row.pk).update(field=named.get(row.name))
            else:
                row.delete()
        if strays:
            changed.append(document)
        if _outdated(fields[document.pk], stored[document.pk]):
            due.append(document.pk)
    index_all_values(changed)
    EXTRACT.enqueue_all(due)


def follow_document(document: Document) -> None:
    follow_documents([document])


def fields_of(document: Document) -> list[Field]:
    if document.status not in CLASSIFIED:
        return []
    return list(Field.objects.filter(template_class=document.template_class_id))


def classified_documents(class_id: int) -> QuerySet[Document]:
    return Document.objects.filter(template_class=class_id, status__in=CLASSIFIED)


def extract_again(field: Field) -> None:
    """Save a changed field, and queue its template's documents to be read again.

    Call in the transaction that changes the field or its rules, with its row locked.
    """
    field.revision += 1
    field.save()
    EXTRACT_CLASS.enqueue(f"{field.template_class_id}:")


def reconsider(field: Field) -> None:
    """Queue a new weighing of a field's rules, after a person confirmed or withdrew one of its values."""
    RECONSIDER.enqueue(field.pk)


def follow_recognition(document: Document) -> None:
    """Extract again the values that lacked OCR, once another of the document's pages is recognised."""
    unread = Value.objects.filter(document=document, origin=Origin.RULE, flag__startswith="ocr_")
    unread.delete()
    follow_document(document)


def _fields_by_document(documents: Sequence[Document]) -> dict[UUID, list[Field]]:
    """Each one's `fields_of`, in one query."""
    classes = {one.pk: one.settled_class_id for one in documents}
    fields: dict[int | None, list[Field]] = defaultdict(list)
    for field in Field.objects.filter(template_class__in=set(classes.values())):
        fields[field.template_class_id].append(field)
    return {pk: fields[class_id] for pk, class_id in classes.items()}


def _outdated(fields: Sequence[Field], rows: Sequence[Value]) -> list[Field]:
    given = {row.name for row in rows if row.by_person}
    current = {(row.field_id, row.revision) for row in rows}
    return [
        field for field in fields if field.name not in given and (field.pk, field.revision) not in current
    ]


def _outdated_by_document(documents: Sequence[Document]) -> dict[UUID, list[Field]]:
    stored = values_by_document(documents)
    return {pk: _outdated(fields, stored[pk]) for pk, fields in _fields_by_document(documents).items()}


def _read(document: Document, own: Mapping[Field, Reads]) -> list[Value]:
    wanted = {field: reader.pages_needed(document.page_count) for field, reader in own.items()}
    try:
        pages = pages_words(document, sorted({page for numbers in wanted.values() for page in numbers}))
    except (UnreadableError, FileNotFoundError):
        pages = None
    rows, shared = [], SharedPages(pages or {})
    for field, reader in own.items():
        columns: dict[str, object] = {"flag": "unreadable" if pages is None else "missing"}
        if pages and wanted[field]:
            own_pages = {number: pages[number] for number in wanted[field]}
            found, unread = reader.read(shared.only(own_pages)), why_unread(own_pages)
            if unread == "awaiting_ocr" and (document.scanned or found.flag):
                continue
            columns = {
                **_columns(found, pages),
                "confidence": found.confidence,
                "flag": unread if found.flag == "missing" and unread else found.flag,
                "found": bool(found.value),
                "candidates": [_columns(candidate, pages) for candidate in found.candidates],
            }
        same = {"name": field.name, "type": field.type, "revision": field.revision}
        rows.append(Value(document=document, field=field, **same, **columns))
    return rows


def _columns(found: Found, pages: Mapping[int, PageWords]) -> dict[str, object]:
    return {"value": found.value or "", "printed": found.printed, **position(pages, found.page, found.box)}


def _store(rows: Sequence[Value]) -> None:
    """Store the values that are still wanted.

    A person's answer, a new template or a new rule may have come while the pages were read.
    """
    documents = Document.objects.filter(pk__in={row.document_id for row in rows})
    locked = list(documents.select_for_update().order_by("pk"))
    outdated = _outdated_by_document(locked)
    wanted = {(pk, field.pk, field.revision) for pk, fields in outdated.items() for field in fields}
    fresh = [row for row in rows if (row.document_id, row.field_id, row.revision) in wanted]
    names, changed = {(row.document_id, row.name) for row in fresh}, {row.document_id for row in fresh}
    read = Value.objects.filter(document__in=changed, origin=Origin.RULE).values_list(
        "pk", "document", "name"
    )
    Value.objects.filter(pk__in=[pk for pk, document, name in read if (document, name) in names]).delete()
    Value.objects.bulk_create(fresh)
    index_all_values([document for document in locked if document.pk in changed])


def _extract(claim: Claim) -> None:
    found = list(Document.objects.filter(pk__in=[job.subject for job in claim.jobs]))
    documents, outdated = {str(one.pk): one for one in found}, _outdated_by_document(found)
    readers, rows = Readers(), []
    for subject in while_there_is_time(claim):
        if document := documents.pop(subject, None):
            rows += _read(document, readers.of(outdated[document.pk]))
    with claim.completing() as held:
        _store([row for row in rows if str(row.document_id) in held])


def _extract_class(claim: Claim) -> None:
    class_id, _colon, after = claim.subject.partition(":")
    documents = classified_documents(int(class_id)).order_by("pk")
    batch = list((documents.filter(pk__gt=after) if after else documents)[:BATCH])
    readers, outdated, rows, failed = Readers(), _outdated_by_document(batch), [], []
    for document in batch:
        try:
            rows += _read(document, readers.of(outdated[document.pk]))
        except Exception:  # It gets a job of its own, which shows the failure and holds up no other.
            failed.append(document.pk)
    with claim.completing():
        _store(rows)
        EXTRACT.enqueue_all(failed)
        if len(batch) == BATCH:
            EXTRACT_CLASS.enqueue(f"{class_id}:{batch[-1].pk}")


def _reconsider(claim: Claim) -> None:
    """Extract a field again if its new answers have changed how far its rules are trusted."""
    if field := Field.objects.filter(pk=claim.subject).first():
        standing = reader_of(field).standing
        with claim.completing():
            for locked in Field.objects.select_for_update().filter(pk=field.pk).exclude(standing=standing):
                locked.standing = standing
                extract_again(locked)


RECONSIDER = JobKind("reconsider_field", _("Weigh a field's rules again"), _reconsider, priority=PRIORITY)
EXTRACT = JobKind(
    "extract_fields", _("Extract a document's fields"), _extract, priority=PRIORITY, together=TOGETHER
)
EXTRACT_CLASS = JobKind(
    "extract_class_fields", _("Extract a template's fields"), _extract_class, priority=PRIORITY - 1
)
