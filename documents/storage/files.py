"""Where a document's bytes are stored."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from core.locks import lock_until_commit
from core.threads import PREVIEWS
from documents.models import Document
from documents.reading import CONVERTED, PREVIEW_SUFFIX, ReaderUnavailableError, as_pdf, render_page

THUMBNAIL_WIDTH = 160
PAGE_WIDTH = 1400


def original_name(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256}"


def derived_folder(document: Document) -> str:
    """The folder of everything made from a document's original, which can so be erased as one."""
    return f"derived/{document.pk.hex[:2]}/{document.pk}"


def unlocked_name(document: Document) -> str:
    return f"{derived_folder(document)}/unlocked.pdf"


def stored_bytes(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def readable_name(document: Document) -> str:
    """The name of the stored file to read. An image's or envelope's PDF is made at the first call, and kept.

    Raises UnreadableError if it cannot be made.
    """
    if document.unlocked:
        return unlocked_name(document)
    if document.kind not in CONVERTED:
        return original_name(document.sha256)
    if not default_storage.exists(name := f"{derived_folder(document)}/pages.pdf"):
        keep_derived(document, name, as_pdf(stored_bytes(original_name(document.sha256))))
    return name


def readable_bytes(document: Document) -> bytes:
    return stored_bytes(readable_name(document))


def readable_source(document: Document) -> bytes | Path:
    """The file's path if the storage is a folder, and otherwise its bytes."""
    try:
        return Path(default_storage.path(readable_name(document)))
    except NotImplementedError:
        return readable_bytes(document)


def page_image(document: Document, page: int, width: int) -> bytes:
    """Return a page's picture, which a child process draws at the first request. Raises UnreadableError."""
    name = f"{derived_folder(document)}/page-{page}-{width}{PREVIEW_SUFFIX}"
    if default_storage.exists(name):
        return stored_bytes(name)
    with reader_turn():
        image = render_page(readable_bytes(document), page, width)
    keep_derived(document, name, image)
    return image


@contextmanager
def reader_turn() -> Iterator[None]:
    """Take one of the threads that may wait for a PDF reader, so that slow files cannot take them all."""
    with PREVIEWS.held() as allowed:
        if not allowed:
            raise ReaderUnavailableError("Every PDF reader is busy with a slow file.")
        yield


def keep_derived(document: Document, name: str, data: bytes) -> None:
    """Store a file made from the original. Raises FileNotFoundError if the document has been erased."""
    row = Document.with_binned.filter(pk=document.pk)
    if row.exists():
        default_storage.save(name, ContentFile(data))
    # An erasure that commits after this check finds the file; one that came before it may not have.
    if not row.exists():
        delete_derived(document)
        raise FileNotFoundError(name)


def delete_derived(document: Document) -> None:
    folder = derived_folder(document)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)
    _drop_empty_parent(folder)


def lock_original(sha256: str) -> None:
    """Lock these bytes until the transaction ends, so that nobody else stores or deletes them."""
    lock_until_commit(int(sha256[:15], 16))


@transaction.atomic
def delete_unused_original(sha256: str) -> None:
    lock_original(sha256)
    if not Document.with_binned.filter(sha256=sha256).exists():
        default_storage.delete(original_name(sha256))
        _drop_empty_parent(original_name(sha256))


def _drop_empty_parent(name: str) -> None:
    with suppress(OSError):  # A storage refuses to delete a folder that holds anything.
        default_storage.delete(name.rpartition("/")[0])
