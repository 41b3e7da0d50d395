"""Find the typed rows on the document that teaches them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.text import aligned_key
from documents.fields.extraction.tables.results import Column, RowsNotFoundError
from documents.fields.extraction.tables.tokens import WIDE, Strip, Token, span_of
from documents.fields.extraction.values import readings

Near = tuple[int, Sequence[float]]

_REACH = 14  # Lines between the cells of one record.
_MAX_STARTS = 40
_BEAM = 12


class Piece(NamedTuple):
    """What a cell has on one line."""

    at: int  # Among the document's lines.
    tokens: list[Token]


class Match(NamedTuple):
    """A place where a typed cell is printed. The lower its cost, the likelier it is the one meant."""

    pieces: list[Piece]
    cost: float

    @property
    def at(self) -> int:
        return self.pieces[0].at

    @property
    def left(self) -> float:
        return min(piece.tokens[0].left for piece in self.pieces)

    @property
    def right(self) -> float:
        return max(piece.tokens[-1].right for piece in self.pieces)

    def meets(self, other: "Match") -> bool:
        return any(span_of(a.tokens).meets(span_of(b.tokens)) for a in self.pieces for b in other.pieces)

    def under(self, other: "Match") -> bool:
        return self.left <= other.right and other.left <= self.right


Located = dict[int, Match]  # By column.


def locate_rows(
    strips: Sequence[Strip], columns: Sequence[Column], rows: Sequence[Sequence[str]], near: Near | None
) -> list[Located]:
    """The places at which each row's cells are closest together, whole, and under the row before."""
    if not rows:
        raise RowsNotFoundError(1)
    ways: list[tuple[float, list[Located]]] = [(0.0, [])]
    for number, row in enumerate(rows, 1):
        matches = {}
        for n, (column, printed) in enumerate(zip(columns, row, strict=True)):
            if printed.strip():
                matches[n] = list(_matches(strips, printed, column.type))
                if not matches[n]:
                    raise RowsNotFoundError(number, column.name)
        longer = [
            (cost + more, [*found, located])
            for cost, found in ways
            for more, located in _assemble(strips, matches, found, near)
        ]
        ways = sorted(longer, key=lambda way: way[0])[: 2 * _BEAM]
        if not ways:
            raise RowsNotFoundError(number, _stray(matches, columns))
    return ways[0][1]


def _stray(matches: dict[int, list[Match]], columns: Sequence[Column]) -> str:
    """The column whose cell is not on the line that has most of the others."""
    lines: dict[int, set[int]] = defaultdict(set)
    for n, found in matches.items():
        for match in found:
            lines[match.at].add(n)
    fullest: set[int] = max(lines.values(), key=len) if lines else set()
    absent = matches.keys() - fullest
    return columns[min(absent)].name if absent else ""


def _assemble(
    strips: Sequence[Strip],
    matches: dict[int, list[Match]],
    before: list[Located],
    near: Near | None,
) -> Iterator[tuple[float, Located]]:
    """The ways to put one row together from its cells' matches, each with its cost."""
    if not matches:
        return
    above = before[-1] if before else {}
    taken = [match for located in before for match in located.values()]
    rarest, *others = sorted(matches, key=lambda n: len(matches[n]))

    def opening(match: Match) -> float:
        strip = strips[match.at]
        if above:
            step = match.at - min(other.at for other in above.values())
            return min(0.05 * step, 3) if step >= 0 else 4
        if near:
            left, top, right, bottom = strip.levelled(near[1])
            aside = max(left - match.right, match.left - right, 0)
            off = max(top - strip.y, strip.y - bottom, 0) + min(aside, 20)
            return 50 if strip.page != near[0] else off / strip.size + 0.001 * abs(strip.y - top)
        return 0.5 * match.at / len(strips)

    def own(n: int, match: Match) -> float:
        return match.cost + 1.5 * (n in above and not match.under(above[n]))

    starts = [match for match in matches[rarest] if not any(map(match.meets, taken))]
    for start in sorted(starts, key=opening)[: 4 if above else _MAX_STARTS]:
        beam = [(opening(start) + own(rarest, start), {rarest: start})]
        for n in others:
            close = [one for one in matches[n] if abs(one.at - start.at) <= _REACH]
            close = [one for one in close if strips[one.at].page == strips[start.at].page]
            grown = [
                (cost + own(n, one) + _apart(strips, n, one, found), found | {n: one})
                for cost, found in beam
                for one in close
                if not any(map(one.meets, (*found.values(), *taken)))
            ]
            beam = sorted(grown, key=lambda way: way[0])[:_BEAM]
        yield from beam


def _apart(strips: Sequence[Strip], n: int, match: Match, found: Located) -> float:
    """The cost of a cell's distance from the row's others, and of standing out of the columns' order."""
    lines = [strips[piece.at].y for other in found.values() for piece in other.pieces]
    down = min(abs(strips[piece.at].y - y) for piece in match.pieces for y in lines) / strips[match.at].size
    swapped = sum((n < m) != (match.left < other.left) for m, other in found.items())
    across = min(abs(match.left - other.left) for other in found.values())
    return (2 + 0.3 * down if down > 0.7 else 0) + 0.02 * swapped + across / 10_000


def _matches(strips: Sequence[Strip], printed: str, type: str) -> Iterator[Match]:
    wanted = "".join(aligned_key(printed).split())
    meant = _meanings(type, printed) if type != "text" else set()
    digits = "".join(filter(str.isdigit, wanted)).strip("0")[:1]
    failed: set[tuple[int, int, int]] = set()
    for at, strip in enumerate(strips):
        for start, token in enumerate(strip.tokens):
            if wanted.startswith(token.text) and (pieces := _follow(strips, at, start, wanted, failed)):
                tokens = pieces[0].tokens
                if type != "text":
                    tokens = _whole_value(strip, start, start + len(tokens))
                yield Match([Piece(at, tokens), *pieces[1:]], _raggedness(strip, tokens))
            elif meant and not token.continues and (token.kind or type not in ("date", "money", "number")):
                tokens = _whole_value(strip, start, start + 1)
                text = span_of(tokens).text
                if digits in text and meant & _meanings(type, text):
                    yield Match([Piece(at, tokens)], 0.3 + _raggedness(strip, tokens))


def _meanings(type: str, printed: str) -> set[str]:
    values = readings(type, printed).values()
    return {value.rstrip("0").rstrip(".") if "." in value else value for value in values}


def _whole_value(strip: Strip, start: int, end: int) -> list[Token]:
    """Widen some tokens to the whole value, such as its currency sign, but not to another number."""
    tokens = strip.tokens
    while start and tokens[start].continues and not tokens[start - 1].text.isdigit():
        start -= 1
    while end < len(tokens) and tokens[end].continues and not tokens[end - 1].text.isdigit():
        end += 1
    return tokens[start:end]


def _raggedness(strip: Strip, tokens: list[Token]) -> float:
    after = strip.tokens[strip.tokens.index(tokens[-1]) + 1 :][:1]
    return 0.6 * sum(token.gap < WIDE for token in (tokens[0], *after))


def _follow(
    strips: Sequence[Strip], at: int, start: int, wanted: str, failed: set[tuple[int, int, int]]
) -> list[Piece]:
    """Match a text from this token on, along its line and then below. `failed` remembers dead ends."""
    if (at, start, len(wanted)) in failed:
        return []
    tokens, ends, rest = strips[at].tokens, [], wanted
    for end in range(start, len(tokens)):
        if not rest.startswith(tokens[end].text):
            break
        rest = rest[len(tokens[end].text) :]
        ends.append((end + 1, rest))
    for end, rest in ends[-2:][::-1]:
        piece = Piece(at, tokens[start:end])
        if not rest:
            return [piece]
        for below in range(at + 1, min(at + 4, len(strips))):
            if not 0 < strips[below].y - strips[at].y < 2.4 * strips[at].size:
                break
            for first, token in enumerate(strips[below].tokens):
                if token.left < tokens[end - 1].right and rest.startswith(token.text):
                    more = _follow(strips, below, first, rest, failed)
                    if more and more[0].tokens[-1].right > tokens[start].left:
                        return [piece, *more]
    failed.add((at, start, len(wanted)))
    return []
