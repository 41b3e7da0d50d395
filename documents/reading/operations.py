"""Reading, drawing and unlocking, in the child. An operation takes a file and JSON, and returns bytes."""

import ctypes
import io
import json
import math
import mmap
from collections.abc import Callable
from pathlib import Path
from typing import cast

import pypdfium2.raw as raw

from documents.reading.document import read_document
from documents.reading.kinds import Kind
from documents.reading.limits import MAX_PREVIEW_PIXELS, MAX_PREVIEW_SIDE
from documents.reading.notes import write_notes
from documents.reading.opening import open_document as open_document
from documents.reading.result import Problem, UnreadableError
from documents.reading.unpaged import read_unpaged


def read(data: bytes, password: str | None) -> bytes:
    with open_document(data, password) as document:
        return json.dumps(read_document(document, data, password).to_json()).encode()


def read_in_place(_data: bytes, path: str, password: str | None) -> bytes:
    """Only the parts of the file that PDFium touches are loaded."""
    with Path(path).open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    return read(cast(bytes, (ctypes.c_ubyte * len(mapped)).from_buffer(mapped)), password)


def read_text(data: bytes, kind: str) -> bytes:
    return json.dumps(read_unpaged(data, Kind(kind)).to_json()).encode()


def image_pdf(data: bytes) -> bytes:
    from documents.reading import images  # Its libraries are large, and few children need them.

    return images.image_pdf(data)


def enveloped_pdf(data: bytes) -> bytes:
    from documents.reading import envelopes

    return envelopes.enveloped_pdf(data)


def render(data: bytes, number: int, width: int) -> bytes:
    with open_document(data) as document:
        document.init_forms()
        if not 1 <= number <= len(document):
            raise UnreadableError(Problem.DAMAGED)
        page = document[number - 1]
        write_notes(document, page)
        page_width, page_height = page.get_size()
        shape = page_height / page_width
        widest = min(MAX_PREVIEW_SIDE, MAX_PREVIEW_SIDE / shape, math.sqrt(MAX_PREVIEW_PIXELS / shape))
        width = width if width < widest - 1 else max(1, int(widest) - 1)
        # Sizes are rounded up, so aim just under the width.
        scale = min((width - 0.01) / page_width, (MAX_PREVIEW_SIDE - 1) / page_height)
        output = io.BytesIO()
        page.render(scale=scale).to_pil().convert("RGB").save(output, "JPEG", quality=82)
        return output.getvalue()


def unlock(data: bytes, password: str) -> bytes:
    with open_document(data, password) as document:
        output = io.BytesIO()
        document.save(output, flags=raw.FPDF_REMOVE_SECURITY)
        return output.getvalue()


OPERATIONS: dict[str, Callable[..., bytes]] = {
    "read": read,
    "read_in_place": read_in_place,
    "read_text": read_text,
    "image_pdf": image_pdf,
    "enveloped_pdf": enveloped_pdf,
    "render": render,
    "unlock": unlock,
}
