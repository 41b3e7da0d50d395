"""Try a new rule on its own document, and amend it until it gives back the rows that taught it."""

from collections.abc import Callable, Mapping, Sequence

from documents.fields.extraction.errors import NoAnchorError
from documents.fields.extraction.tables.headings import likeness, words_of
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.tables.scanning import Record, Scan, scan
from documents.fields.extraction.tables.tokens import Strip, Token, text_of

Typed = dict[str, list[list[Token]]]  # A taught row: the lines of each cell.

_PAGES = 4  # Read before and after the taught one.


def rehearse(
    rule: TableRule,
    pages: Mapping[int, list[Strip]],
    lesson: Sequence[Typed],
    public: Callable[[Token], bool],
) -> None:
    """Raises NoAnchorError if the rule cannot find the first of its rows. Only `public` words are stored."""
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
