"""Text from bytes whose encoding nobody stated."""

import re

ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp850",
    "mac-roman",
)
_ACCENT = re.compile(rb"[\x80-\xff]")


def decode_text(data: bytes) -> str | None:
    """Decode Unicode, or Western text from Windows, DOS or an old Mac. None for bytes that are not text."""
    import chardet  # Slow to import, and most commands never need it.

    encoding = chardet.detect(_sample(data), include_encodings=ENCODINGS, compat_names=False)["encoding"]
    return encoding and data.decode(encoding, "replace").lstrip("\ufeff").replace("\x00", "")


def _sample(data: bytes) -> bytes:
    """Start near the first accent, because chardet judges by the start of what it is given."""
    accent = _ACCENT.search(data)
    start = max(0, accent.start() // 4 * 4 - 64) if accent else 0  # In step with UTF-16 and UTF-32.
    sample = data[start : start + 2**18].removesuffix(b"\x1a")  # DOS ends a file with this.
    return sample[:1].lower() + sample[1:]  # chardet takes "BMW…" for a bitmap.
