"""Redact a whole reading: its lines and its metadata."""

from collections.abc import Sequence
from typing import NamedTuple

from core.redacted import NAME_MASK, RedactedLine, RedactedText, Summary
from documents.privacy.finder import find_spans
from documents.privacy.masking import mask_parts, redact_text
from documents.privacy.spans import Kind
from documents.reading.result import Reading


class Term(NamedTuple):
    text: str
    kind: Kind


def summarise(reading: Reading, added: Sequence[str] = (), released: Sequence[str] = ()) -> Summary:
    parts, start = [], 0
    for line in reading.lines:
        parts.append((start, start + len(line.text)))
        start += len(line.text) + 1
    texts = mask_parts(reading.text, find_spans(reading.text, added, released), parts)
    lines = tuple(
        RedactedLine(text, line.page, line.x, line.y, line.font, line.size)
        for text, line in zip(texts, reading.lines, strict=True)
        if text.strip()
    )
    metadata = tuple(
        (key, RedactedText(NAME_MASK) if key == "Author" else redact_text(value, added, released))
        for key, value in reading.metadata
        if "Date" not in key
    )
    return Summary(lines, metadata, reading.pictures)


def list_terms(reading: Reading, added: Sequence[str] = (), released: Sequence[str] = ()) -> list[Term]:
    text = reading.text
    spans = find_spans(text, added, released)
    return list(dict.fromkeys(Term(text[start:end], kind) for start, end, kind in spans if kind != "digits"))
