"""Find the headings over some rows, when nothing is known of their wording."""

from collections.abc import Sequence
from itertools import pairwise

from documents.fields.extraction.tables.headings import holds_values, words_of
from documents.fields.extraction.tables.tokens import NARROW, VALUES, Strip, Token, kind_of, span_of, text_of

Extent = tuple[float, float, str]  # A cell's left, right and kind.

_STRAYS = 4  # Section headings and the like, between the headings and a row.
_MAX_LINES = 5


def find_band(strips: Sequence[Strip], first: int, extents: Sequence[Extent]) -> list[Strip]:
    """The lines of headings above the line `first`; none if the table has none."""
    strays = 0
    for at in range(first - 1, -1, -1):
        strip = strips[at]
        if strips[at + 1].y - strip.y > 6 * strip.size or strays > _STRAYS:
            break
        if strip.is_prose:
            strays += 2
        elif _is_row(strip, extents):
            strays = 0
        elif (band := _band(strips, at)) and _heads(band, extents):
            return band
        elif (
            len(strip.groups()) > 1
            or strip.tokens[0].left < extents[min(1, len(extents) - 1)][0] - strip.size
        ):
            strays += 1  # Any other line may be part of a tall cell.
    return []


def cells_below(strips: Sequence[Strip]) -> list[Extent]:
    """The cells of the first of these lines that has values."""
    cells = next((strip.cells() for strip in strips if holds_values(strip)), [])
    return [(cell[0].left, cell[-1].right, "") for cell in cells]


def seams_over(band: Sequence[Strip], extents: Sequence[Extent]) -> set[tuple[str, str]]:
    """The pairs of neighbouring words that head different cells."""

    def owner(token: Token) -> int | None:
        overlaps = [min(right, token.right) - max(left, token.left) for left, right, _ in extents]
        return overlaps.index(max(overlaps)) if max(overlaps, default=0) > 0 else None

    seams = set()
    for strip in band:
        for group in strip.groups(NARROW):
            owned = [(at, n) for at, token in enumerate(group) if (n := owner(token)) is not None]
            for (start, one), (end, other) in pairwise(owned):
                # A label in front of the cell, or the rest of it, is no column of its own.
                if one != other and extents[other][0] - extents[one][1] > 0.3 * strip.size:
                    at = max(
                        range(start + 1, end + 1),
                        key=lambda at: (
                            round(group[at].gap, 1),
                            group[at].span.text[0].isupper(),
                            -abs(group[at].left - extents[other][0]),
                        ),
                    )
                    seams |= {(a, b) for a in words_of(group[:at])[-1:] for b in words_of(group[at:])[:1]}
    return seams


def _is_row(strip: Strip, extents: Sequence[Extent]) -> bool:
    typed = [(left, right) for left, right, kind in extents if kind in VALUES]
    values = [token for token in strip.tokens if token.kind and not words_of([token]) and not _is_year(token)]
    filled = sum(any(token.left < right and left < token.right for token in values) for left, right in typed)
    return bool(typed) and len(strip.cells()) >= min(len(extents), 2) and 2 * filled >= len(typed)


def _is_year(token: Token) -> bool:
    return len(token.text) == 4 and token.text.isdigit() and token.text[:2] in ("19", "20")


def _band(strips: Sequence[Strip], last: int) -> list[Strip]:
    """This line, and those above it that its cells wrap from."""
    band = [strips[last]]
    for strip in reversed(strips[max(last - _MAX_LINES + 1, 0) : last]):
        step, groups = (band[0].y - strip.y) / strip.size, strip.groups(NARROW)
        below = [group for other in band for group in other.groups(NARROW)]
        alone = 1 in (len(groups), len(below))
        if abs(strip.size - band[0].size) > 0.2 * strip.size or step > (1.4 if alone else 1.8):
            break
        if step > 0.85:
            wraps = sum(any(_lined_up(group, other, strip.size) for other in below) for group in groups)
            if (
                2 * wraps < min(len(groups), len(below))
                or holds_values(strip)
                or ":" in text_of(strip.tokens)
            ):
                break
            if (
                _stands_over(strip, band[0])
                or _is_title(strip, band[0])
                or (len(below) == 1 and _is_title(band[0], strip))
            ):
                break
        band.insert(0, strip)
    return band


def _stands_over(strip: Strip, headings: Strip) -> bool:
    """Whether a line is one phrase over the first heading, which does not read on from it."""
    first = headings.tokens
    goes_on = first[0].span.text[0].islower() or not words_of(strip.tokens[-1:])
    return (
        len(strip.groups(NARROW)) == 1
        and strip.tokens[0].left < first[0].right
        and len(headings.tokens) > 2
        and not goes_on
    )


def _is_title(strip: Strip, headings: Strip) -> bool:
    """Whether a line is one phrase that spans several headings, or is set otherwise than they are."""
    groups, others = strip.groups(NARROW), headings.groups(NARROW)
    if len(groups) > 1 or len(others) == 1:
        return False
    own, theirs = (span_of(one.tokens).text.isupper() for one in (strip, headings))
    return sum(_overlap(groups[0], other) for other in others) > 1 or (
        own and not theirs and len(text_of(strip.tokens)) > 5
    )


def _overlap(one: Sequence[Token], other: Sequence[Token]) -> bool:
    return one[0].left < other[-1].right and other[0].left < one[-1].right


def _lined_up(one: Sequence[Token], other: Sequence[Token], size: float) -> bool:
    left, right = one[0].left - other[0].left, one[-1].right - other[-1].right
    return min(abs(left), abs(right), abs(left + right) / 2) < 0.6 * size


def _heads(band: Sequence[Strip], extents: Sequence[Extent]) -> bool:
    """Whether the lines have wording, in separate cells, over most of the rows' cells."""
    groups = [group for strip in band for group in strip.groups(NARROW)]
    if 2 * sum(kind_of(text_of(group)) == "text" for group in groups) < len(groups) - sum(
        map(_is_year, (g[0] for g in groups))
    ):
        return False
    if 2 * sum(":" in text_of(group)[:-1] for group in groups) >= len(groups):
        return False
    reach = 4 * band[0].size
    covered = sum(
        any(g[0].left - reach < right and left < g[-1].right + reach for g in groups)
        for left, right, _ in extents
    )
    widest = max(len(strip.groups(NARROW)) for strip in band)
    return widest >= min(max(2, 0.25 * len(extents)), len(extents)) and 2 * covered >= len(extents)
