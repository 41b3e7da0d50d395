"""Unpacks a compressed table, after checking that it does not expand beyond the limits."""

import copy
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from django.utils.translation import gettext as _

from core.errors import RefusedError, TooLargeError
from core.text import storable

MAX_BYTES = 512 * 2**20
MAX_SMALL_BYTES = 32 * 2**20  # For a manifest, which has some thousands of rows.
MAX_EXPANSION = 200
ANY_EXPANSION_BELOW = 16 * 2**20
MAX_PARTS = 10_000
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"

_PIECE = 2**20
_CELL = re.compile(rb"<(?:\w{1,20}:)?c[ >/]")
_DAMAGE = (OSError, EOFError, ValueError, OverflowError, RuntimeError, zlib.error, zipfile.BadZipFile)


def not_a_table(name: str) -> RefusedError:
    message = _("“%(file)s” is damaged, locked or not a table. Save it as CSV or XLSX, with no password.")
    return RefusedError("not_a_table", message % {"file": storable(name)})


def allowed_bytes(data: bytes, most: int = MAX_BYTES) -> int:
    """Give the size to which this file may expand."""
    return min(most, max(ANY_EXPANSION_BELOW, len(data) * MAX_EXPANSION))


def unpacked(data: bytes, name: str, most: int = MAX_BYTES) -> bytes:
    """Undo any gzip, and give the bytes of the CSV or workbook. Refuses one that expands beyond `most`."""
    allowed = allowed_bytes(data, most)

    def check(pieces: Iterator[bytes]) -> None:
        size = 0
        for piece in pieces:
            if (size := size + len(piece)) > allowed:
                message = _(
                    "A table may hold %(mb)d MB, and expand to %(times)d times its file. "
                    "Split it into CSV files."
                )
                raise TooLargeError(
                    "table_too_large", message % {"mb": most // 2**20, "times": MAX_EXPANSION}
                )

    try:
        check(iter([data]))
        if data.startswith(GZIP):
            file = gzip.GzipFile(fileobj=io.BytesIO(data))
            check(iter(lambda: file.read(_PIECE), b""))
            file.rewind()
            data = file.read()
        if data.startswith(ZIP):
            check(_workbook_pieces(data))
    except _DAMAGE:
        raise not_a_table(name) from None
    if data.startswith(GZIP):
        raise not_a_table(name)
    return data


def count_cells(workbook: bytes) -> int:
    """Count an XLSX's cell tags, as a quick lower bound. Parsing up to the limit would take minutes."""
    return sum(len(_CELL.findall(piece)) for piece in _workbook_pieces(workbook, "xl/worksheets/"))


def _workbook_pieces(data: bytes, folder: str = "") -> Iterator[bytes]:
    if data.count(b"PK\x01\x02") > MAX_PARTS:  # zipfile builds an object for each.
        raise zipfile.BadZipFile
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part in map(copy.copy, archive.infolist()):
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # zipfile cannot bound the expansion of the other methods.
            if part.filename.startswith(folder):
                part.file_size = 2**62  # The stated size may lie, and a read of a whole part ignores it.
                with archive.open(part) as file:
                    while piece := file.read(_PIECE):
                        yield piece
