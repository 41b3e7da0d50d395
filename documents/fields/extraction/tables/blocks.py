"""Find where a rule's lanes lie on a page: under its headings, and then fitted to the rows below them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise
from statistics import median

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.headings import (
    Stack,
    band_around,
    cells_below,
    is_known,
    likeness,
    pair_up,
    seams_between,
    seams_over,
    split_blocks,
    stack_up,
    words_of,
)
from documents.fields.extraction.tables.lanes import Lane, cut, refit
from documents.fields.extraction.tables.records import merge_halves
from documents.fields.extraction.tables.rules import HIDDEN, Heading, LaneRule, TableRule, count_worded
from documents.fields.extraction.tables.tokens import Strip, Token, kind_of, text_of

_SURE = 0.75  # The likeness from which a heading is the taught one.
_ENOUGH = 0.5  # The mean likeness from which headings are the table's.


@dataclass(frozen=True)
class Block:
    """The lanes of a table, or of one of its blocks side by side."""

    lanes: list[Lane]
    tiers: list[tuple[float, list[Lane]]]
    twins: list[tuple[str, int]]  # A column, and another lane that may have been meant.


@dataclass(frozen=True)
class Header:
    """One occurrence of a table's headings on a page, with the lanes laid under it."""

    band: range
    blocks: list[Block]
    score: float
    matched: int  # Of the taught headings.
    sure: bool  # Every taught column is under its own heading.
    tokens: list[Token]
    title: list[Token]


class HeaderFinder:
    """Finds a rule's headings on pages."""

    def __init__(self, rule: TableRule) -> None:
        self.rule = rule
        self.taught = [heading["words"] for heading in rule["headings"]]
        self.known = {word for words in self.taught for word in words} - {HIDDEN}
        self.seams = seams_between(self.taught)
        self.within = {pair for words in self.taught for pair in pairwise(words)}
        self.knows = cache(lambda word: is_known(word, self.known))

    def on_page(self, strips: Sequence[Strip]) -> list[Header]:
        headers: list[Header] = []
        for at, strip in enumerate(strips):
            floor = headers[-1].band.stop if headers else 0
            words = words_of(strip.tokens)
            hits = sum(map(self.knows, words))
            if at >= floor and hits >= min(2, len(self.known)) and hits >= 0.3 * len(words) > 0:
                whole = band_around(strips, at)
                bands = [
                    range(start, stop)
                    for start in range(max(whole.start, floor), at + 2)
                    for stop in range(max(at, start) + 1, whole.stop + 1)
                ]
                found = [header for band in bands if (header := self._header(strips, band))]
                if found:
                    # Of equals, the band that parts from its neighbours most clearly, and then the thinner.
                    rank = [
                        (round(one.score, 2), one.matched, _is_whole(strips, one.band), -len(one.band))
                        for one in found
                    ]
                    headers.append(found[rank.index(max(rank))])
        return headers

    def _header(self, strips: Sequence[Strip], band: range) -> Header | None:
        lines = strips[band.start : band.stop]
        seams = self.seams | seams_over(lines, cells_below(strips[band.stop : band.stop + 4]))
        stacks = stack_up(lines, seams, self.within)
        blocks = split_blocks(stacks, round(0.7 * len(self.taught)))
        pairs = pair_up(self.taught, [stack.words for stack in blocks[0]])
        worded = count_worded(self.rule["headings"])
        score = sum(score for _, score in pairs.values()) / worded
        if score < _ENOUGH or len(pairs) < min(2, worded):
            return None
        words = [word for stack in blocks[0] for word in stack.words]
        own = likeness(words, [word for one in self.taught for word in one])
        if any(likeness(words, rival) > max(own, 0.9) for rival in self.rule["rivals"]):
            return None
        asked = [
            lane["heading"] for lane in self.rule["lanes"] if lane["name"] and lane["heading"] is not None
        ]
        sure = all(
            not self.known.intersection(self.taught[i]) or pairs.get(i, (0, 0))[1] >= _SURE for i in asked
        )
        matched = {i: j for i, (j, _) in pairs.items()}
        matched = _by_place(self.rule["headings"], blocks[0], pairs, lines[0].size) or matched
        matched |= _fill_gaps(matched, len(self.taught), len(blocks[0]))
        sure = sure and all(i in matched for i in asked)
        title = strips[band.start - 1].tokens if band.start else []
        return Header(
            band,
            [_lay_lanes(self.rule, block, matched) for block in blocks],
            score,
            len(matched),
            sure,
            [t for s in blocks[0] for t in s.tokens],
            title,
        )


def _is_whole(strips: Sequence[Strip], band: range) -> bool:
    """Whether no line is left out that stands half a step from the band, as a centred heading's does."""
    edges = [strips[max(at - 1, 0) : at + 1] for at in (band.start, band.stop)]
    return all(lower.y - upper.y > 0.85 * upper.size for edge in edges for upper, lower in pairwise(edge))


def lay_bare(rule: TableRule) -> list[Block]:
    """Lay the blocks where they were taught, for a document that lacks the headings."""
    block = _lay_lanes(rule, [], {})
    return [replace(block, lanes=[lane.shifted(by) for lane in block.lanes]) for by in rule["shifts"]]


def _lay_lanes(rule: TableRule, stacks: Sequence[Stack], matched: dict[int, int]) -> Block:
    """The rule's lanes, each moved as its heading has, and a nameless lane under every new heading."""
    headings: list[Heading] = rule["headings"]

    def moved(lane: LaneRule, own: int | None) -> Lane:
        left, right = lane["left"], lane["right"]
        low, high = left, right
        if matched:
            near = min(matched, key=lambda i: abs(headings[i]["left"] - left)) if own is None else own
            was, now = headings[near], stacks[matched[near]]
            shifts = (now.left - was["left"], now.right - was["right"])
            offsets = (left - was["left"], right - was["right"])
            ways = [*zip(offsets, shifts, strict=True), (sum(offsets) / 2, sum(shifts) / 2)]
            shift = min(ways, key=lambda way: abs(way[0]))[1]
            low, high = left, right = left + shift, right + shift
            if own is not None:
                before = max((stack.right for stack in stacks if stack.right <= now.left), default=low)
                after = min((stack.left for stack in stacks if stack.left >= now.right), default=high)
                low, high = min(max(low, before), now.left), max(min(high, after), now.right)
                left, right = min(max(left, low), high), max(min(right, high), low)
        return Lane(
            left, right, low, high, lane["kind"], lane["name"], lane["expected"], lane["label"], lane["wraps"]
        )

    laid = []
    for lane in rule["lanes"]:
        if (own := lane["heading"]) is None or not matched:
            laid.append((moved(lane, None), lane["twin"]))
        elif own in matched:
            laid.append((moved(lane, own), lane["twin"]))
    for j, stack in enumerate(stacks):
        if j not in matched.values():
            laid.append((Lane(stack.left, stack.right, stack.left, stack.right), ""))
    laid.sort(key=lambda one: one[0].low + one[0].high)
    tiers = [(tier["down"], [moved(lane, None) for lane in tier["lanes"]]) for tier in rule["tiers"]]
    twins = [(twin, n) for n, (_, twin) in enumerate(laid) if twin]
    return Block([lane for lane, _ in laid], tiers, twins)


def _by_place(
    headings: Sequence[Heading], stacks: Sequence[Stack], pairs: dict[int, tuple[int, float]], size: float
) -> dict[int, int]:
    """Pair headings by their place, if those that cannot be mistaken have all moved alike."""
    words = [stack.words for stack in stacks]
    firm = {i: j for i, (j, score) in pairs.items() if score == 1 and words.count(words[j]) == 1}
    shifts = [stacks[j].left - headings[i]["left"] for i, j in firm.items()]
    if len(firm) < 2 or max(shifts) - min(shifts) > 2 * size:
        return {}
    matched, shift = dict(firm), median(shifts)
    for i in sorted(set(range(len(headings))) - firm.keys()):
        left, right = headings[i]["left"] + shift, headings[i]["right"] + shift
        fits = {
            j: (min(right, one.right) - max(left, one.left))
            / (max(right, one.right) - min(left, one.left) + 0.1)
            for j, one in enumerate(stacks)
            if j not in matched.values()
        }
        best = max(fits, key=fits.__getitem__, default=None)
        if best is not None and fits[best] > 0.3:
            matched[i] = best
    # A heading that is still recognised elsewhere shows that the columns did move.
    moved = any(
        matched.get(i, j) != j and score > likeness(headings[i]["words"], words[matched[i]])
        for i, (j, score) in pairs.items()
    )
    return {} if moved else {i: j for i, (j, _) in pairs.items() if j not in matched.values()} | matched


def _fill_gaps(matched: dict[int, int], taught: int, found: int) -> dict[int, int]:
    """Pair the headings left over between two that match, where there are as many on either side."""
    filled: dict[int, int] = {}
    last = (-1, -1)
    for i, j in [*sorted(matched.items()), (taught, found)]:
        free = [
            other for other in range(last[1] + 1, j) if other not in (*matched.values(), *filled.values())
        ]
        if len(free) == i - last[0] - 1:
            filled |= zip(range(last[0] + 1, i), free, strict=True)
        last = (i, j)
    return filled


Fitted = list[tuple[Block, list[Entry]]]


def fit_blocks(strips: Sequence[Strip], blocks: Sequence[Block], anywhere: bool) -> Fitted:
    """Cut the lines, fit the lanes to the first run of rows, and cut again.

    With `anywhere`, rows are also sought away from where the lanes were taught.
    """
    seeds = [_seeds(entries) for entries in _entries(strips, blocks)]
    fitted = [
        replace(block, lanes=refit(block.lanes, [seed.cells for seed in own]))
        for block, own in zip(blocks, seeds, strict=True)
    ]
    if anywhere and not any(seeds):
        fitted = _reseat(strips, blocks) or fitted
    return list(zip(fitted, _entries(strips, fitted), strict=True))


def continue_blocks(strips: Sequence[Strip], blocks: Sequence[Block]) -> Fitted:
    """Cut a page's first lines as the page before was cut, unless its margins or columns have moved."""
    entries = _entries(strips, blocks)
    stays = any(one.may_be_row and _is_seed(one) and one.neatness > 0.7 for own in entries for one in own)
    if not stays and (moved := _reseat(strips, blocks)):
        blocks, entries = moved, _entries(strips, moved)
    return list(zip(blocks, entries, strict=True))


def _entries(strips: Sequence[Strip], blocks: Sequence[Block]) -> list[list[Entry]]:
    lanes = [lane for block in blocks for lane in block.lanes]
    starts = list(accumulate((len(block.lanes) for block in blocks), initial=0))
    entries: list[list[Entry]] = [[] for _ in blocks]
    for strip in strips:
        cells = cut(strip, lanes)
        for n, (start, end) in enumerate(pairwise(starts)):
            if own := {lane - start: tokens for lane, tokens in cells.items() if start <= lane < end}:
                tokens = [token for cell in own.values() for token in cell]
                part = strip if len(blocks) == 1 else replace(strip, tokens=tokens)
                entries[n].append(Entry([part], blocks[n].lanes, own))
    return [merge_halves(lines) for lines in entries]


def _is_seed(entry: Entry) -> bool:
    typed = any(lane.kind not in ("text", "") for lane in entry.lanes)
    parted = sum(tokens[0].gap > 0.1 for tokens in entry.cells.values()) >= 0.5 * len(entry.cells)
    return entry.fullness >= 0.7 and not entry.misfits and parted and bool(entry.evidence or not typed)


def _seeds(entries: Sequence[Entry]) -> list[Entry]:
    """The first run of lines that are plainly rows."""
    seeds: list[Entry] = []
    for entry in entries:
        if seeds and (
            entry.top - seeds[-1].bottom > 9 * entry.size
            or (entry.misfits and not entry.evidence and len(entry.strips[0].groups()) > 1)
        ):
            break
        near = sum(
            entry.lanes[n].distance(cell[0].left, cell[-1].right) < 3 * entry.size
            for n, cell in entry.cells.items()
        )
        if _is_seed(entry) and near >= 0.7 * len(entry.cells):
            seeds.append(entry)
    return [seed for seed in seeds if seed.fullness == 1] or seeds


def _reseat(strips: Sequence[Strip], blocks: Sequence[Block]) -> list[Block]:
    """Move the lanes to where a page without headings has them, if some lines fill each with one cell."""
    lanes = [lane for block in blocks for lane in block.lanes]
    filled = [n for n, lane in enumerate(lanes) if lane.expected or lane.kind]
    if sum(lanes[n].kind not in ("text", "") for n in filled) < 2 or len(filled) < 3:
        return []
    cuts = []
    for groups in (strip.groups() for strip in strips):
        if len(groups) == len(filled) and all(
            lanes[n].accepts(kind_of(text_of(group))) for n, group in zip(filled, groups, strict=True)
        ):
            cuts.append(dict(zip(filled, groups, strict=True)))
    moved = iter(refit(lanes, cuts, moved=True))
    return [replace(block, lanes=[next(moved) for _ in block.lanes]) for block in blocks] if cuts else []
