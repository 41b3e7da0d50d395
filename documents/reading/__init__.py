"""A file in, plain data out. PDFium runs only in child processes, so importing this is cheap and safe."""

from documents.reading.client import (
    PREVIEW_SUFFIX,
    PREVIEW_TYPE,
    looks_like_pdf,
    read_file,
    read_pdf,
    recognise_pdf,
    render_page,
    unlock_pdf,
)
from documents.reading.kinds import MEDIA_TYPES, MESSAGES, PAGED, Kind, kind_of
from documents.reading.limits import (
    ENOUGH_CHARACTERS,
    HEAD_BYTES,
    MAX_PAGE_CHARACTERS,
    MAX_PAGES,
    MAX_PAGES_SEARCHED,
    MAX_PICTURES,
    MAX_PREVIEW_PIXELS,
    MAX_TEXT_PAGES,
)
from documents.reading.pool import ReaderUnavailableError
from documents.reading.result import Line, Problem, Reading, UnreadableError

__all__ = [
    "ENOUGH_CHARACTERS",
    "HEAD_BYTES",
    "MAX_PAGES",
    "MAX_PAGES_SEARCHED",
    "MAX_PAGE_CHARACTERS",
    "MAX_PICTURES",
    "MAX_PREVIEW_PIXELS",
    "MAX_TEXT_PAGES",
    "MEDIA_TYPES",
    "MESSAGES",
    "PAGED",
    "PREVIEW_SUFFIX",
    "PREVIEW_TYPE",
    "Kind",
    "Line",
    "Problem",
    "ReaderUnavailableError",
    "Reading",
    "UnreadableError",
    "kind_of",
    "looks_like_pdf",
    "read_file",
    "read_pdf",
    "recognise_pdf",
    "render_page",
    "unlock_pdf",
]
