"""Replace what was found with masks."""

import string
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from core.redacted import DIGIT_MASK, NAME_MASK, RedactedText
from documents.privacy.finder import Search
from documents.privacy.patterns import unusual_digits
from documents.privacy.repeats import People
from documents.privacy.spans import Span
from documents.privacy.words import Words


def redact_text(text: str, added: Sequence[str] = (), released: Sequence[str] = ()) -> RedactedText:
    """Turn each digit into DIGIT_MASK, and each other find, whatever its length, into one NAME_MASK."""
    search = Search(Words(text), added, released)
    return mask_parts(mask_digits(text), search.without_digits(People(search.names())), [(0, len(text))])[0]


def mask_digits(text: str) -> str:
    """Mask every digit at once, which is far quicker than with a span for each number. No index moves."""
    for digit in string.digits + unusual_digits(text):
        text = text.replace(digit, DIGIT_MASK)
    return text


def mask_parts(text: str, spans: Sequence[Span], parts: Iterable[tuple[int, int]]) -> list[RedactedText]:
    """Mask each (start, end) part of a text. A span over several parts leaves its mask in the first.

    The spans are sorted, and do not overlap.
    """
    masked, ends = [], [span.end for span in spans]
    for start, end in parts:
        done, at = "", bisect_right(ends, start)
        while at < len(spans) and spans[at].start < end:
            first, last, kind = spans[at]
            done += text[start:first]
            if kind == "digits":
                done += DIGIT_MASK * (min(last, end) - max(first, start))
            elif first >= start:
                done += NAME_MASK
            start, at = last, at + 1
        masked.append(RedactedText(done + text[start:end]))
    return masked
