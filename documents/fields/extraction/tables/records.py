"""Gather the lines under a table's headings into records: a main line, its wrapped lines and its tiers."""

from collections.abc import Sequence
from itertools import pairwise

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.lanes import Lane, cut
from documents.fields.extraction.tables.tokens import VALUES
from documents.fields.extraction.tables.totals import says_total

_TIGHT = 0.9  # Of the gap between rows.
_LEADING = 1.75  # Of the font's size: the most between two lines of one cell.


def merge_halves(entries: Sequence[Entry]) -> list[Entry]:
    """Join lines that fill different lanes at nearly one height."""
    merged: list[Entry] = []
    for entry in entries:
        last = merged[-1] if merged else None
        if last and entry.top - last.bottom < 0.8 * entry.size and not last.cells.keys() & entry.cells.keys():
            merged[-1] = Entry(
                last.strips + entry.strips, last.lanes, dict(sorted((last.cells | entry.cells).items()))
            )
        else:
            merged.append(entry)
    return merged


def may_be_row(entry: Entry) -> bool:
    if entry.neatness < 0.55:
        return False
    if len(entry.lanes) == 1:
        return bool(entry.fitting)
    if any(lane.expected and (lane.kind in ("code", *VALUES) or lane.label) for lane in entry.lanes):
        typed = any(entry.lanes[n].kind in ("code", *VALUES) for n in entry.excused)
        return bool(entry.evidence or typed) and len(entry.cells) > 1
    return len(entry.cells) > 1


def gather(
    entries: Sequence[Entry], tiers: Sequence[tuple[float, list[Lane]]], ceiling: float | None
) -> list[Entry]:
    """The entries that remain when rows have taken their other lines. `ceiling` is where the headings end."""
    entries = _take_tiers(entries, tiers) if tiers else entries
    rows = [entry for entry in entries if may_be_row(entry)]
    apart = _row_gap(entries, [row for row in rows if row.evidence > 1 or row.fullness == 1])
    if apart:
        # Wrapped lines can fill several lanes, and have a figure in one.
        tight = {
            one
            for pair in pairwise(entries)
            if pair[1].top - pair[0].bottom < min(_TIGHT * apart, _LEADING * pair[0].size)
            for one, other in (pair, pair[::-1])
            if (one.evidence, one.fullness) < (other.evidence, other.fullness) and _may_wrap(one)
        }
        rows = [row for row in rows if row not in tight]
    marks = [at for at, entry in enumerate(entries) if entry in set(rows)]
    widths = _widths(entries, rows)
    taken: set[Entry] = set()
    rising = False
    for start, end in pairwise([-1, *marks, len(entries)]):
        between = list(entries[start + 1 : end])
        above, below = entries[start] if start >= 0 else None, entries[end] if end < len(entries) else None
        if below and not above and ceiling is not None and between and all(map(_may_wrap, between)):
            # Text between the headings and the first row's figures shows that cells are set at the bottom.
            rising = _goes_on(between[-1], below, widths) and not _is_title(between[-1], below)
        for row, lines, down in ((above, between, True), (below, between[::-1], False))[
            :: -1 if rising else 1
        ]:
            last = row
            for line in lines if row else ():
                if not (row and last) or line in taken or not _may_wrap(line):
                    break
                gap = line.top - row.bottom if down else row.top - line.bottom
                beyond = _gap_beyond(entries, line, down)
                pair = (last, line) if down else (line, last)
                if (
                    gap > _LEADING * row.size
                    or abs(line.size - row.size) > 0.25 * row.size
                    or gap > beyond * 1.12
                ):
                    break
                close = gap < _TIGHT * (apart or min(beyond, 1.5 * row.size))
                if not close and (down == rising or not _goes_on(*pair, widths) or _is_title(line, row)):
                    break
                row.take(line)
                taken.add(line)
                last = line
    return [entry for entry in entries if entry not in taken]


def _gap_beyond(entries: Sequence[Entry], line: Entry, down: bool) -> float:
    at = entries.index(line) + (1 if down else -1)
    if not 0 <= at < len(entries):
        return float("inf")
    gap = entries[at].top - line.bottom if down else line.top - entries[at].bottom
    # A line half a step away holds the figures of a cell that is centred on them.
    return gap if may_be_row(entries[at]) else float("inf")


def _row_gap(entries: Sequence[Entry], rows: Sequence[Entry]) -> float:
    """The usual gap between one record's last line and the next one's first; 0 if there is one row."""
    known = set(rows)
    marks = [at for at, entry in enumerate(entries) if entry in known]
    gaps = [
        max(b.top - a.bottom for a, b in pairwise(entries[start : end + 1])) for start, end in pairwise(marks)
    ]
    return sorted(gaps)[(len(gaps) - 1) // 2] if gaps else 0.0


def _may_wrap(entry: Entry) -> bool:
    """Whether a line keeps to lanes whose cells can wrap."""
    if any(says_total(text) for text in entry.texts.values()) and entry.amounts:
        return False
    for n, tokens in entry.cells.items():
        lane, after = entry.lanes[n], entry.lanes[n + 1 : n + 2]
        if after and tokens[-1].right > max(after[0].low + entry.size, lane.high):
            return False
        if tokens[0].left < lane.low - entry.size and not lane.lines_up(
            tokens[0].left, tokens[-1].right, entry.size
        ):
            return False
        if tokens[0].gap < 0.15 and not lane.lines_up(tokens[0].left, tokens[-1].right, entry.size):
            return False
    return 2 * len(entry.amounts) <= len(entry.cells)


def _widths(entries: Sequence[Entry], rows: Sequence[Entry]) -> dict[int, float]:
    """The least width that each lane is known to have."""
    widths: dict[int, float] = {}
    for entry in rows:
        for n, tokens in entry.cells.items():
            room = entry.lanes[n + 1].low - entry.lanes[n].low if n + 1 < len(entry.lanes) else 0
            widths[n] = max(widths.get(n, 0), tokens[-1].right - tokens[0].left, 0.5 * room)
    return widths


def _goes_on(upper: Entry, lower: Entry, widths: dict[int, float]) -> bool:
    """Whether the lower line's text may have wrapped from the upper's: it did not fit, or has no capital."""
    shared = upper.cells.keys() & lower.cells.keys()
    lanes = min(upper.cells.keys(), lower.cells.keys(), key=len)
    for n in shared:
        first, full = lower.cells[n][0], upper.cells[n][-1].right - upper.cells[n][0].left
        if first.span.text[0].islower() or full + 0.3 * lower.size + first.right - first.left > widths.get(
            n, 0
        ):
            return True
    # A section's heading does not stand in a later lane.
    return bool(shared) and min(lanes) > min(upper.cells.keys() | lower.cells.keys()) + 1


def _is_title(line: Entry, row: Entry) -> bool:
    """Whether a line is set otherwise than the row's own text, as a section's heading is."""
    if len(line.cells) > 1 or (n := min(line.cells)) not in row.cells:
        return False
    own, text = (" ".join(token.span.text for token in one.cells[n]) for one in (row, line))
    shouts = text.isupper() and not own.isupper() and sum(map(str.isalpha, text)) > 4
    return shouts or text.endswith(":") or line.size > 1.08 * row.size


def _take_tiers(entries: Sequence[Entry], tiers: Sequence[tuple[float, list[Lane]]]) -> list[Entry]:
    """Give each record the cells on its other lines."""
    taken: set[Entry] = set()
    main = [entry for entry in entries if may_be_row(entry) and entry.fullness > 0.6 and not entry.misfits]
    for row in main:
        if row in taken:
            continue
        at, y = entries.index(row), row.top
        for down, lanes in tiers:
            step = 1 if down > 0 else -1
            options = []
            for line in entries[at + step :: step][:20] if at + step >= 0 else ():
                tier = Entry(line.strips[:1], lanes, cut(line.strips[0], lanes))
                own = (
                    line.fullness * line.neatness * len(line.fitting) / max(len(line.cells), len(tier.cells))
                )
                fit = (
                    tier.fullness * tier.neatness * len(tier.fitting) / max(len(line.cells), len(tier.cells))
                )
                off = abs(line.top - y - down) / row.size
                if (line in main and (own > fit or (own == fit and off > 0.5))) or off > 8:
                    if line in main:
                        break
                    continue
                labelled = all(n in tier.fitting for n, lane in enumerate(lanes) if lane.label)
                total = any(map(says_total, tier.texts.values()))
                if line not in taken and labelled and tier.fitting and tier.neatness > 0.55 and not total:
                    options.append((fit - 0.1 * off, line, tier))
            if options:
                _, line, tier = max(options, key=lambda option: option[0])
                taken.add(line)
                row.strips += line.strips
                row.others |= {lanes[n].name: [tokens] for n, tokens in tier.cells.items() if lanes[n].name}
    return [entry for entry in entries if entry not in taken]
