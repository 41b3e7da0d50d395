"""Text from bytes whose encoding nobody stated."""

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
ENCODINGS = (*_UNICODE, "cp1252", "cp850", "mac-roman")


def decode_text(data: bytes) -> str | None:
    """Decode Unicode, or Western text from Windows, DOS or an old Mac. None for bytes that are not text."""
    import chardet  # Slow to import, and most commands never need it.

    encoding = chardet.detect(
        data[:1].lower() + memoryview(data)[1:],  # It would take "BMG Seguros…" for a bitmap.
        max_bytes=len(data) + 1,
        include_encodings=ENCODINGS,
        compat_names=False,
    )["encoding"]
    return encoding and data.decode(encoding, "replace").lstrip("\ufeff").replace("\x00", "")
