"""The words of a page that redaction keeps out of the document's example."""

from collections.abc import Iterator

from documents.models import Document
from documents.privacy import Span, find_spans, list_terms
from documents.privacy.patterns import find_digits
from documents.privacy.terms import find_terms
from documents.storage.positions import PageWords, Word
from documents.teaching import stored_reading


def redacted_words(document: Document, number: int, page: PageWords) -> list[tuple[Word, bool]]:
    """Each word that is masked, wholly or in part, and whether only its digits are."""
    text, starts = "", []
    for before, word in zip((None, *page.words), page.words, strict=False):
        text += "\n" if before and abs(word.bottom - before.bottom) > word.size / 2 else " "
        starts.append(len(text))
        text += word.text
    masked = {place for start, end, _ in _spans(document, number, text) for place in range(start, end)}
    found = []
    for start, word in zip(starts, page.words, strict=True):
        whole = not masked.isdisjoint(range(start, start + len(word.text)))
        if whole or find_digits(word.text, 0, len(word.text)):
            found.append((word, not whole))
    return found


def _spans(document: Document, number: int, text: str) -> Iterator[Span]:
    """Yield the spans of a page's text that redaction masks.

    On a page that was read for matching, only what that reading really lost: a mark must not promise more.
    """
    added, released = document.added_terms, document.released_terms
    reading = stored_reading(document)
    terms = list_terms(reading, added, released) if reading else []
    kept = list(find_terms(text, released))
    for span in find_terms(text, [term.text for term in terms]):
        if not any(hole.start <= span.start and span.end <= hole.end for hole in kept):
            yield span
    yield from find_terms(text, [*added, *(term.text for term in terms if term.kind == "email")])
    if reading is None or all(line.page != number for line in reading.lines):
        yield from (span for span in find_spans(text, added, released) if span.kind != "digits")
