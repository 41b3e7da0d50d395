"""Text from bytes whose encoding nobody stated."""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_HEAD = 4096
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF8_ACCENT = re.compile(rb"\xc3[\x87\xa0-\xa9\xac-\xbc]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def decode_text(data: bytes) -> str | None:
    """UTF-8, UTF-16, UTF-32 or Windows-1252. None for bytes that are not text."""
    text = _decode(data).lstrip("\ufeff")
    head = text[:_HEAD]
    return None if len(_CONTROL.findall(head)) > 1 + len(head) // 100 else text.replace("\x00", "")


def _decode(data: bytes) -> str:
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    head = data[:_HEAD]
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if head[start::2].count(0) > len(head) * 0.4:
            return data.decode(encoding, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        if not _UTF8_ACCENT.search(data):
            return data.decode("cp1252", "replace")
    # Old systems append rows in one encoding to a file in the other.
    mixed = data.decode("utf-8", "surrogateescape")
    return _STRAY_BYTE.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), mixed)
