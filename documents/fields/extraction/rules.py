"""What a rule holds, and how wording is taken out of one.

All of it is JSON. Lengths are in points, and wording is folded: in lower case and without accents.
"""

import copy
import re
from typing import Any, Literal, NotRequired, TypedDict

from core.text import aligned_key

Rule = dict[str, Any]  # {"version": 2, "spots": [Spot], "pages": int}. Version 1 lacks what is not required.
Heading = dict[str, float]  # Its words, and how squarely each stands over the column.
Side = Literal["before", "after", "offset"]


class Context(TypedDict):
    """What tells one occurrence of a label from another."""

    page: int
    left: float
    near: list[tuple[str, int, float]]  # A phrase, how many lines down, and how far right.


class Anchor(TypedDict):
    """A label and the way from it to the value."""

    label: str
    opens: bool  # No word precedes it in its cell.
    closes: bool  # No word follows it in its cell.
    side: Side  # Before or after the value in one cell, or else at an offset.
    skip: int  # Values (for text, words) between the two in that cell.
    left: float  # Of the value, from the label's left.
    right: float
    down: float
    strength: float
    decides: bool  # Otherwise it corroborates, or stands in where a doubtful label is absent.
    context: Context
    rivals: list[Context]  # Of the label's other occurrences.
    first: NotRequired[bool]  # Others follow it, so the first may be the one meant, whatever is around it.
    last: NotRequired[bool]  # No like occurrence follows, so the last of several may be the one meant.
    passes: NotRequired[int]  # Cells between the two, where they share a line.


class Grid(TypedDict):
    """The headings over the value's row."""

    headings: list[Heading]
    at: int
    key: NotRequired[tuple[int, int]]  # The column that counts the rows, and this row's number.
    first: NotRequired[bool]  # The row is the first, and a record: it starts with a code or a date.


class Shape(TypedDict):
    """The form of the taught value. Its text is never kept."""

    digits: bool
    letters: bool
    words: int  # Zero unless only their number tells where the text ends.
    lead: str  # What touches it: a punctuation mark, "a" for a letter or digit, or "".
    tail: str
    opens: bool
    stop: str  # What ends a text before its cell does.
    wraps: bool
    flanked: NotRequired[bool]  # Its label wraps too. Otherwise text under the label starts a new row.
    covered: bool  # Another cell lies right under it.
    beside: NotRequired[list[str]]  # The kinds of thing next to it that are not part of it, such as "mark".


class Spot(TypedDict):
    """One occurrence of the taught value."""

    page: int
    shape: Shape
    anchors: list[Anchor]
    sure: bool  # The label is the template's, so without it there is no value.
    wording: list[str]  # Phrases around it, which are never the value.
    grid: NotRequired[Grid]
    spare: NotRequired[bool]  # The lesson had better places for the value, so this one only stands by.


def words_in(text: str) -> set[str]:
    """A text's folded words, as `narrow` takes them."""
    return set(re.findall(r"[^\W\d_]+", aligned_key(text)))


def narrow(rule: Rule, allowed: set[str]) -> Rule | None:
    """The rule with only the phrases made of these folded words; None if it loses every main label."""

    def stays(phrase: str) -> bool:
        return allowed.issuperset(re.findall(r"[^\W\d_]+", phrase))

    spots = [spot for spot in copy.deepcopy(rule["spots"]) if stays(spot["anchors"][0]["label"])]
    for spot in spots:
        spot["wording"] = list(filter(stays, spot["wording"]))
        spot["anchors"] = [anchor for anchor in spot["anchors"] if stays(anchor["label"])]
        if not stays(spot["shape"]["stop"]):
            spot["shape"]["stop"] = ""
        if grid := spot.get("grid"):
            grid["headings"] = [{word: own[word] for word in filter(stays, own)} for own in grid["headings"]]
            if not grid["headings"][grid["at"]]:
                del spot["grid"]
        for anchor in spot["anchors"]:
            for context in (anchor["context"], *anchor["rivals"]):
                context["near"] = [near for near in context["near"] if stays(near[0])]
    return {**rule, "spots": spots} if spots else None
