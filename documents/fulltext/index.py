"""What the index holds of each document."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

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
    """A filter for documents. It is a union so that each half has its index."""
    entries = SearchEntry.objects.values("document")
    return Q(
        pk__in=entries.filter(coverage__in=INCOMPLETE).union(entries.filter(properties_due=True), all=True)
    )


def after_indexing(documents: Sequence[Document]) -> None:
    """Tell the hooks that searches find these by something else. Call in that change's transaction."""
    for hook in AFTER_INDEXING if documents else ():
        hook(documents)


def open_entry(document: Document) -> None:
    """Make a new document findable by its names, before it has been read."""
    SearchEntry.objects.create(document=document, words=_names(document))
    after_indexing([document])


def locked_entry(document: Document) -> SearchEntry | None:
    """None for a document that has been forgotten. Its own row is locked first, as an erasure does."""
    list(Document.with_binned.select_for_update(no_key=True).filter(pk=document.pk).values_list("pk"))
    return SearchEntry.objects.select_for_update().defer("words").filter(document=document).first()


@transaction.atomic
def refresh_names(document: Document) -> None:
    """Call after changing a document's file name, source path, external id, unit or date."""
    if entry := locked_entry(document):
        publish(entry)


@transaction.atomic
def set_extra_text(document: Document, text: str, page: int = EXTRA_PAGE) -> None:
    """Make a text searchable beside the pages, in place of any set before."""
    if entry := locked_entry(document):
        entry.passages.filter(page=page).delete()
        store_pages(entry, [(page, "\n".join(map(storable, text.splitlines())))])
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
    pages = [
        page.partition(RESPELLED) for page in entry.passages.order_by("page").values_list("words", flat=True)
    ]
    # Other spellings come last, so that at a limit they give way to what is printed.
    words = _names(document) + "".join(page[0] for page in pages) + "".join(page[2] for page in pages)
    kept = fitting(words)
    row = SearchEntry.objects.filter(pk=entry.pk)
    row.update(words=kept)
    if len(kept) < len(words):
        row.filter(coverage=Coverage.COMPLETE).update(coverage=Coverage.PARTIAL)
    after_indexing([document])


def _names(document: Document) -> str:
    names = indexed_words(document.filename) + indexed_words(document.external_id)
    return names + path_words(document.source_path)
