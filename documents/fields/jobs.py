"""Values are extracted in the background, behind classification."""

from collections.abc import Mapping, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.fields.extraction import Found
from documents.fields.knowledge import Reads, own_or_borrowed, reader_of
from documents.fields.models import Field, Origin, Value
from documents.fields.values import index_values, position
from documents.models import CLASSIFIED, Document
from documents.reading import UnreadableError
from documents.storage.positions import PageWords, pages_words, why_unread

BATCH = 20
PRIORITY = -3


def follow_documents(documents: Sequence[Document]) -> None:
    """Classes without fields cost two queries, however many their documents."""
    classes = {document.template_class_id for document in documents if document.template_class_id}
    taught = set(Field.objects.filter(template_class__in=classes).values_list("template_class", flat=True))
    valued = set(Value.objects.filter(document__in=documents).values_list("document", flat=True))
    for document in documents:
        if document.template_class_id in taught or document.pk in valued:
            follow_document(document)


def follow_document(document: Document) -> None:
    """Drop what was extracted under another class, and ask for what this one gives."""
    fields = fields_of(document)
    if rows := list(Value.objects.filter(document=document).exclude(field__in=fields)):
        named = {field.name: field for field in fields}
        for row in rows:
            if row.by_person:
                Value.objects.filter(pk=row.pk).update(field=named.get(row.name))
            else:
                row.delete()
        index_values(document)
    if _outdated(document, fields):
        EXTRACT.enqueue(document.pk)


def fields_of(document: Document) -> list[Field]:
    if document.status not in CLASSIFIED:
        return []
    return list(Field.objects.filter(template_class=document.template_class_id))


def classified_documents(class_id: int) -> QuerySet[Document]:
    return Document.objects.filter(template_class=class_id, status__in=CLASSIFIED)


def extract_again(field: Field) -> None:
    """Call in the transaction that changes a field or its rules, with its row locked."""
    field.revision += 1
    field.save()
    EXTRACT_CLASS.enqueue(f"{field.template_class_id}:")


def reconsider(field: Field) -> None:
    """Take into account that a person has confirmed a value that the rules had read or offered."""
    RECONSIDER.enqueue(field.pk)


def follow_recognition(document: Document) -> None:
    """OCR has been through another of the document's pages."""
    unread = Value.objects.filter(document=document, origin=Origin.RULE, flag__startswith="ocr_")
    unread.delete()
    follow_document(document)


def _outdated(document: Document, fields: Sequence[Field]) -> list[Field]:
    if not fields:
        return []
    rows = list(Value.objects.filter(document=document))
    given = {row.name for row in rows if row.by_person}
    current = {(row.field_id, row.revision) for row in rows}
    return [
        field for field in fields if field.name not in given and (field.pk, field.revision) not in current
    ]


def _read(document: Document, readers: dict[tuple[int, int], Reads] | None = None) -> list[Value]:
    """Extract the document's outdated values. `readers` keeps each field's reader for further documents."""
    readers, own = {} if readers is None else readers, {}
    for field in _outdated(document, fields_of(document)):
        if (key := (field.pk, field.revision)) not in readers:
            readers[key] = own_or_borrowed(field)
        own[field] = readers[key]
    wanted = {field: reader.pages_needed(document.page_count) for field, reader in own.items()}
    try:
        pages = pages_words(document, sorted({page for numbers in wanted.values() for page in numbers}))
    except (UnreadableError, FileNotFoundError):
        pages = None
    rows = []
    for field, reader in own.items():
        columns: dict[str, object] = {"flag": "unreadable" if pages is None else "missing"}
        if pages and wanted[field]:
            own_pages = {number: pages[number] for number in wanted[field]}
            found, unread = reader.read(own_pages), why_unread(own_pages)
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


def _store(document: Document, rows: Sequence[Value]) -> None:
    """A person's answer, a new class or a new rule may have come while the pages were read."""
    locked = Document.objects.select_for_update().filter(pk=document.pk).first() if rows else None
    if locked is None:
        return
    wanted = {(field.pk, field.revision) for field in _outdated(locked, fields_of(locked))}
    if fresh := [row for row in rows if (row.field_id, row.revision) in wanted]:
        names = [row.name for row in fresh]
        Value.objects.filter(document=locked, name__in=names, origin=Origin.RULE).delete()
        Value.objects.bulk_create(fresh)
        index_values(locked)


def _extract(claim: Claim) -> None:
    if document := Document.objects.filter(pk=claim.subject).first():
        rows = _read(document)
        with claim.completing():
            _store(document, rows)


def _extract_class(claim: Claim) -> None:
    class_id, _colon, after = claim.subject.partition(":")
    documents = classified_documents(int(class_id)).order_by("pk")
    batch = list((documents.filter(pk__gt=after) if after else documents)[:BATCH])
    read, failed = [], []
    readers: dict[tuple[int, int], Reads] = {}
    for document in batch:
        try:
            read.append((document, _read(document, readers)))
        except Exception:  # It gets a job of its own, which shows the failure and holds up no other.
            failed.append(document.pk)
    with claim.completing():
        for document, rows in read:
            _store(document, rows)
        for pk in failed:
            EXTRACT.enqueue(pk)
        if len(batch) == BATCH:
            EXTRACT_CLASS.enqueue(f"{class_id}:{batch[-1].pk}")


def _reconsider(claim: Claim) -> None:
    """Extract a field again only if its new answers have changed how its rules stand."""
    if field := Field.objects.filter(pk=claim.subject).first():
        standing = reader_of(field).standing
        with claim.completing():
            for locked in Field.objects.select_for_update().filter(pk=field.pk).exclude(standing=standing):
                locked.standing = standing
                extract_again(locked)


RECONSIDER = JobKind("reconsider_field", _("Weigh a field's rules again"), _reconsider, priority=PRIORITY)
EXTRACT = JobKind("extract_fields", _("Extract a document's fields"), _extract, priority=PRIORITY)
EXTRACT_CLASS = JobKind(
    "extract_class_fields", _("Extract a template's fields"), _extract_class, priority=PRIORITY - 1
)
