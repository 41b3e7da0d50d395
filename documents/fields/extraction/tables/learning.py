"""Turn a table's first rows into a rule, and try it on the document that taught it."""

from collections.abc import Callable, Mapping, Sequence

from documents.fields.extraction.errors import NoAnchorError
from documents.fields.extraction.layout import Layout, Page, Span
from documents.fields.extraction.tables.drafts import (
    Draft,
    bare_blocks,
    draft_tiers,
    kind_in,
    main_line,
    own_block,
    place_empty,
    put_under,
    refuse_mixed_rows,
    settle_twins,
)
from documents.fields.extraction.tables.headings import (
    find_band,
    holds_values,
    likeness,
    seams_over,
    stack_up,
    words_of,
)
from documents.fields.extraction.tables.locating import Located, Near, locate_rows
from documents.fields.extraction.tables.results import Column
from documents.fields.extraction.tables.rules import HIDDEN, Heading, LaneRule, TableRule, Tier, count_worded
from documents.fields.extraction.tables.scanning import Record, Scan, scan
from documents.fields.extraction.tables.tokens import Strip, Token, kind_of, read_strips, span_of, text_of
from documents.fields.extraction.wording import public_tokens

Typed = dict[str, list[list[Token]]]  # A taught row: the lines of each cell.

_PAGES = 4  # Read before and after the taught one.


def learn_table(
    pages: Mapping[int, Page],
    columns: Sequence[Column],
    rows: Sequence[Sequence[str]],
    near: Near | None = None,
) -> TableRule:
    """Learn the rule of the table that has these rows. Raises RowsNotFoundError or NoAnchorError.

    Cells are sought as printed, and then under either convention, so the rule does not depend on one.
    """
    by_page = read_strips(pages)
    strips = [strip for page in by_page.values() for strip in page]
    located = locate_rows(strips, columns, rows, near)
    mains = [main_line(strips, row) for row in located]
    across = len(set(mains)) < len(mains)
    values = [span_of(piece.tokens) for row in located for match in row.values() for piece in match.pieces]
    aside = not all(located[-1][c].under(located[0][c]) for c in located[0].keys() & located[-1].keys())
    if aside and (across or strips[mains[0]].page != strips[mains[-1]].page):
        located, mains = located[:1], mains[:1]  # The second row is in another block, or has other margins.

    taught = {piece.at for row in located for match in row.values() for piece in match.pieces}
    tiers = draft_tiers(strips, columns, located, mains)
    drafts = tiers.pop(0.0)
    first = strips[min(mains[0], *(match.at for match in located[0].values()))]
    page = by_page[first.page]
    extents = [(draft.left, draft.right, kind_in(draft)) for draft in drafts]
    band = find_band(page, page.index(first), extents)
    stacks = own_block(stack_up(band, seams_over(band, extents), set()), drafts)
    refuse_mixed_rows(strips, columns, located, mains, stacks)
    shifts = [0.0] if stacks else bare_blocks(drafts)
    put_under(stacks, drafts)
    place_empty(columns, stacks, drafts, tiers)
    settle_twins(stacks, drafts)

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
        "shifts": [round(shift, 1) for shift in shifts],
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
    _rehearse(rule, by_page, lesson, public.allows)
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
            self._spans[line.page] = {one.index: spans for one, spans in public_tokens(lines, self._values)}
        spans = self._spans[line.page][line.index]
        return any(span.start <= token.span.start and token.span.end <= span.end for span in spans)


def _rises(located: list[Located], mains: list[int]) -> bool | None:
    """Whether wrapped cells end on the row's main line, rather than begin there; None if none wraps."""
    for row, main in zip(located, mains, strict=True):
        for match in row.values():
            if len(match.pieces) > 1:
                return match.pieces[-1].at <= main
    return None


def _lane(draft: Draft, rows: int, public: _Public, headed: bool) -> LaneRule:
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
        "kind": kind_in(draft),
        "left": round(draft.left, 1),
        "right": round(draft.right, 1),
        "heading": draft.heading if headed else None,
        "expected": len(draft.cells) == rows and all(map(kind_of, texts)),
        "label": text_of(tokens) if labels else "",
        "wraps": draft.wraps,
        "twin": draft.twin,
    }


def _rehearse(
    rule: TableRule,
    pages: Mapping[int, list[Strip]],
    lesson: Sequence[Typed],
    public: Callable[[Token], bool],
) -> None:
    """Try a new rule on its own document, and amend it until it gives back the rows that taught it.

    Raises NoAnchorError if it cannot find the first of them. Only `public` words are stored.
    """
    pages = {number: strips for number, strips in pages.items() if abs(number - rule["page"]) <= _PAGES}
    found = scan(rule, pages)
    if not all(_record_of(row, found) for row in lesson):
        # The rows wanted may themselves read like totals.
        again = scan(rule | {"totals": True}, pages)
        if all(_record_of(row, again) for row in lesson):
            rule["totals"], found = True, again
    if not (first := _record_of(lesson[0], found)):
        raise NoAnchorError("Nothing tells these rows from the rest of the text.")
    for row in lesson:
        lines = record.lines() if (record := _record_of(row, found)) else {}
        for name, typed in row.items():
            read = lines.get(name, [])
            if len(read) > len(typed) == 1 and typed[0] in read:
                for lane in (lane for tier in (rule, *rule["tiers"]) for lane in tier["lanes"]):
                    lane["wraps"] = "" if lane["name"] == name else lane["wraps"]
            elif list(map(text_of, read)) != list(map(text_of, typed)):
                rule["doubtful"] = True
    _note_rivals(rule, found, first, public)


def _record_of(row: Typed, found: Scan) -> Record | None:
    """The record that has most of a taught row's words."""
    typed = {token.span for lines in row.values() for line in lines for token in line}
    for record in found.records:
        if 2 * sum(token.span in typed for strip in record.strips for token in strip.tokens) > len(typed):
            return record
    return None


def _note_rivals(rule: TableRule, found: Scan, first: Record, public: Callable[[Token], bool]) -> None:
    """Remember the document's other tables that could be taken for this one."""
    known = {word for heading in rule["headings"] for word in heading["words"]}
    for tokens in found.others:
        words = words_of(filter(public, tokens))
        if words not in rule["rivals"] and not known.issuperset(words):
            rule["rivals"].append(words)
    for record in found.records:
        if not first.header or record.header is first.header:
            break
        # Over headings that are repeated at a page's top stands a running head, which is no title.
        if record.header and record.strips[0].page == first.strips[0].page:
            title = words_of(filter(public, record.header.title))
            if title and title not in rule["titles"] and likeness(title, words_of(first.header.title)) < 0.7:
                rule["titles"].append(title)
