"""What the index holds of each document."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from core.text import storable
from documents.models import Coverage, Document, Passage, SearchEntry
from documents.search.engines import fitting, purge_deleted
from documents.search.words import indexed_words

EXTRA_PAGE = 0
INCOMPLETE = (Coverage.WAITING, Coverage.PARTIAL, Coverage.NO_TEXT)


def unindexed_documents() -> QuerySet[Document]:
    """Documents with text that a search may miss: not yet indexed, partly indexed or unreadable."""
    return Document.objects.filter(search_entry__coverage__in=INCOMPLETE)


def open_entry(document: Document) -> None:
    """Make a new document findable by its names, before it has been read."""
    SearchEntry.objects.create(document=document, words=_names(document))


def locked_entry(document: Document) -> SearchEntry | None:
    """None for a document that has been forgotten."""
    return SearchEntry.objects.select_for_update().defer("words").filter(document=document).first()


@transaction.atomic
def refresh_names(document: Document) -> None:
    """Call after changing a document's file name or external id."""
    if entry := locked_entry(document):
        publish(entry)


@transaction.atomic
def set_extra_text(document: Document, text: str) -> None:
    """Make a text searchable beside the pages, in place of any set before."""
    if entry := locked_entry(document):
        entry.passages.filter(page=EXTRA_PAGE).delete()
        store_pages(entry, [(EXTRA_PAGE, "\n".join(map(storable, text.splitlines())))])
        publish(entry)


@transaction.atomic
def forget_documents(documents: Iterable[Document], *, purge: bool = True) -> None:
    """Leave no word of the documents in the index, their names included. Nothing indexes them again.

    On SQLite, purging rewrites the whole index. Without it, the words stay until `purge_deleted` is called.
    """
    for document in documents:
        SearchEntry.objects.filter(document=document.pk).only("pk").delete()
    if purge:
        purge_deleted()


def store_pages(entry: SearchEntry, pages: Iterable[tuple[int, str]]) -> None:
    """Each replaces what is stored for its page."""
    rows = [
        Passage(entry=entry, page=page, text=text, words=indexed_words(text)) for page, text in pages if text
    ]
    Passage.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["entry", "page"], update_fields=["text", "words"]
    )


def publish(entry: SearchEntry) -> None:
    """Hand the names and stored pages to the index as one text, so that terms may be pages apart."""
    document = Document.with_binned.get(pk=entry.document_id)  # The caller's copy may have older names.
    words = _names(document) + "".join(entry.passages.order_by("page").values_list("words", flat=True))
    kept = fitting(words)
    row = SearchEntry.objects.filter(pk=entry.pk)
    row.update(words=kept)
    if len(kept) < len(words):
        row.filter(coverage=Coverage.COMPLETE).update(coverage=Coverage.PARTIAL)


def _names(document: Document) -> str:
    return indexed_words(document.filename) + indexed_words(document.external_id)
