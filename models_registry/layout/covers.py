"""Recognising a first page that documents of several templates have in common."""

from collections.abc import Collection, Sequence
from itertools import combinations

from models_registry.layout.outline import Outline

SAME_FROM = 0.7
UNLIKE_BELOW = 0.5


def has_same_first_page(one: Outline, other: Outline) -> bool:
    """Whether both go on after a first page with the same logos and titles, and much the same lines."""
    is_headed_alike = (one.logos, one.titles) == (other.logos, other.titles)
    return (
        bool(one.later and other.later) and is_headed_alike and _likeness(one.lines, other.lines) >= SAME_FROM
    )


def begins_with_cover(document: Outline, classes: Sequence[Sequence[Outline]]) -> bool:
    """Whether two classes have the document's first page, and go on from it in different ways."""
    covered = (
        next((example for example in examples if has_same_first_page(document, example)), None)
        for examples in classes
    )
    return any(
        _likeness(one.later, other.later) < UNLIKE_BELOW
        for one, other in combinations(filter(None, covered), 2)
    )


def _likeness(one: Collection[str], other: Collection[str]) -> float:
    common = len(set(one).intersection(other))
    return common / max(len(one) + len(other) - common, 1)
