"""Gather the lines under a table's headings into records: a main line, its wrapped lines and its tiers."""

from collections.abc import Sequence

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.lanes import Lane, cut
from documents.fields.extraction.tables.totals import says_total
from documents.fields.extraction.tables.wrapping import join_wrapped

Tiers = Sequence[tuple[float, list[Lane]]]

_REACH = 20  # Lines between a record's main line and another.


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
    """The entries that remain when rows have taken their other lines. `ceiling` is where the headings end."""
    owners = _tier_lines(entries, tiers)
    wrapped = join_wrapped(entries, set(owners), ceiling, rises)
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
