"""pdfminer's fonts, with only the codes that a page prints looked up. Runs in the child."""

import re
from typing import Any

import numpy as np
from pdfminer.cmapdb import FileUnicodeMap
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdftypes import PDFStream, dict_value, resolve1

_SECTION = re.compile(rb"beginbf(char|range)(.*?)endbf\1", re.DOTALL)
_CODE, _TEXT = rb"\s*<((?:[\da-fA-F]{2}){1,4})>", rb"\s*<((?:[\da-fA-F]{2})+)>"
_ENTRY = {b"char": re.compile(_CODE + b"()" + _TEXT), b"range": re.compile(_CODE * 2 + _TEXT)}


class Letters(dict[int, tuple[str, float]]):
    """The text and the width of each of a font's codes."""

    def __init__(self, font: PDFFont) -> None:
        self.font = font

    def __missing__(self, code: int) -> tuple[str, float]:
        try:
            text = self.font.to_unichr(code)
        except PDFUnicodeNotDefined:
            text = f"(cid:{code})"
        return self.setdefault(code, (text, self.font.char_width(code)))


def load_font(resources: PDFResourceManager, reference: Any) -> PDFFont:
    """pdfminer spells out a font's whole table of texts, which may have 65,536. A plain one is kept short."""
    described, number = dict_value(reference), getattr(reference, "objid", None)
    table = resolve1(described.get("ToUnicode"))
    if not isinstance(table, PDFStream) or not (entries := _entries(table.get_data())):
        return resources.get_font(number, described)
    font: Any = resources.get_font(number, described | {"ToUnicode": PDFStream({}, b"")})
    font.unicode_map = _Ranges(entries)
    return font


def _entries(table: bytes) -> list[tuple[bytes, bytes, bytes]]:
    """The first code, any last code and the first text of each entry. None if the table has other forms."""
    entries, sections = [], _SECTION.findall(table)
    if b"begincid" in table or table.count(b"beginbf") != len(sections):
        return []
    for kind, body in sections:
        if _ENTRY[kind].sub(b"", body).strip():
            return []
        entries += _ENTRY[kind].findall(body)
    return entries if all(len(last) in (0, len(first)) for first, last, _text in entries) else []


class _Ranges(FileUnicodeMap):
    def __init__(self, entries: list[tuple[bytes, bytes, bytes]]) -> None:
        super().__init__()
        self._texts = [text for _first, _last, text in entries]
        self._firsts = np.array([int(first, 16) for first, _last, _text in entries])
        self._lasts = np.array([int(last or first, 16) for first, last, _text in entries])

    def get_unichr(self, cid: int) -> str:
        if cid in self.cid2unichr:
            return self.cid2unichr[cid]
        for at in ((self._firsts <= cid) & (cid <= self._lasts)).nonzero()[0]:
            text, size = int(self._texts[at], 16) + cid - int(self._firsts[at]), len(self._texts[at]) // 2
            self.add_cid2unichr(cid, (text % 256**size).to_bytes(size))
        return self.cid2unichr[cid]
