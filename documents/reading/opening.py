"""Opening a PDF, and saying why one does not open. Runs in the child."""

from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading.result import Problem, UnreadableError


@contextmanager
def open_document(data: bytes, password: str | None = None) -> Iterator[pdfium.PdfDocument]:
    """Open a PDF that has at least one page, or raise UnreadableError.

    PDFium sets its error code only when loading fails, and never clears it. pypdfium2 also reads it for a
    file that loaded but has no pages, and so would give that file the fault of an earlier one.
    """
    try:
        secret = password.encode() if password else None
    except UnicodeEncodeError:
        raise UnreadableError(Problem.PASSWORD_NEEDED) from None
    if not (handle := raw.FPDF_LoadMemDocument64(data, len(data), secret)):
        locked = raw.FPDF_GetLastError() == raw.FPDF_ERR_PASSWORD
        raise UnreadableError(Problem.PASSWORD_NEEDED if locked else Problem.DAMAGED)
    document = pdfium.PdfDocument(handle)  # It reads from `data`, which this frame keeps alive.
    try:
        if len(document) < 1:
            raise UnreadableError(Problem.DAMAGED)
        yield document
    finally:
        document.close()
