"""What a table's rule holds. All of it is JSON; lengths are in points, and wording is folded."""

import copy
import re
from typing import Any, TypedDict

HIDDEN = "*"
"""Stands for a heading's word that may not be stored."""

TableRule = dict[str, Any]
"""
version      1
page         where it was taught
headings     [Heading], from left to right; none if the table has none
lanes        [LaneRule], the cells of a row's main line
tiers        [Tier], the other lines of a record
shifts       how far right each block of a table without headings stands
across       whether blocks side by side are read across
rises        whether cells are set at the bottom of their row; None if the lesson does not show
interleaved  whether lines with values of their own stand between the rows
totals       whether lines that read like totals are rows
doubtful     whether it misreads its own lesson, so that none of its readings is trusted
rivals       the headings of the teaching document's other tables, each as a list of words
titles       the titles of earlier tables with the same headings, each as a list of words
"""


class Heading(TypedDict):
    words: list[str]
    left: float
    right: float


class LaneRule(TypedDict):
    name: str  # Of the column; "" if nobody asked for this one.
    kind: str
    left: float
    right: float
    heading: int | None
    expected: bool
    label: str
    wraps: str  # What the lesson took from the lines below: "text", labelled "notes" too, or nothing.
    twin: str  # The taught column whose cells it equalled, so that either may have been meant.


class Tier(TypedDict):
    down: float  # From the main line.
    lanes: list[LaneRule]


def count_worded(headings: list[Heading]) -> int:
    """The number of headings that can be recognised."""
    return sum(bool({*heading["words"]} - {HIDDEN}) for heading in headings)


def narrow_table(rule: TableRule, allowed: set[str]) -> TableRule | None:
    """The rule with only these folded words; None if it loses most of its headings."""

    def kept(words: list[str]) -> list[str]:
        return [word for word in words if allowed.issuperset(re.findall(r"[^\W\d_]+", word))]

    narrowed = copy.deepcopy(rule)
    for heading in narrowed["headings"]:
        heading["words"] = [word if kept([word]) else HIDDEN for word in heading["words"]]
    for tier in (narrowed, *narrowed["tiers"]):
        for lane in tier["lanes"]:
            lane["label"] = "".join(kept([lane["label"]]))
    for key in ("rivals", "titles"):
        narrowed[key] = list(filter(None, map(kept, narrowed[key])))
    before, after = (count_worded(one["headings"]) for one in (rule, narrowed))
    return narrowed if 2 * after >= before else None
