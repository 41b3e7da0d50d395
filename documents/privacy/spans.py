"""Stretches of text to mask."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal["name", "email", "address", "plate", "chassis", "digits", "term"]


class Span(NamedTuple):
    """`text[start:end]` is masked."""

    start: int
    end: int
    kind: Kind


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Sort spans and join those that overlap, under the kind of the first."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=span.end)
    return merged
