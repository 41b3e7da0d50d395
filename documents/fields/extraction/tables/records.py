"""Gather the lines under a table's headings into records: a main line, its wrapped lines and its tiers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from statistics import median

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.lanes import Lane, cut
from documents.fields.extraction.tables.tokens import VALUES, is_note
from documents.fields.extraction.tables.totals import says_total

Tiers = Sequence[tuple[float, list[Lane]]]

_REACH = 20  # Lines between a record's main line and another.

_UNFINISHED = re.compile(r"(?:[,/&-]| (?:d[aeo]s?|e|ou|a|por|para|com|em|of|and|or))$")
# Shares of the font's size.
_HALF = 0.8  # Closer lines are beside one another, as figures are beside text that is centred on them.
_LEADING = 1.75  # The most between two lines of one cell.
_NOISE = 0.11  # Gaps that differ by less are equal.


def merge_halves(entries: Sequence[Entry]) -> list[Entry]:
    """Join lines that fill different lanes at nearly one height."""
    merged: list[Entry] = []
    for entry in entries:
        last = merged[-1] if merged else None
        if last and entry.top - last.bottom < 0.8 * entry.size and not last.cells.keys() & entry.cells.keys():
            cells = dict(sorted((last.cells | entry.cells).items()))
            merged[-1] = Entry(last.strips + entry.strips, last.lanes, cells)
        else:
            merged.append(entry)
    return merged


def gather(entries: Sequence[Entry], tiers: Tiers, ceiling: float | None, rises: bool | None) -> list[Entry]:
    """Let rows take their wrapped lines and tiers, and return the entries left.

    `ceiling` is where the headings end, and `rises` says whether cells wrap upwards.
    """
    owners = _tier_lines(entries, tiers)
    wrapped = _join_wrapped(entries, set(owners), ceiling, rises)
    for line, (row, tier) in owners.items():
        row.strips += line.strips
        for n, tokens in tier.cells.items():
            row.others.setdefault(tier.lanes[n].name, []).append(tokens)
    return [entry for entry in entries if entry not in wrapped and entry not in owners]


def _tier_lines(entries: Sequence[Entry], tiers: Tiers) -> dict[Entry, tuple[Entry, Entry]]:
    """For each of the records' other lines, its main line and its own cells."""
    owners: dict[Entry, tuple[Entry, Entry]] = {}
    for at, row in enumerate(entries):
        if row in owners or not _is_main(row):
            continue
        for down, lanes in tiers:
            lines = entries[at + 1 : at + 1 + _REACH] if down > 0 else entries[max(at - _REACH, 0) : at][::-1]
            options = []
            for line in lines:
                tier = _as_tier(line, lanes)
                off = abs(line.top - row.top - down) / row.size
                own, fit = _fit(line, tier), _fit(tier, line)
                if _is_main(line) and line not in owners and (own > fit or (own == fit and off > 0.5)):
                    break
                if line not in owners and off < 8 and _is_tier(tier):
                    options.append((fit - 0.1 * off, line, tier))
            if options:
                _, line, tier = max(options, key=lambda option: option[0])
                owners[line] = (row, tier)
                owners |= _wrapped_tier(entries, line, row, tier, [row.top + down for down, _ in tiers])
            else:
                row.doubtful |= any(lane.expected and lane.name for lane in lanes)
    return owners


def _as_tier(line: Entry, lanes: Sequence[Lane]) -> Entry:
    """A line cut into a tier's lanes, which follow their label if it has moved."""
    strip = line.strips[0]
    if labelled := next((lane for lane in lanes if lane.label), None):
        words = labelled.label.split()
        texts = [token.text for token in strip.tokens]
        if starts := [at for at in range(len(texts)) if texts[at : at + len(words)] == words]:
            by = min((strip.tokens[at].left - labelled.left for at in starts), key=abs)
            lanes = [lane.shifted(by) for lane in lanes]
    return Entry([strip], lanes, cut(strip, lanes))


def _wrapped_tier(
    entries: Sequence[Entry], line: Entry, row: Entry, tier: Entry, others: Sequence[float]
) -> dict[Entry, tuple[Entry, Entry]]:
    """The lines on which the text of a tier goes on."""
    lines = {}
    for below in entries[entries.index(line) + 1 :]:
        more = Entry(below.strips[:1], tier.lanes, cut(below.strips[0], tier.lanes))
        texts = all(
            n in tier.cells and tier.lanes[n].kind == "text" and tier.lanes[n].wraps for n in more.cells
        )
        opens = more.cells[min(more.cells)][0].span.text[0].islower() or all(
            abs(below.top - y) > 2 for y in others
        )
        if (
            below.top - line.bottom > 1.35 * row.size
            or _is_main(below)
            or not (texts and opens)
            or more.neatness < 1
        ):
            break
        if any(tier.lanes[n].label or ":" in text for n, text in more.texts.items()):
            break
        lines[below], line = (row, more), below
    return lines


def _is_main(entry: Entry) -> bool:
    return entry.may_be_row and entry.fullness > 0.6 and len(entry.misfits) < max(entry.evidence, 1)


def _is_tier(tier: Entry) -> bool:
    labelled = all(n in tier.fitting for n, lane in enumerate(tier.lanes) if lane.label)
    total = any(map(says_total, tier.texts.values())) and not any(lane.label for lane in tier.lanes)
    return labelled and bool(tier.fitting) and tier.neatness > 0.55 and not total


def _fit(entry: Entry, rival: Entry) -> float:
    """How well a line is explained when it is cut one way rather than another."""
    return entry.fullness * entry.neatness * len(entry.fitting) / max(len(entry.cells), len(rival.cells))


def _join_wrapped(
    entries: Sequence[Entry], barred: set[Entry], ceiling: float | None, rises: bool | None
) -> set[Entry]:
    """Let rows take their wrapped lines, and return those. `rises`: whether cells wrap upwards."""
    return _Wrapper(entries, barred, ceiling, rises).join() if entries else set()


def spills_over(row: Entry, line: Entry) -> bool:
    """Whether a line at the top of a page goes on from the last row of the page before."""
    if len(row.lanes) != len(line.lanes) or line.neatness < 1 or line.amounts or not _may_wrap(line):
        return False
    texts = all(row.kinds.get(n) == "text" for n in line.cells)
    return texts and (_reads_on(row, line) or min(line.cells) > min(row.cells))


class _Wrapper:
    """Gives wrapped lines to their rows, whether cells are set at the top, the middle or the bottom."""

    def __init__(
        self, entries: Sequence[Entry], barred: set[Entry], ceiling: float | None, rises: bool | None
    ) -> None:
        self.entries, self.barred = entries, barred
        between = (lower.top - upper.bottom for upper, lower in pairwise(entries))
        self.gaps = [inf if ceiling is None else entries[0].top - ceiling, *between, inf]  # Above each line.
        marks = [at for at, entry in enumerate(entries) if entry.may_be_row and entry not in barred]
        rows = [entries[at] for at in marks] or entries
        self.size, wobble = median(row.size for row in rows), median(row.strips[0].wobble for row in rows)
        self.exact = wobble < 0.01 * self.size
        self.noise = max(_NOISE * self.size, 3 * wobble)
        self.apart = _row_gap(
            self.gaps, [at for at in marks if entries[at].evidence > 1 or entries[at].fullness == 1]
        )
        self.marks = [at for at in marks if not self._hangs_on(at)]
        self.widths = _widths([entries[at] for at in self.marks])
        self.taught, self.rises = rises is not None, _rises(entries, self.marks) if rises is None else rises
        # Where some lines are closer than rows are, a line at the rows' distance has not wrapped.
        closer = any(_HALF * self.size < gap < self.apart - self.noise for gap in self.gaps[1:])
        self.padded = closer and self.apart > 1.35 * self.size

    def join(self) -> set[Entry]:
        taken: set[Entry] = set()
        stops = {self.entries[at] for at in self.marks} | self.barred
        for step in (-1, 1) if self.rises else (1, -1):
            for mark in self.marks:
                row, at = self.entries[mark], mark + step
                while (
                    0 <= at < len(self.entries)
                    and (line := self.entries[at]) not in stops
                    and line not in taken
                ):
                    if not self._wraps(row, at, step):
                        break
                    row.take(line)
                    taken.add(line)
                    at += step
        return taken

    def _wraps(self, row: Entry, at: int, step: int) -> bool:
        """Whether the line `at` is part of a row that lies above it (`step` 1) or below it (-1)."""
        line = self.entries[at]
        gap, beyond = (self.gaps[at], self.gaps[at + 1])[::step]
        upper, lower = (self.entries[at - step], line)[::step]
        if gap > _LEADING * self.size or abs(line.size - row.size) > 0.35 * row.size or not _may_wrap(line):
            return False
        if gap <= _HALF * self.size:
            return True
        tight, reads_on = gap < self.apart - self.noise, _reads_on(upper, lower)
        # A section's heading stands in one of the first lanes, or else further off.
        inward = min(line.cells) - min(row.cells) + (gap < 1.3 * self.size + self.noise * (not self.exact))
        margin = max(
            self.noise * (2 if reads_on or (inward > 1 and not self.exact) else 1),
            (self.apart - beyond) / 2 if tight else 0,
        )
        if gap > beyond + margin and beyond > _HALF * self.size:
            return False
        if _is_title(line, row, tight) or (self.exact and not tight and line.size > 1.08 * row.size):
            return False
        goes_on = _goes_on(upper, lower, self.widths) or (
            inward > 1 and all(row.kinds.get(n) == "text" for n in line.cells)
        )
        if tight:
            return goes_on or step > 0 or not upper.cells.keys() & lower.cells.keys()
        closer = not self.apart and gap < min(beyond - self.noise, 1.4 * self.size)
        if not goes_on or ((step < 0) != self.rises and not closer):
            return False
        if not reads_on and min(line.cells) == min(row.cells):
            # It could as well be a section's heading.
            row.doubtful |= not self.padded and not self.taught and gap > 1.3 * self.size
            return not self.padded
        return True

    def _hangs_on(self, at: int) -> bool:
        """Whether a line that could be a row is close to a fuller one: several cells can wrap at once."""
        line = self.entries[at]
        if line.evidence > 2 and line.fullness > 0.7:
            return False
        for other, gap in ((at - 1, self.gaps[at]), (at + 1, self.gaps[at + 1])):
            if 0 <= other < len(self.entries) and gap < min(self.apart - self.noise, _LEADING * self.size):
                rival = self.entries[other]
                poorer = (line.evidence, line.fullness) < (rival.evidence, rival.fullness)
                if (poorer or (not line.evidence and line.fullness < 1)) and _may_wrap(line):
                    return True
        return False


def _row_gap(gaps: Sequence[float], marks: Sequence[int]) -> float:
    """The usual gap between one record's last line and the next one's first; 0 if there is one row."""
    plain = sorted(gaps[end] for start, end in pairwise(marks) if end == start + 1)
    widest = plain or sorted(max(gaps[start + 1 : end + 1]) for start, end in pairwise(marks))
    return widest[(len(widest) - 1) // 2] if widest else 0.0


def _rises(entries: Sequence[Entry], marks: Sequence[int]) -> bool:
    """Whether it is the rows' own lines, more than the lines between them, that begin in mid-sentence."""
    votes, rows = 0, set(marks)
    for at, entry in enumerate(entries[: max(marks, default=0) + 2]):
        lower = any(tokens[0].span.text[0].islower() for tokens in entry.cells.values())
        if lower and at and (at in rows) != (at - 1 in rows) and _may_wrap(entries[at - (at in rows)]):
            votes += 1 if at in rows else -1
    return votes > 0


def _may_wrap(entry: Entry) -> bool:
    """Whether a line keeps to its lanes, and has little but text."""
    if any(map(says_total, entry.texts.values())) and entry.amounts:
        return False
    for n, tokens in entry.cells.items():
        lane, after = entry.lanes[n], entry.lanes[n + 1 : n + 2]
        left, right = tokens[0].left, tokens[-1].right
        if (is_note(tokens) and lane.wraps != "notes") or (
            after and right > max(after[0].low + entry.size, lane.high)
        ):
            return False
        astray = (
            left < lane.low - entry.size or tokens[0].gap < 0.15 or lane.distance(left, right) > entry.size
        )
        if astray and not lane.lines_up(left, right, entry.size):
            return False
    return 2 * len(entry.amounts) <= len(entry.cells) or entry.fullness < 0.5


def _widths(rows: Sequence[Entry]) -> dict[int, float]:
    """The least width that each lane is known to have."""
    widths: dict[int, float] = {}
    for entry in rows:
        for n, tokens in entry.cells.items():
            room = entry.lanes[n + 1].low - entry.lanes[n].low if n + 1 < len(entry.lanes) else 0
            widths[n] = max(widths.get(n, 0), tokens[-1].right - tokens[0].left, 0.5 * room)
    return widths


def _goes_on(upper: Entry, lower: Entry, widths: dict[int, float]) -> bool:
    """Whether the lower line's text may have wrapped from the upper's: it did not fit, or has no capital."""
    for n in upper.cells.keys() & lower.cells.keys():
        first, above = lower.cells[n][0], upper.cells[n]
        needed = above[-1].right - above[0].left + 0.5 * lower.size + first.right - first.left
        complete = upper.lanes[n].kind in VALUES and n in upper.fitting
        if not complete and (first.span.text[0].islower() or needed > widths.get(n, 0)):
            return True
    return False


def _reads_on(upper: Entry, lower: Entry) -> bool:
    """Whether the wording shows that one line goes on from the other."""
    return any(
        lower.cells[n][0].span.text[0].islower() or _UNFINISHED.search(upper.texts[n])
        for n in upper.cells.keys() & lower.cells.keys()
    )


def _is_title(line: Entry, row: Entry, tight: bool) -> bool:
    """Whether a line is set otherwise than the row's own text, as headings are."""
    over_values = len(line.misfits & row.fitting)
    if len(line.cells) > 1 and over_values and (line.top < row.top or over_values > 1 or not tight):
        return True
    if len(line.cells) > 1 or (n := min(line.cells)) not in row.cells:
        return False
    if row.kinds.get(n) != "text":
        return line.kinds.get(n) == "text" and n == min(row.cells)
    own, text = (" ".join(token.span.text for token in one.cells[n]) for one in (row, line))
    shouts = text.isupper() and not own.isupper() and sum(map(str.isalpha, text)) > 4
    return shouts and not tight
