"""Give the wrapped lines of cells to their rows, whether cells are set at the top, the middle or the bottom."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.tokens import is_note
from documents.fields.extraction.tables.totals import says_total

_UNFINISHED = re.compile(r"(?:[,/&-]| (?:d[aeo]s?|e|ou|a|por|para|com|em|of|and|or))$")
# Shares of the font's size.
_LEADING = 1.75  # The most between two lines of one cell.
_NOISE = 0.11  # Gaps that differ by less are equal.


def join_wrapped(
    entries: Sequence[Entry], barred: set[Entry], ceiling: float | None, rises: bool | None
) -> set[Entry]:
    """Let rows take their wrapped lines, and return those. `rises` is whether cells wrap upwards, if known."""
    gaps = [lower.top - upper.bottom for upper, lower in pairwise(entries)]
    gaps = [
        inf if ceiling is None or not entries else entries[0].top - ceiling,
        *gaps,
        inf,
    ]  # Above each line.
    marks = [at for at, entry in enumerate(entries) if entry.may_be_row and entry not in barred]
    apart = _row_gap(gaps, [at for at in marks if entries[at].evidence > 1 or entries[at].fullness == 1])
    marks = [at for at in marks if not _hangs_on(entries, gaps, at, apart)]
    widths = _widths([entries[at] for at in marks])
    taught, rises = rises is not None, _rises(entries, marks) if rises is None else rises
    # Where some lines are closer than rows are, a line at the rows' distance has not wrapped.
    padded = any(
        0.8 * one.size < gap < apart - _NOISE * one.size
        for one, gap in zip(entries[1:], gaps[1:], strict=False)
        if apart > 1.35 * one.size
    )
    taken: set[Entry] = set()
    stops = {entries[at] for at in marks} | barred
    for step in (-1, 1) if rises else (1, -1):
        for mark in marks:
            row, at = entries[mark], mark + step
            while 0 <= at < len(entries) and (line := entries[at]) not in stops and line not in taken:
                gap, beyond = (gaps[at], gaps[at + 1])[::step]
                noise = _NOISE * row.size
                if (
                    gap > _LEADING * row.size
                    or abs(line.size - row.size) > 0.25 * row.size
                    or not _may_wrap(line)
                ):
                    break
                if gap > beyond + noise and beyond > 0.8 * row.size:
                    break
                if gap > 0.8 * row.size and _is_title(line, row, gap < apart - noise):
                    break
                upper, lower = (entries[at - step], line)[::step]
                above = step < 0 and gap > 0.8 * row.size and line.cells.keys() <= row.cells.keys()
                if above and upper.cells.keys() & lower.cells.keys() and not _goes_on(upper, lower, widths):
                    break
                if gap > max(apart - noise, 0.8 * row.size):
                    closer = not apart and gap < min(beyond - noise, 1.4 * row.size)
                    if ((step < 0) != rises and not closer) or not _goes_on(upper, lower, widths):
                        break
                    if not _reads_on(upper, lower) and min(line.cells) == min(row.cells):
                        if padded:
                            break
                        row.doubtful |= not taught and gap > 1.3 * row.size
                row.take(line)
                taken.add(line)
                at += step
    return taken


def _row_gap(gaps: Sequence[float], marks: Sequence[int]) -> float:
    """The usual gap between one record's last line and the next one's first; 0 if there is one row."""
    plain = sorted(gaps[end] for start, end in pairwise(marks) if end == start + 1)
    widest = plain or sorted(max(gaps[start + 1 : end + 1]) for start, end in pairwise(marks))
    return widest[(len(widest) - 1) // 2] if widest else 0.0


def _hangs_on(entries: Sequence[Entry], gaps: Sequence[float], at: int, apart: float) -> bool:
    """Whether a line that could be a row is rather close to a fuller one: several cells can wrap at once."""
    line = entries[at]
    for other, gap in ((at - 1, gaps[at]), (at + 1, gaps[at + 1])):
        if 0 <= other < len(entries) and gap < min(apart - _NOISE * line.size, _LEADING * line.size):
            fuller = (line.evidence, line.fullness) < (entries[other].evidence, entries[other].fullness)
            if (fuller or not line.evidence and line.fullness < 1) and _may_wrap(line):
                return True
    return False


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
        if (
            (is_note(tokens) and lane.wraps != "notes")
            or after
            and right > max(after[0].low + entry.size, lane.high)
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
    """Whether the lower line's text may have wrapped from the upper's."""
    for n in upper.cells.keys() & lower.cells.keys():
        first, above = lower.cells[n][0], upper.cells[n]
        if upper.lanes[n].kind in ("date", "amount") and n in upper.fitting:
            continue
        needed = above[-1].right - above[0].left + 0.3 * lower.size + first.right - first.left
        # A section's heading stands in the first lane, and has a capital.
        if (
            first.span.text[0].islower()
            or needed > widths.get(n, 0)
            or n > min(upper.cells | lower.cells) + 1
        ):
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
    if len(line.cells) > 2 and line.misfits & row.fitting and not tight:
        return True
    if len(line.cells) > 1 or (n := min(line.cells)) not in row.cells:
        return False
    if row.kinds.get(n) != "text":
        return line.kinds.get(n) == "text" and n == min(row.cells)
    own, text = (" ".join(token.span.text for token in one.cells[n]) for one in (row, line))
    shouts = text.isupper() and not own.isupper() and sum(map(str.isalpha, text)) > 4
    return not tight and (shouts or line.size > 1.08 * row.size)
