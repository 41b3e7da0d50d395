"""Storing a document's names and pages in the search index, and removing them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from core.batches import update_rows
from core.text import storable
from documents.fulltext.engines import fitting, purge_deleted
from documents.fulltext.words import RESPELLED, indexed_words, path_words
from documents.hooks import AFTER_INDEXING
from documents.models import Coverage, Document, Passage, SearchEntry

EXTRA_PAGE = 0
ORIGIN_PAGE = 2**31 - 2  # The senders and subjects of the messages that it came in.
PROPERTIES_PAGE = 2**31 - 1
INCOMPLETE = (Coverage.WAITING, Coverage.PARTIAL, Coverage.NO_TEXT)


def unindexed_documents() -> QuerySet[Document]:
    """Documents with text that a search may miss: not yet indexed, partly indexed or unreadable."""
    return Document.objects.filter(not_fully_indexed())


def not_fully_indexed() -> Q:
    """A filter for documents that are not fully indexed. It is a union, so that each half has its index."""
    entries = SearchEntry.objects.values("document")
    return Q(
        pk__in=entries.filter(coverage__in=INCOMPLETE).union(entries.filter(properties_due=True), all=True)
    )


def after_indexing(documents: Sequence[Document]) -> None:
    """Tell the listeners that the documents' searchable text or details changed. Call in a transaction."""
    for hook in AFTER_INDEXING if documents else ():
        hook(documents)


def open_entry(document: Document) -> None:
    """Make a new document findable by its names, before it has been read."""
    SearchEntry.objects.create(document=document, words=_names(document))
    after_indexing([document])


def locked_entry(document: Document) -> SearchEntry | None:
    """Lock and return a document's entry. None if it has been removed from the index."""
    return next(iter(locked_entries([document.pk])), None)


def locked_entries(ids: Iterable[UUID]) -> list[SearchEntry]:
    """Lock and return the documents' entries. Their own rows are locked first, as in an erasure."""
    ids = list(ids)
    list(Document.with_binned.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk").values("pk"))
    return list(SearchEntry.objects.select_for_update().defer("words").filter(document__in=ids))


@transaction.atomic
def refresh_names(document: Document) -> None:
    """Index a document's names again. Call after changing its file name, path, external id, unit or date."""
    if entry := locked_entry(document):
        publish(entry)


@transaction.atomic
def set_extra_text(document: Document, text: str, page: int = EXTRA_PAGE) -> None:
    """Make a text searchable beside the pages, in place of any set before."""
    set_extra_texts({document.pk: text}, page)


def set_extra_texts(texts: Mapping[UUID, str], page: int = EXTRA_PAGE) -> None:
    """Do `set_extra_text` for many documents, given by id. Call inside a transaction."""
    entries = locked_entries(texts)
    Passage.objects.filter(entry__in=entries, page=page).delete()
    rows = []
    for entry in entries:
        rows += passages_of(entry, [(page, "\n".join(map(storable, texts[entry.document_id].splitlines())))])
    store_passages(rows)
    publish_all(entries)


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
    """Store pages' texts, each in place of what was stored for that page."""
    store_passages(passages_of(entry, pages))


def passages_of(entry: SearchEntry, pages: Iterable[tuple[int, str]]) -> list[Passage]:
    """Build the rows for `store_passages`. Spelling their words is slow, so do it before taking a lock."""
    return [
        Passage(entry=entry, page=page, text=text, words=indexed_words(text)) for page, text in pages if text
    ]


def store_passages(rows: Sequence[Passage]) -> None:
    Passage.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["entry", "page"], update_fields=["text", "words"]
    )


def publish(entry: SearchEntry) -> None:
    publish_all([entry])


def publish_all(entries: Sequence[SearchEntry]) -> None:
    """Write each entry's names and pages to the index as one text, so that terms may be pages apart."""
    # The caller's copies may have older names.
    documents = Document.with_binned.in_bulk([entry.document_id for entry in entries])
    names = {entry.pk: _names(documents[entry.document_id]) for entry in entries}
    stored = Passage.objects.filter(entry__in=names).order_by("entry", "page").values_list("entry", "words")
    for pk, rows in groupby(stored.iterator(100), itemgetter(0)):
        _publish(pk, names.pop(pk), [words for _entry, words in rows])
    for pk, own in names.items():
        _publish(pk, own, [])
    after_indexing(list(documents.values()))


def _publish(pk: int, names: str, passages: Sequence[str]) -> None:
    pages = [page.partition(RESPELLED) for page in passages]
    # Other spellings come last, so that at a limit they give way to what is printed.
    words = names + "".join(page[0] for page in pages) + "".join(page[2] for page in pages)
    kept = fitting(words)
    update_rows([SearchEntry(pk=pk, words=kept)], "words")
    if len(kept) < len(words):
        SearchEntry.objects.filter(pk=pk, coverage=Coverage.COMPLETE).update(coverage=Coverage.PARTIAL)


def _names(document: Document) -> str:
    names = indexed_words(document.filename) + indexed_words(document.external_id)
    return names + path_words(document.source_path)
