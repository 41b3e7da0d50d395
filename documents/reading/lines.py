"""A page's printed text as lines with their place and type. Runs in the child."""

import ctypes
import math
import re
from collections.abc import Callable
from functools import partial
from itertools import compress

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading import calls
from documents.reading.cleaning import HYPHEN_MARK, clean_text, join_spaced_letters, may_be_spaced
from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.orientation import direction
from documents.reading.result import Line

# PDFium runs hyphenated lines together. A broken word stays whole, on the line where it began.
_LINE = re.compile(rf"\S[^\r\n{HYPHEN_MARK}]*(?:{HYPHEN_MARK}\S*)?")
_SUBSET_PREFIX = re.compile(r"^(?:[A-Z]{6}\+)+")
_SAMPLES = 40
_FONT_BYTES = 256
_TextBuffer = ctypes.c_ushort * (2 * MAX_PAGE_CHARACTERS + 1)  # Each new length would make a new class.


def points(value: float) -> float:
    """Round to a tenth. `round(value, 1)` is several times slower, since it goes through decimal digits."""
    tenths = value * 10
    return round(tenths) / 10 if math.isfinite(tenths) else 0.0


class PageText:
    """A page's text, valid while the page is open. An index into `text` is also PDFium's index."""

    def __init__(
        self,
        page: pdfium.PdfPage,
        number: int,
        left: float,
        top: float,
        textpage: pdfium.PdfTextPage | None = None,
    ) -> None:
        self._textpage = textpage or page.get_textpage()
        self._raw = self._textpage.raw
        self._font_buffer = ctypes.create_string_buffer(_FONT_BYTES)
        self._matrix = raw.FS_MATRIX()
        self._font_names: dict[bytes, str] = {}
        self.text = self._read_characters()
        self.lines: list[Line] = []
        self._starts: list[int] = []
        x, y = ctypes.c_double(), ctypes.c_double()
        to_x, to_y, spaced = ctypes.byref(x), ctypes.byref(y), may_be_spaced(self.text)
        for match in _LINE.finditer(self.text):
            start, text = match.start(), match[0]
            if spaced and may_be_spaced(text):
                text = join_spaced_letters(text, partial(self._gap, start))
            if text := clean_text(text):
                calls.char_origin(self._raw, start, to_x, to_y)
                across, down, size = points(x.value - left), points(top - y.value), points(self._size(start))
                self.lines.append(Line(text, number, across, down, self._font(start), size))
                self._starts.append(start)

    def level_lines(self) -> list[Line]:
        return self._lines_where(lambda start: not direction(self._textpage, start))

    def invisible_lines(self) -> list[Line]:
        return self._lines_where(self._is_invisible)

    def unmapped_share(self) -> float:
        """The share of characters for which the font names no Unicode value."""
        sample = self._sample()
        return sum(calls.char_is_unmapped(self._raw, i) == 1 for i in sample) / (len(sample) or 1)

    def is_ocr_layer(self) -> bool:
        sample = self._sample()
        return 2 * sum(map(self._is_invisible, sample)) > len(sample)

    def _lines_where(self, holds: Callable[[int], bool]) -> list[Line]:
        return list(compress(self.lines, map(holds, self._starts)))

    def _is_invisible(self, index: int) -> bool:
        item = raw.FPDFText_GetTextObject(self._raw, index)
        return bool(item) and raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE

    def _sample(self) -> list[int]:
        indexes = range(0, len(self.text), len(self.text) // _SAMPLES + 1)
        return [index for index in indexes if self.text[index] not in " \r\n"]

    def _read_characters(self) -> str:
        count = min(self._textpage.count_chars(), MAX_PAGE_CHARACTERS)
        buffer = _TextBuffer()
        written = raw.FPDFText_GetText(self._raw, 0, count, buffer) - 1
        text = ctypes.string_at(buffer, 2 * max(written, 0)).decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text
        # The quick call leaves some characters out, which would shift every later index.
        return "".join(map(self._character, range(count)))

    def _character(self, index: int) -> str:
        code = calls.char_unicode(self._raw, index)
        if code == 2 and raw.FPDFText_IsHyphen(self._raw, index):
            return HYPHEN_MARK
        return chr(code) if code < 0x110000 else "\0"

    def _font(self, index: int) -> str:
        buffer = self._font_buffer
        length = calls.char_font(self._raw, index, buffer, _FONT_BYTES, None)
        name = buffer.value if 0 < length <= _FONT_BYTES else b""
        if name not in self._font_names:
            self._font_names[name] = _SUBSET_PREFIX.sub("", clean_text(name.decode(errors="ignore")))
        return self._font_names[name]

    def _size(self, index: int) -> float:
        """A character's size as printed. Many programs set a font of size 1 and scale it with the matrix."""
        matrix = self._matrix
        calls.char_matrix(self._raw, index, ctypes.byref(matrix))
        a, b = matrix.a, matrix.b
        # Measured across the baseline, so that slanting a font does not enlarge it.
        scale = (a * matrix.d - b * matrix.c) / (math.hypot(a, b) or 1)
        return abs(calls.char_font_size(self._raw, index) * scale)

    def _gap(self, start: int, first: int, second: int) -> float:
        """The room between two characters of a line, in ems."""
        a, b = (self._textpage.get_charbox(start + index, loose=True) for index in (first, second))
        return max(b[0] - a[2], a[0] - b[2], b[1] - a[3], a[1] - b[3]) / (self._size(start + first) or 1)
