"""The columns of a printed table, and the cutting of a line into them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from documents.fields.extraction.tables.tokens import NARROW, VALUES, WIDE, Strip, Token

Cut = dict[int, list[Token]]  # By lane.

_SLACK = 0.45  # Of the font's size: how far off an edge may be and still line up.
_NEAREST = 3


@dataclass(frozen=True)
class Lane:
    """A printed column, taught or not."""

    left: float  # Of a usual cell.
    right: float
    low: float  # Of all that is known to lie in it.
    high: float
    kind: str = ""  # As `kind_of`; "" if unknown.
    name: str = ""  # Of the taught column.
    expected: bool = False  # Every taught row fills it.
    label: str = ""  # The wording that every row prints here.
    wraps: str = "text"  # What goes on from a cell: "text", labelled "notes" too, or nothing.

    def shifted(self, by: float) -> "Lane":
        return replace(
            self, left=self.left + by, right=self.right + by, low=self.low + by, high=self.high + by
        )

    def lines_up(self, left: float, right: float, size: float) -> bool:
        off = (left - self.left, right - self.right, (left + right - self.left - self.right) / 2)
        return min(map(abs, off)) <= _SLACK * size

    def distance(self, left: float, right: float) -> float:
        return max(self.low - right, left - self.high, 0)

    def share(self, token: Token) -> float:
        """How much of the token lies in the lane."""
        inside = min(self.high, token.right) - max(self.low, token.left)
        return min(max(inside, 0) / max(min(token.right - token.left, self.high - self.low), 0.1), 1)

    def accepts(self, kind: str) -> bool:
        if self.kind == "code":
            return kind in ("code", *VALUES)
        return kind == self.kind if self.kind in VALUES else kind in ("text", "code", self.kind or kind)


def cut(strip: Strip, lanes: Sequence[Lane]) -> Cut:
    """Give each word a lane, from left to right, at the least cost in distance, spelling and gaps."""
    paths: dict[int, tuple[float, tuple[int, ...]]] = {-1: (0.0, ())}
    for at, token in enumerate(strip.tokens):
        near = sorted(range(len(lanes)), key=lambda n: lanes[n].distance(token.left, token.right))[:_NEAREST]
        shares = {n: lanes[n].share(token) for n in near}
        steps = {}
        for n in sorted({*near, *paths} - {-1}):
            ways = []
            if n in paths:
                trespass = max((share for other, share in shares.items() if other != n), default=0)
                trespass = max(trespass - shares.get(n, 0), 0)
                ways.append((paths[n][0] + _staying(strip, at, lanes[n], trespass), paths[n][1]))
            if n in shares and (earlier := [path for before, path in paths.items() if before < n]):
                cost, path = min(earlier)
                ways.append((cost + _entering(strip, at, lanes[n], shares[n]), path))
            if ways:
                cost, path = min(ways)
                steps[n] = (cost, (*path, n))
        least = min(cost for cost, _ in steps.values())
        paths = {n: step for n, step in steps.items() if step[0] < least + 6}
    cells: Cut = {}
    for token, n in zip(strip.tokens, min(paths.values())[1], strict=True):
        cells.setdefault(n, []).append(token)
    return cells


def refit(lanes: Sequence[Lane], cuts: Sequence[Cut], moved: bool = False) -> list[Lane]:
    """Fit the lanes to these rows. Unless the lanes have `moved`, a cell in another's place is ignored."""
    fitted = []
    for n, lane in enumerate(lanes):
        cells = [cells[n] for cells in cuts if n in cells]
        if not moved:
            cells = [
                cell for cell in cells if lane.share(cell[0]) or not any(one.share(cell[0]) for one in lanes)
            ]
        if cells := [cell for cell in cells if cell[0].gap > WIDE] or cells:
            lefts, rights = [cell[0].left for cell in cells], [cell[-1].right for cell in cells]
            lane = replace(lane, left=median(lefts), right=median(rights), low=min(lefts), high=max(rights))
        fitted.append(lane)
    return fitted


def _entering(strip: Strip, at: int, lane: Lane, share: float) -> float:
    """The cost of starting a new cell, in this lane, with the token `at`."""
    token, size = strip.tokens[at], strip.size
    end = at
    while end + 1 < len(strip.tokens) and strip.tokens[end + 1].continues:
        end += 1
    right = strip.tokens[end].right
    left = token.left
    if end > at and strip.tokens[at + 1].gap > WIDE:
        # A currency sign far from its figures goes where they do.
        left, share = strip.tokens[at + 1].left, lane.share(strip.tokens[at + 1])
    cost = 0.3 * min(lane.distance(left, right) / size, 12) + 0.4 * (1 - share)
    flush = abs(token.left - lane.left) < 0.3 * size or (
        bool(token.kind) and abs(right - lane.right) < 0.3 * size
    )
    labelled = bool(at) and strip.tokens[at - 1].text.endswith(":")
    seam = flush or ((labelled or _parts_values(strip, at)) and share > 0)
    cost += min(max(1 - token.gap / 0.3, 0), 1) * (0.5 if seam else 2) - 0.2 * flush
    cost += 1.5 * token.continues - 0.3 * lane.expected
    if token.text == "-":
        # Before an amount it is a minus sign, unless it stands well inside another lane.
        signed = [one for one in strip.tokens[at + 1 : at + 2] if one.kind == "amount" and one.gap < NARROW]
        cost += 2 * any(share < 1 and lane.share(one) < 0.5 for one in signed)
    elif lane.kind in VALUES:
        cost += -0.8 if token.kind == lane.kind else 1.0
    elif not lane.kind:
        cost -= 0.9 * share * bool(token.kind)
    elif lane.kind == "code":
        cost -= 0.4 * any(map(str.isdigit, token.text))
    return cost


def _staying(strip: Strip, at: int, lane: Lane, trespass: float) -> float:
    """The cost of adding the token `at` to this lane's cell. `trespass` is its share in another lane."""
    token = strip.tokens[at]
    if token.continues:
        return 0.6 * trespass * (token.gap < WIDE)
    apart = min(max((token.gap - 0.3) / 0.5, 0), 1)
    inside = lane.share(token) == 1 and lane.kind not in VALUES
    cost = 0.7 * trespass + apart * (0.8 if inside else 2.5)
    cost += apart * 0.3 * min(lane.distance(token.left, token.right) / strip.size, 12)
    before = strip.tokens[at - 1]
    if (
        lane.kind in VALUES
        and lane.kind in (token.kind, before.kind)
        and "-" not in (token.text, before.text)
    ):
        cost += 1.5
    return cost + 1.5 * trespass * _parts_values(strip, at)


def _parts_values(strip: Strip, at: int) -> bool:
    """Whether one date or amount ends before this token, and another begins with it."""
    return bool(at and strip.tokens[at - 1].kind and strip.tokens[at].kind) and not strip.tokens[at].continues
