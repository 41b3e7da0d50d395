"""Where a document's bytes are stored."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from documents.models import Document
from documents.reading import PREVIEW_SUFFIX, render_page

THUMBNAIL_WIDTH = 160
PAGE_WIDTH = 1400


def original_name(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256}"


def derived_folder(document: Document) -> str:
    """Holds everything made from the original, so that it can be erased as one."""
    return f"derived/{document.pk.hex[:2]}/{document.pk}"


def unlocked_name(document: Document) -> str:
    return f"{derived_folder(document)}/unlocked.pdf"


def stored_bytes(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def readable_bytes(document: Document) -> bytes:
    return stored_bytes(unlocked_name(document) if document.unlocked else original_name(document.sha256))


def page_image(document: Document, page: int, width: int) -> bytes:
    """Drawn by a child process at the first request, then kept. Raises UnreadableError."""
    name = f"{derived_folder(document)}/page-{page}-{width}{PREVIEW_SUFFIX}"
    if default_storage.exists(name):
        return stored_bytes(name)
    image = render_page(readable_bytes(document), page, width)
    default_storage.save(name, ContentFile(image))
    return image
