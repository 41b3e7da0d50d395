"""Replace what was found with masks."""

from collections.abc import Iterable, Sequence

from core.redacted import DIGIT_MASK, NAME_MASK, RedactedText
from documents.privacy.finder import find_spans
from documents.privacy.spans import Span


def redact_text(text: str, added: Sequence[str] = (), released: Sequence[str] = ()) -> RedactedText:
    """Turn each digit into DIGIT_MASK, and each other find, whatever its length, into one NAME_MASK."""
    return mask_parts(text, find_spans(text, added, released), [(0, len(text))])[0]


def mask_parts(text: str, spans: Sequence[Span], parts: Iterable[tuple[int, int]]) -> list[RedactedText]:
    """Mask each (start, end) part of a text. A span over several parts leaves its mask in the first."""
    cells = list(text)
    for start, end, kind in spans:
        length = end - start
        cells[start:end] = [DIGIT_MASK] * length if kind == "digits" else [NAME_MASK] + [""] * (length - 1)
    return [RedactedText("".join(cells[start:end])) for start, end in parts]
