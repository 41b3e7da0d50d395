"""The calling process's side of each operation."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from documents.reading.kinds import (
    IMAGES,
    MESSAGES,
    PAGED,
    Kind,
    is_other_image,
    kind_by_content,
    shows_pdf,
)
from documents.reading.kinds import looks_like_pdf as looks_like_pdf
from documents.reading.limits import IMAGE_SECONDS, IN_PLACE_FROM_BYTES, OCR_SECONDS, TIME_LIMIT_SECONDS
from documents.reading.pool import Pool
from documents.reading.result import Problem, Reading, UnreadableError

PREVIEW_TYPE = "image/jpeg"
PREVIEW_SUFFIX = ".jpg"

_HEADER = b"%PDF-"
_pool = Pool()
start_reader = _pool.start_early


def as_pdf(data: bytes) -> bytes:
    """The PDF of an image or an envelope; any other file as it is. Raises UnreadableError."""
    kind = kind_by_content(data)
    if kind in IMAGES:
        return _pool.run("image_pdf", data, {}, IMAGE_SECONDS)
    return _pool.run("enveloped_pdf", data, {}) if kind is Kind.ENVELOPE else data


def read_pdf(data: bytes, password: str | None = None) -> Reading:
    """Read the start of a document. A bad file sets `problem`; it never raises."""
    try:
        return Reading.from_json(json.loads(run_on_pdf("read", data, password=password)))
    except UnreadableError as error:
        return Reading(problem=error.problem)


def read_file(data: bytes | Path, kind: Kind, password: str | None = None) -> Reading:
    """As `read_pdf`, for any kind of file. A path spares a large PDF being copied, and may raise OSError."""
    if isinstance(data, Path):
        if kind in PAGED and (reading := _read_in_place(data, password)):
            return reading
        data = data.read_bytes()
    if kind in PAGED or not data:
        try:
            return read_pdf(as_pdf(data), password)
        except UnreadableError as error:
            return Reading(problem=error.problem)
    try:
        return Reading.from_json(json.loads(_pool.run("read_text", data, {"kind": kind})))
    except UnreadableError as error:
        return Reading(problem=Problem.WRONG_CONTENT if error.problem is Problem.DAMAGED else error.problem)


def _read_in_place(path: Path, password: str | None) -> Reading | None:
    if path.stat().st_size < IN_PLACE_FROM_BYTES:
        return None
    with path.open("rb") as file:
        if file.read(len(_HEADER)) != _HEADER:
            return None
    try:
        reply = _pool.run("read_in_place", b"", {"path": str(path.absolute()), "password": password})
    except UnreadableError as error:
        # A child that could not open the file says "damaged" too.
        return None if error.problem is Problem.DAMAGED else Reading(problem=error.problem)
    return Reading.from_json(json.loads(reply))


def recognise_pdf(data: bytes, reading: Reading, password: str | None = None) -> Reading:
    """Put what OCR sees in place of a reading's text. A failure sets `problem`; it never raises.

    Where OCR finds only a cover, the text pages are read and `scanned` stays false.
    """
    try:
        seen = Reading.from_json(json.loads(_run_ocr("recognise", as_pdf(data), password=password)))
    except UnreadableError as error:
        return replace(reading, lines=(), pictures=(), problem=error.problem)
    return replace(seen, metadata=reading.metadata, page_count=reading.page_count)


def recognise_pages(data: bytes, pages: Sequence[int]) -> dict[int, str]:
    """The words that each page (from 1) shows and its text lacks. Raises UnreadableError."""
    return dict(zip(pages, json.loads(_run_ocr("recognise_pages", data, numbers=pages)), strict=True))


def recognise_words(data: bytes, page: int) -> bytes:
    """A scanned page's words with their boxes, for `boxes.from_json`. Raises UnreadableError."""
    return _run_ocr("scanned_words", data, number=page)


def _run_ocr(operation: str, data: bytes, **arguments: Any) -> bytes:
    # The child stops Tesseract itself, so it gets longer than Tesseract does.
    seconds = OCR_SECONDS + TIME_LIMIT_SECONDS
    return run_on_pdf(operation, data, seconds=seconds, allowed=OCR_SECONDS, **arguments)


def read_properties(data: bytes, kind: Kind) -> tuple[list[str], bool]:
    """The lines that a file holds apart from its pages, and whether they could all be read."""
    if kind in (Kind.TEXT, *MESSAGES, *IMAGES):
        return [], True
    run = run_on_pdf if kind is Kind.PDF else run_in_child
    try:
        lines, whole = json.loads(run("properties", data, kind=kind))
    except UnreadableError:
        return [], False
    return lines, whole


def render_page(data: bytes, page: int, width: int) -> bytes:
    """Draw a page (from 1) at `width` pixels, or narrower where the pixel limits demand it."""
    if width < 1:
        raise ValueError("A preview is at least one pixel wide.")
    return run_on_pdf("render", data, number=page, width=width)


def unlock_pdf(data: bytes, password: str) -> bytes:
    """Make a copy that opens without a password."""
    return run_on_pdf("unlock", as_pdf(data), password=password)


def run_in_child(operation: str, data: bytes, **arguments: Any) -> bytes:
    """Run one of the child's operations on a file of any kind. Raises UnreadableError."""
    return _pool.run(operation, data, arguments)


def run_on_pdf(operation: str, data: bytes, *, seconds: float | None = None, **arguments: Any) -> bytes:
    """Run one of the child's operations. Raises UnreadableError."""
    if not data:
        raise UnreadableError(Problem.EMPTY_FILE)
    if not shows_pdf(data):
        raise UnreadableError(Problem.UNSUPPORTED_IMAGE if is_other_image(data) else Problem.NOT_A_PDF)
    # PDFium itself skips only 1,024 bytes of junk.
    return _pool.run(operation, data[data.index(_HEADER) :], arguments, seconds)
