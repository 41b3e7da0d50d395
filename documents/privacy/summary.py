"""Redact a whole reading: its lines and its metadata."""

from collections.abc import Sequence
from typing import NamedTuple

from core.redacted import NAME_MASK, RedactedLine, RedactedText, Summary
from core.text import name_key
from documents.privacy.editions import find_editions
from documents.privacy.finder import Search, with_digits
from documents.privacy.masking import mask_digits, mask_parts, redact_text
from documents.privacy.metadata import (
    SOFTWARE_KEYS,
    STANDARD_KEYS,
    names_author,
    search_metadata,
    without_versions,
)
from documents.privacy.repeats import People
from documents.privacy.spans import Kind, Span
from documents.privacy.words import Words
from documents.reading.result import Reading
from documents.reading.services import added_by_services


class Term(NamedTuple):
    """Something that will be masked, as printed."""

    text: str
    kind: Kind


class _Found(NamedTuple):
    key: str
    text: str
    spans: list[Span]
    """Without the digits."""


def summarise(reading: Reading, added: Sequence[str] = (), released: Sequence[str] = ()) -> Summary:
    """The reading as the registry may see it. Lines that redaction leaves empty are dropped."""
    body, *entries = _search_reading(reading, added, released)
    parts, start = [], 0
    for line in reading.lines:
        parts.append((start, end := start + len(line.text)))
        start = end + 1
    masked, foreign = mask_parts(mask_digits(body.text), body.spans, parts), added_by_services(reading.lines)
    lines = [
        RedactedLine(RedactedText(kept), line.page, line.x, line.y, line.font, line.size, is_foreign)
        for text, line, is_foreign in zip(masked, reading.lines, foreign, strict=True)
        if (kept := text.strip())
    ]
    metadata = tuple((_redact_key(entry.key), _redact_value(*entry)) for entry in entries)
    own = [line for line, is_foreign in zip(reading.lines, foreign, strict=True) if not is_foreign]
    return Summary(tuple(lines), metadata, reading.pictures, reading.scanned, find_editions(own))


def list_terms(reading: Reading, added: Sequence[str] = (), released: Sequence[str] = ()) -> list[Term]:
    """What `summarise` masks, digits aside: each thing once, in order of appearance."""
    terms: dict[str, Term] = {}
    for _, text, spans in _search_reading(reading, added, released):
        for start, end, kind in spans:
            if printed := " ".join(text[start:end].split()):
                terms.setdefault(name_key(printed), Term(printed, kind))
    return list(terms.values())


def _redact_key(key: str) -> str:
    """Redact a key that is not a standard one, since a PDF's maker can write anything in it."""
    return key if key in STANDARD_KEYS else str(redact_text(key))


def _redact_value(key: str, text: str, spans: list[Span]) -> RedactedText:
    if names_author(key):
        return RedactedText(NAME_MASK)
    if key.lower() in SOFTWARE_KEYS:
        return mask_parts(text, without_versions(text, with_digits(text, spans)), [(0, len(text))])[0]
    return mask_parts(mask_digits(text), spans, [(0, len(text))])[0]


def _search_reading(reading: Reading, added: Sequence[str], released: Sequence[str]) -> list[_Found]:
    """The finds in the text, then in each metadata entry. A person found in one is sought in all."""
    searches = [
        ("", Search(Words(reading.text), added, released)),
        *search_metadata(reading.metadata, added, released),
    ]
    people = People(name for _, search in searches for name in search.names())
    found = []
    for key, search in searches:
        spans = [Span(0, len(search.text), "name")] if names_author(key) else search.without_digits(people)
        found.append(_Found(key, search.text, spans))
    return found
