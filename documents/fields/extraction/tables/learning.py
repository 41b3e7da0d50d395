"""Turn a table's first rows into a rule."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from core.text import aligned_key
from documents.fields.extraction.errors import NoAnchorError
from documents.fields.extraction.layout import Layout, Page, Span
from documents.fields.extraction.tables.headings import (
    Stack,
    holds_values,
    likeness,
    pair_by_place,
    split_blocks,
    stack_up,
    words_of,
)
from documents.fields.extraction.tables.locating import Located, Match, Near, locate_rows
from documents.fields.extraction.tables.overhead import find_band, seams_over
from documents.fields.extraction.tables.rehearsal import rehearse
from documents.fields.extraction.tables.results import Column, RowsNotFoundError
from documents.fields.extraction.tables.rules import HIDDEN, Heading, LaneRule, TableRule, Tier, count_worded
from documents.fields.extraction.tables.tokens import (
    WIDE,
    Strip,
    Token,
    is_note,
    kind_of,
    read_strips,
    span_of,
    text_of,
)
from documents.fields.extraction.wording import _public_tokens

_KINDS = {"date": "date", "money": "amount", "number": "amount"}


@dataclass(eq=False)
class _Draft:
    """A lane while it is learnt."""

    left: float
    right: float
    cells: dict[int, list[Token]] = field(default_factory=dict)  # By taught row.
    column: Column | None = None
    heading: int | None = None
    wraps: str = "text"
    twin: str = ""

    def add(self, row: int, tokens: list[Token]) -> None:
        self.left, self.right = min(self.left, tokens[0].left), max(self.right, tokens[-1].right)
        self.cells[row] = self.cells.get(row, []) + tokens

    def overlap(self, left: float, right: float) -> float:
        return min(self.right, right) - max(self.left, left)


def learn_table(
    pages: Mapping[int, Page],
    columns: Sequence[Column],
    rows: Sequence[Sequence[str]],
    convention: str = "",
    near: Near | None = None,
) -> TableRule:
    """The rule of the table that has these rows. Raises RowsNotFoundError or NoAnchorError."""
    by_page = read_strips(pages)
    strips = [strip for page in by_page.values() for strip in page]
    located = locate_rows(strips, columns, rows, near)
    mains = [_main_line(strips, row) for row in located]
    across = len(set(mains)) < len(mains)
    values = [span_of(piece.tokens) for row in located for match in row.values() for piece in match.pieces]
    # A row in another block, or on another page, may stand elsewhere.
    kept = [
        n
        for n, row in enumerate(located)
        if all(row[c].under(located[0][c]) for c in row.keys() & located[0].keys())
    ]
    if len(kept) < len(located) and not across and strips[mains[0]].page == strips[mains[-1]].page:
        kept = list(range(len(located)))
    located, mains = [located[n] for n in kept], [mains[n] for n in kept]

    taught = {piece.at for row in located for match in row.values() for piece in match.pieces}
    tiers = _draft_tiers(strips, columns, located, mains)
    drafts = tiers.pop(0.0)
    first = strips[min(mains[0], *(match.at for match in located[0].values()))]
    page = by_page[first.page]
    extents = [(draft.left, draft.right, _kind(draft)) for draft in drafts]
    band = find_band(page, page.index(first), extents)
    stacks = _own_block(stack_up(band, seams_over(band, extents), set()), drafts)
    _refuse_mixed_rows(strips, columns, located, mains, stacks)
    _put_under(stacks, drafts)
    _place_empty(columns, stacks, drafts, tiers)
    _settle_twins(stacks, drafts)

    public = _Public(pages, values)
    headings: list[Heading] = [
        {
            "words": [
                word if public.allows(token) else HIDDEN for token in one.tokens for word in words_of([token])
            ],
            "left": round(one.left, 1),
            "right": round(one.right, 1),
        }
        for one in stacks
    ]
    if count_worded(headings) < min(2, len(drafts)):
        headings = []
    rule: TableRule = {
        "version": 1,
        "page": first.page,
        "headings": headings,
        "lanes": [_lane(draft, len(located), public, bool(headings)) for draft in drafts],
        "tiers": [
            Tier(down=down, lanes=[_lane(draft, len(located), public, False) for draft in tier])
            for down, tier in sorted(tiers.items())
        ],
        "across": across,
        "interleaved": any(
            at not in taught and len(strips[at].groups()) > 1 and holds_values(strips[at])
            for at in range(min(mains), max(mains))
            if strips[mains[0]].page == strips[mains[-1]].page
        ),
        "rises": _rises(located, mains),
        "totals": False,
        "doubtful": False,
        "rivals": [],
        "titles": [],
    }
    if not headings and len(drafts) < 2:
        raise NoAnchorError("Nothing tells these rows from the rest of the text.")
    lesson = [
        {columns[c].name: [piece.tokens for piece in match.pieces] for c, match in row.items()}
        for row in located
    ]
    rehearse(rule, by_page, lesson, public.allows)
    return rule


class _Public:
    """Tells the words that a rule may store."""

    def __init__(self, pages: Mapping[int, Page], values: Sequence[Span]) -> None:
        self._pages, self._values = pages, values
        self._spans: dict[int, dict[int, list[Span]]] = {}

    def allows(self, token: Token) -> bool:
        line = token.span.line
        if line.page not in self._spans:
            lines = Layout({line.page: self._pages[line.page]}).lines
            self._spans[line.page] = {one.index: spans for one, spans in _public_tokens(lines, self._values)}
        spans = self._spans[line.page][line.index]
        return any(span.start <= token.span.start and token.span.end <= span.end for span in spans)


def _main_line(strips: Sequence[Strip], row: Located) -> int:
    """The first of the lines that hold most of a row's cells."""
    counts = Counter(piece.at for match in row.values() for piece in match.pieces)
    typed = Counter(match.at for match in row.values() if len(match.pieces) == 1)
    return max(counts, key=lambda at: (counts[at] + typed[at], holds_values(strips[at]), -at))


def _rises(located: list[Located], mains: list[int]) -> bool | None:
    """Whether wrapped cells end on the row's main line, rather than begin there; None if none wraps."""
    for row, main in zip(located, mains, strict=True):
        for match in row.values():
            if len(match.pieces) > 1:
                return match.pieces[-1].at <= main
    return None


def _refuse_mixed_rows(
    strips: Sequence[Strip],
    columns: Sequence[Column],
    located: list[Located],
    mains: list[int],
    stacks: Sequence[Stack],
) -> None:
    """A cell on a line like the main one is another row's, unless the headings have a line for each."""
    stacked = bool(stacks) and all(len({token.span.line for token in stack.tokens}) > 1 for stack in stacks)
    for number, (row, main) in enumerate(zip(located, mains, strict=True), 1):
        own = strips[main].cells()
        for c, match in row.items():
            if _is_beside(strips, match, main):
                continue
            alike = sum(
                any(
                    kind_of(text_of(one)) == kind_of(text_of(cell))
                    and one[0].left < cell[-1].right
                    and cell[0].left < one[-1].right
                    for one in strips[match.at].cells()
                )
                for cell in own
            )
            elsewhere = any(
                c in other and _is_beside(strips, other[c], at)
                for other, at in zip(located, mains, strict=True)
            )
            if elsewhere or (alike > 0.7 * len(own) and not stacked):
                raise RowsNotFoundError(number, columns[c].name)


def _is_beside(strips: Sequence[Strip], match: Match, main: int) -> bool:
    """Whether a cell is on the main line or wraps around it, rather than on another line of the record."""
    downs = [(strips[piece.at].y - strips[main].y) / strips[main].size for piece in match.pieces]
    return min(downs) - 0.8 < 0 < max(downs) + 0.8


def _draft_tiers(
    strips: Sequence[Strip], columns: Sequence[Column], located: list[Located], mains: list[int]
) -> dict[float, list[_Draft]]:
    """The lanes of each line of a record, by its distance from the main line."""
    tiers: dict[float, list[_Draft]] = {0.0: []}
    named: dict[int, _Draft] = {}
    lines: dict[tuple[int, int], list[_Draft]] = dict.fromkeys(enumerate(mains), tiers[0.0])
    used = {
        token.span
        for row in located
        for one in row.values()
        for piece in one.pieces
        for token in piece.tokens
    }
    for n, (row, main) in enumerate(zip(located, mains, strict=True)):
        for c, match in row.items():
            beside = _is_beside(strips, match, main)
            if c not in named:
                named[c] = _Draft(match.left, match.right, column=columns[c])
                tier = tiers.setdefault(0.0 if beside else round(strips[match.at].y - strips[main].y, 1), [])
                tier.append(named[c])
            if not beside:
                lines[n, match.at] = next(tier for tier in tiers.values() if named[c] in tier)
            for piece in match.pieces:
                named[c].add(n, piece.tokens)
            if any(is_note(piece.tokens) for piece in match.pieces[1:]):
                named[c].wraps = "notes"
            elif _leaves_out(strips, match.pieces[-1].at, match.pieces[-1].tokens, used, mains):
                named[c].wraps = ""
    for (n, at), tier in lines.items():
        for tokens in _leftovers(strips[at], used):
            left, right = tokens[0].left, tokens[-1].right
            over = [draft for draft in tier if draft.overlap(left, right) > 0]
            free = [draft for draft in over if n not in draft.cells or draft.column is None]
            if free and free[0].column is None:
                free[0].add(n, tokens)
            elif not over or tokens[0].gap <= WIDE or not free:
                tier.append(_Draft(left, right, {n: tokens}))
    for tier in tiers.values():
        tier.sort(key=lambda draft: draft.left + draft.right)
    return tiers


def _leaves_out(
    strips: Sequence[Strip], at: int, cell: list[Token], used: set[Span], mains: list[int]
) -> bool:
    """Whether text that was not typed stands right under the cell, before the next taught row."""
    if not at + 1 < max(mains) or strips[at + 1].y - strips[at].y > 1.6 * strips[at].size or at + 1 in mains:
        return False
    groups = strips[at + 1].groups()
    below = next((one for one in groups if one[0].left < cell[-1].right and cell[0].left < one[-1].right), [])
    lines_up = below and min(abs(below[0].left - cell[0].left), abs(below[-1].right - cell[-1].right)) < 2
    return bool(lines_up) and not is_note(below) and used.isdisjoint(token.span for token in below)


def _leftovers(strip: Strip, used: set[Span]) -> list[list[Token]]:
    """The cells of a line that nobody typed."""
    cells: list[list[Token]] = []
    for before, token in pairwise([None, *strip.tokens]):
        if token.span not in used:
            values = before and before.kind and token.kind
            if not before or before.span in used or (not token.continues and (token.gap > 0.3 or values)):
                cells.append([])
            cells[-1].append(token)
    return cells


def _kind(draft: _Draft) -> str:
    if draft.column and draft.column.type != "text":
        return _KINDS.get(draft.column.type, "code")
    texts = [text_of(tokens) for tokens in draft.cells.values()]
    kinds = {"code" if text.isdigit() else kind_of(text) for text in texts} - {""}
    if "text" in kinds or not kinds:
        return "text" if kinds or draft.column else ""
    return kinds.pop() if len(kinds) == 1 and not draft.column else "code"


def _own_block(stacks: list[Stack], drafts: list[_Draft]) -> Sequence[Stack]:
    """The headings of the block that was taught. The lanes of other blocks are dropped."""
    blocks = split_blocks(stacks, 2)
    edges = [(one[-1].right + other[0].left) / 2 for one, other in pairwise(blocks)]

    def block_of(draft: _Draft) -> int:
        return sum(edge < (draft.left + draft.right) / 2 for edge in edges)

    width = len(blocks[0])
    if len(blocks) > 1 and len(drafts) == len(stacks):
        places = {draft: n // width for n, draft in enumerate(drafts)}
    else:
        places = {draft: block_of(draft) for draft in drafts}
    taught = {places[draft] for draft in drafts if draft.column}
    if len(taught) > 1:
        return stacks
    drafts[:] = [draft for draft in drafts if places[draft] in taught]
    return blocks[taught.pop()]


def _put_under(stacks: Sequence[Stack], drafts: list[_Draft]) -> None:
    """Give lanes their headings. A heading with nothing under it gets a lane."""
    for i, j in pair_by_place([(one.left, one.right, 1.2 if one.column else 1.0) for one in drafts], stacks):
        drafts[i].heading = j
    for j, stack in enumerate(stacks):
        if all(draft.heading != j and draft.overlap(stack.left, stack.right) <= 0 for draft in drafts):
            drafts.append(_Draft(stack.left, stack.right, heading=j))
    drafts.sort(key=lambda draft: draft.left + draft.right)


def _naming(column: Column, stacks: Sequence[Stack], draft: _Draft) -> float:
    """How much a column's name is like a lane's heading."""
    name = aligned_key(column.name).replace("_", " ").split()
    return 0.0 if draft.heading is None else likeness(name, stacks[draft.heading].words)


def _place_empty(
    columns: Sequence[Column], stacks: Sequence[Stack], drafts: list[_Draft], tiers: dict[float, list[_Draft]]
) -> None:
    """Find the lane of each column that no taught row fills, by its name or else by its neighbours."""
    for n, column in enumerate(columns):
        placed = {draft.column: draft for tier in (drafts, *tiers.values()) for draft in tier}
        if column in placed:
            continue
        free = [draft for draft in drafts if not draft.column and not _kind(draft)]
        named = [draft for draft in free if _naming(column, stacks, draft) >= 0.5]
        left = max((placed[other].left for other in columns[:n][-1:] if other in placed), default=0)
        right = next((placed[other].left for other in columns[n:] if other in placed), float("inf"))
        between = [draft for draft in free if left < draft.left < right]
        waiting = next((m for m, other in enumerate(columns[n:]) if other in placed), len(columns) - n)
        if named:
            max(named, key=lambda draft: _naming(column, stacks, draft)).column = column
        elif len(between) == waiting or len(free) == 1:
            (between or free)[0].column = column


def _settle_twins(stacks: Sequence[Stack], drafts: list[_Draft]) -> None:
    """Where two lanes hold the typed cells, let the headings choose, or else remember the doubt."""

    def texts(draft: _Draft) -> dict[int, str]:
        return {row: text_of(tokens) for row, tokens in draft.cells.items()}

    for draft in drafts:
        for other in drafts:
            if draft.column and other is not draft and draft.cells and texts(other) == texts(draft):
                pairs = ((draft.column, draft, other), (other.column, other, draft))
                gain = sum(_naming(c, stacks, to) - _naming(c, stacks, at) for c, at, to in pairs if c)
                if gain > 0:
                    draft.column, other.column, other.twin = other.column, draft.column, ""
                elif gain == 0 and not other.column:
                    other.twin = draft.column.name


def _lane(draft: _Draft, rows: int, public: _Public, headed: bool) -> LaneRule:
    texts = {text_of(tokens) for tokens in draft.cells.values()}
    tokens = next(iter(draft.cells.values()), [])
    labels = (
        not draft.column
        and len(texts) == 1
        and text_of(tokens).endswith(":")
        and all(map(public.allows, tokens))
    )
    return {
        "name": draft.column.name if draft.column else "",
        "kind": _kind(draft),
        "left": round(draft.left, 1),
        "right": round(draft.right, 1),
        "heading": draft.heading if headed else None,
        "expected": len(draft.cells) == rows and all(map(kind_of, texts)),
        "label": text_of(tokens) if labels else "",
        "wraps": draft.wraps,
        "twin": draft.twin,
    }
