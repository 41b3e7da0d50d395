"""A line cut into a table's lanes, and how much it looks like a row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from documents.fields.extraction.tables.lanes import Cut, Lane
from documents.fields.extraction.tables.tokens import NARROW, VALUES, Strip, Token, kind_of, text_of

# What stands in a row where an amount would.
_INSTEAD = re.compile(
    r"\W*(?:nao\b|sem\b|inclu[is]|isent|grat[iu]|contratad|cobert[oa]\b|ilimitad|conforme|vide|ver\b|a vista"
    r"|n/?[ad]\b|not?\b|none|nil|included|waived|free|see\b|tbd|pend[ie])"
)


@dataclass(eq=False)
class Entry:
    """A line of a table, with the wrapped lines that it has gathered."""

    strips: list[Strip]
    lanes: Sequence[Lane]
    cells: Cut
    more: dict[int, list[list[Token]]] = field(default_factory=dict)  # Each lane's wrapped lines.
    others: dict[str, list[list[Token]]] = field(default_factory=dict)  # The cells on a record's other lines.

    doubtful: bool = False  # It may have taken another's line, or missed one of its own.

    @property
    def top(self) -> float:
        return min(strip.y for strip in self.strips)

    @property
    def bottom(self) -> float:
        return max(strip.y for strip in self.strips)

    @property
    def size(self) -> float:
        return self.strips[0].size

    @cached_property
    def texts(self) -> dict[int, str]:
        return {n: text_of(tokens) for n, tokens in self.cells.items()}

    @cached_property
    def kinds(self) -> dict[int, str]:
        return {n: kind for n, text in self.texts.items() if (kind := kind_of(text))}

    @cached_property
    def fitting(self) -> set[int]:
        """The lanes that hold what the taught rows have there."""
        return {
            n
            for n, kind in self.kinds.items()
            if (self.texts[n] == self.lanes[n].label if self.lanes[n].label else self.lanes[n].accepts(kind))
        }

    @cached_property
    def evidence(self) -> int:
        """The number of dates, amounts, codes and labels that are where they belong."""
        return sum(self.lanes[n].kind in ("code", *VALUES) or bool(self.lanes[n].label) for n in self.fitting)

    @cached_property
    def excused(self) -> set[int]:
        """The lanes that have a dash, or words such as "isento", in place of a value."""
        return {
            n for n, text in self.texts.items() if n not in self.kinds or _INSTEAD.match(text)
        } - self.fitting

    @cached_property
    def misfits(self) -> set[int]:
        """The lanes of dates and amounts that hold something else."""
        return {n for n in self.kinds.keys() - self.fitting - self.excused if self.lanes[n].kind in VALUES}

    @cached_property
    def fullness(self) -> float:
        """The share of the expected lanes that it fills as a row does."""
        expected = {n for n, lane in enumerate(self.lanes) if lane.expected} or self.cells.keys()
        return len(expected & (self.fitting | self.excused | self.more.keys())) / len(expected)

    @cached_property
    def neatness(self) -> float:
        """The share of its cells that line up with their lanes. Prose runs across them instead."""
        neat = 0.0
        for n, tokens in self.cells.items():
            lane, left, right = self.lanes[n], tokens[0].left, tokens[-1].right
            if any(
                other.share(token) == 1 > lane.share(token)
                for other in self.lanes[n + 1 : n + 2]
                for token in tokens[:-1]
            ):
                continue
            if lane.lines_up(left, right, self.size):
                neat += 1
            elif tokens[0].gap > 0.3 and not lane.distance(left, right):
                neat += 0.6
        return neat / len(self.cells)

    @cached_property
    def may_be_row(self) -> bool:
        """Whether it lines up with the lanes and has enough of a row's cells."""
        if self.neatness < 0.55 or any(
            text.endswith(":") for n, text in self.texts.items() if self.lanes[n].name
        ):
            return False
        if len(self.lanes) == 1:
            return bool(self.fitting)
        parted = sum(tokens[0].gap > 0.15 for tokens in self.cells.values())
        if len(self.cells) < 2 or (2 * parted <= len(self.cells) and (self.misfits or self.fullness < 0.75)):
            return False
        valued = any(self.lanes[n].kind in VALUES for n in self.fitting | self.excused)
        # A number and a name can be a row that has no amounts, but not if they are set as a heading is.
        titled = self.neatness < 1 or self.fullness < 0.35 or any(":" in text for text in self.texts.values())
        if titled and not valued and any(lane.expected and lane.kind in VALUES for lane in self.lanes):
            return False
        if any(lane.expected and (lane.kind in ("code", *VALUES) or lane.label) for lane in self.lanes):
            return bool(self.evidence) or any(self.lanes[n].kind in ("code", *VALUES) for n in self.excused)
        return True

    @property
    def amounts(self) -> dict[int, str]:
        return {n: self.texts[n] for n in self.fitting if self.lanes[n].kind == self.kinds[n] == "amount"}

    @property
    def lacks_key(self) -> bool:
        """Whether the table's rows have dates or codes, and this line has none and little else."""
        keys = {n for n, lane in enumerate(self.lanes) if lane.expected and lane.kind in ("code", "date")}
        words = sum(self.lanes[n].kind == "text" for n in self.fitting)
        return (
            bool(keys)
            and not keys & (self.fitting | self.excused)
            and self.fullness < (0.7 if words < 2 else 0.55)
        )

    @property
    def overruns(self) -> bool:
        """Whether a cell runs over a lane that should have its own, or has taken in another's amount."""
        for n, tokens in self.cells.items():
            apart = (one for one in tokens[1:] if one.kind == "amount" and not one.continues)
            least = {"code": NARROW, "text": 2}.get(self.lanes[n].kind, inf)
            if self.lanes[n].name and any(one.gap > least for one in apart):
                return True
        empty = [lane for n, lane in enumerate(self.lanes) if lane.expected and not self.lines(n)]
        spans = [(tokens[0].left, tokens[-1].right) for tokens in self.cells.values()]
        return any(left < (lane.left + lane.right) / 2 < right for lane in empty for left, right in spans)

    def lines(self, lane: int) -> list[list[Token]]:
        """A cell's lines from the top."""
        lines = [*self.more.get(lane, []), *([self.cells[lane]] if lane in self.cells else [])]
        return sorted(lines, key=lambda tokens: (tokens[0].span.line.page, tokens[0].span.middle))

    def take(self, other: "Entry") -> None:
        """Make another line part of this one's cells."""
        self.strips += other.strips
        for n, tokens in other.cells.items():
            if self.lanes[n].wraps:
                self.more.setdefault(n, []).append(tokens)
        self.__dict__.pop("fullness", None)
