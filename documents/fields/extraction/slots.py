"""Read what stands where an anchor points."""

import re
from statistics import median
from typing import NamedTuple

from core.text import aligned_key
from documents.fields.extraction.dates import LEAD_IN, in_doubt
from documents.fields.extraction.layout import Layout, Span
from documents.fields.extraction.rules import Anchor, Shape, Spot
from documents.fields.extraction.surroundings import Expected, account_for, may_be_misread, with_lead_in
from documents.fields.extraction.values import scan
from documents.fields.extraction.wording import is_filler

_MEASURABLE = 40  # Points.


class Slot(NamedTuple):
    """What an anchor points at: some `spans` or none. `fits` is false for the wrong kind of thing."""

    spans: tuple[Span, ...] = ()
    fits: bool = True
    doubt: str = ""  # Why what fits needs a person: "misread", "unexplained" or "century".

    @property
    def doubtful(self) -> bool:
        return bool(self.doubt)

    @property
    def printed(self) -> str:
        return " ".join(span.text for span in self.spans)


def read_slot(layout: Layout, label: Span, anchor: Anchor, spot: Spot, type: str) -> Slot:
    anchor = _scaled(layout, label, anchor) if label.recognised else anchor
    if type == "text":
        slot = _read_text(layout, label, anchor, spot)
        if (
            slot.spans
            and slot.spans[0].recognised
            and may_be_misread(slot.spans[-1], spot["shape"].get("beside"))
        ):
            return slot._replace(doubt="misread")
    elif span := _value_in_cell(label, anchor, type) or _at_offset(layout, label, anchor, type):
        slot = _read_value(span, label, anchor, spot["shape"], type)
    else:
        other = _read_text(layout, label, anchor, spot)
        return Slot(other.spans, False) if other.spans else Slot()
    return slot if all(span.sure for span in slot.spans) else slot._replace(doubt="misread")


def _read_value(span: Span, label: Span, anchor: Anchor, shape: Shape, type: str) -> Slot:
    expected = Expected(label, label.left + anchor["left"], label.left + anchor["right"], shape.get("beside"))
    span, explained = account_for(span, type, expected)
    cut = re.match(r"[-/:]?\d|[a-z]", span.after) and touching(span.after[:1]) != shape["tail"]
    cut = cut or (re.search(r"\d[-/:]$|[a-z]$", span.before) and touching(span.before[-1]) != shape["lead"])
    timed = type == "date" and re.match(r"[t-]\d\d:", span.after)
    doubt = "unexplained" if not explained else "century" if type == "date" and in_doubt(span.text) else ""
    return Slot((span,), bool(timed or not cut), doubt)


def _scaled(layout: Layout, label: Span, anchor: Anchor) -> Anchor:
    """The anchor for a scan that was shrunk or enlarged, as the wording around its label shows."""
    ratios = [
        (span.left - label.left) / across
        for phrase, lines, across in anchor["context"]["near"]
        if abs(across) > _MEASURABLE
        for span in layout.find(phrase)
        if abs(span.line.index - label.line.index - lines) <= 1 + abs(lines) / 3
    ]
    # Labels in one column give little measure. The cell next to the label does, if the example was that.
    following = [cell for cell in label.line.cells if cell.start > label.end]
    adjacent = len(following) == 1 and anchor.get("passes") == 0 and anchor["left"] > 0
    stretch = (following[0].left - label.left) / anchor["left"] if adjacent else 0
    groups = ([other for other in ratios if abs(other - one) < 0.03] for one in ratios if 0.5 < one < 1.5)
    if len(agreed := max(groups, key=len, default=[])) > 1:
        scale = median(agreed)
    elif anchor["context"]["near"] and 0.7 < stretch < 1.3 and all(abs(r - stretch) < 0.05 for r in agreed):
        scale = stretch
    else:
        return anchor
    return {
        **anchor,
        "left": anchor["left"] * scale,
        "right": anchor["right"] * scale,
        "down": anchor["down"] * scale,
    }


def touching(char: str) -> str:
    """A character as `Shape.lead` and `Shape.tail` keep it."""
    return "a" if char.isalnum() else char.strip()


def _value_in_cell(label: Span, anchor: Anchor, type: str) -> Span | None:
    line, values = label.line, scan(label.line, type)
    if anchor["side"] == "before":
        values = [value for value in values if label.end <= value.start < label.end + len(label.after)]
        gap = line.folded[label.end : values[0].start] if values else ""
        gap = "" if type == "date" and LEAD_IN.fullmatch(gap.lstrip(":-. ")) else gap
        # Another label in between means that this one's value is absent.
        if len(values) > anchor["skip"] and (is_filler(gap) or not re.search(r"[a-z] ?:", gap)):
            return (
                values[anchor["skip"]] if is_filler(gap) or not anchor["closes"] or anchor["skip"] else None
            )
    elif anchor["side"] == "after":
        values = [value for value in values if label.start - len(label.before) < value.end <= label.start]
        if values and is_filler(line.folded[values[-1].end : label.start]):
            return values[-1]
    return None


def _at_offset(layout: Layout, label: Span, anchor: Anchor, type: str, mid_cell: bool = False) -> Span | None:
    """What lines up with the taught box by its left, its right or its centre."""
    moved = label.left - anchor["context"]["left"]
    beside = abs(anchor["down"]) < label.size / 2
    best, least, middle, size = None, float("inf"), label.middle, label.size
    for line in layout.on_page(label.line.page):
        if abs(line.level[0] - middle - anchor["down"]) > 3 * line.level[1] + size:
            continue
        spans = scan(line, type)
        if type == "text" and (mid_cell or line is label.line):
            spans = _tails(label, spans, mid_cell)
        for span in spans:
            drop = abs(span.middle - label.middle - anchor["down"])
            if drop > 0.6 * max(span.size, label.size) or span.meets(label):
                continue
            if beside and anchor["left"] > 0 and ":" in _between(label, span) and anchor["side"] == "before":
                continue
            # A label that is centred or right-aligned may move while its value stays.
            next_to = span.line is label.line and span.start > label.end and is_filler(_between(label, span))
            stays = next_to or abs(moved) < 4 * label.size
            for origin in (label.left, label.left - moved) if stays else (label.left,):
                left, right = origin + anchor["left"], origin + anchor["right"]
                by_left, by_right = span.left - left, span.right - right
                miss = min(abs(by_left), abs(by_right), abs(by_left + by_right) / 2)
                miss = min(miss, abs(with_lead_in(span, type).left - left))
                shared = min(span.right, right) - max(span.left, left)
                inside = shared > 0.6 * min(right - left, span.right - span.left) and miss < 2 * span.size
                if (miss < 0.6 * span.size or inside) and miss + drop < least:
                    best, least = span, miss + drop
    return best


def _between(label: Span, span: Span) -> str:
    return label.line.folded[label.end : span.start].lstrip(": \t") if span.line is label.line else ""


def _tails(label: Span, cells: list[Span], every_word: bool) -> list[Span]:
    """The cells, and the parts of them that a text may be."""
    tails = list(cells)
    for cell in cells:
        if every_word:
            starts = re.finditer(r"(?<=\W)\w|(?<=[^\W\d])\d", cell.text)
            tails += [cell._replace(start=cell.start + match.start()) for match in starts]
        if cell.meets(label):
            sides = (cell._replace(start=label.end), cell._replace(end=label.start))
            tails += filter(None, map(_trim, sides))
    return tails


def _trim(span: Span) -> Span | None:
    text = span.line.text[span.start : span.end]
    lead, tail = re.match(r"(?:[\s:_]|\.{2,}|[-–—.#](?=\s))*", text), re.search(r"(?:[\s_]|\.{4,})*$", text)
    start, end = lead.end() if lead else 0, tail.start() if tail else len(text)
    return Span(span.line, span.start + start, span.start + end) if start < end else None


def _text_in_cell(label: Span, anchor: Anchor, shape: Shape) -> Span | None:
    if anchor["side"] == "before":
        span = _trim(Span(label.line, label.end, label.end + len(label.after)))
        if span and (skipped := re.match(rf"(?:\S+ ){{{anchor['skip']}}}", span.text)):
            span = span._replace(start=span.start + skipped.end())
            if shape["lead"] not in ("", "a", ":") and shape["lead"] in (word := span.text.split()[0]):
                span = span._replace(start=span.start + aligned_key(word).index(shape["lead"]) + 1)
            return _trim(span)
    elif anchor["side"] == "after" and shape["opens"]:
        return _trim(Span(label.line, label.start - len(label.before), label.start))
    return None


def _read_text(layout: Layout, label: Span, anchor: Anchor, spot: Spot) -> Slot:
    shape = spot["shape"]
    span = _text_in_cell(label, anchor, shape) or _at_offset(
        layout, label, anchor, "text", not shape["opens"]
    )
    if not span or _is_wording(span, spot) or not (span := _trim(span)):
        return Slot()
    spans = [span]
    while len(spans) < 5 and (more := _continuation(layout, spans, label, spot)):
        spans.append(more)
    last, ended = _cut(layout, spans.pop(), spot)
    slot = Slot((*spans, last) if last else tuple(spans))
    text = slot.printed
    if is_filler(aligned_key(text)):
        return Slot()
    digits, letters = any(map(str.isdigit, text)), any(map(str.isalpha, text))
    alike = (digits and shape["digits"]) or (letters and shape["letters"])
    alike = alike and (shape["letters"] or len(re.findall(r"\b[^\W\d]{3,}\b ", text)) < 2)
    return slot._replace(fits=alike and ended and not re.search(r"[^\W\d]:(?!\S)", text))


def _is_wording(span: Span, spot: Spot) -> bool:
    text = aligned_key(span.text)
    return text.endswith(":") or text.strip("._,;-( ") in spot["wording"]


def _continuation(layout: Layout, spans: list[Span], label: Span, spot: Spot) -> Span | None:
    """The next line of a text, unless the template has something else there."""
    shape, last = spot["shape"], spans[-1]
    cell = layout.under(last)
    if not cell or last.after or _is_wording(cell, spot) or ":" in cell.text or cell.meets(label):
        return None
    if abs(cell.size - last.size) > (last.size / 6 if last.recognised else 0.3):
        return None
    others = [other for other in last.line.cells if not other.meets(last)]
    under = [c for c in cell.line.cells if c != cell and any(c.overlaps(o.left, o.right) for o in others)]
    # A table's next row fills its other columns too. So may cells that wrap, but not with figures.
    if len(under) > 1 and (not shape["wraps"] or any(re.search(r"\d[.,/]\d", c.text) for c in under)):
        return None
    if shape["wraps"]:
        return cell if shape.get("flanked", True) or not is_flanked(spans[0], cell) else None
    # Text in the label's column starts a new row, and a single word does not wrap.
    new_row = any(c.overlaps(label.left, label.right) for c in cell.line.cells if c != cell)
    aligned = abs(cell.left - spans[0].left) < (2 if last.recognised else 1)
    return cell if aligned and " " in last.text and not new_row and not shape["covered"] else None


def is_flanked(first: Span, further: Span) -> bool:
    """Whether a further line of a text has something under the cell that precedes its first."""
    before = [cell for cell in first.line.cells if cell.end <= first.start][-1:]
    others = [cell for cell in further.line.cells if not cell.meets(further)]
    return any(cell.overlaps(label.left, label.right) for label in before for cell in others)


def _cut(layout: Layout, span: Span, spot: Spot) -> tuple[Span | None, bool]:
    """Cut a text off where something else follows in its cell. Also says whether that end is certain."""
    shape, text = spot["shape"], span.line.folded[span.start : span.end]
    ends = [
        found.start - span.start
        for phrase in spot["wording"]
        if phrase.endswith(":")
        for found in layout.find(phrase)
        if found.meets(span) and found.start >= span.start
    ]
    ended = True
    if shape["words"]:
        words, tail = " ".join(text.split()[: shape["words"]]), shape["tail"]
        if tail in (".", ",", ";"):
            words = words.removesuffix(tail)
        elif tail not in ("", "a") and tail in words:
            words = words.rpartition(tail)[0]
        ends.append(len(words))
    elif shape["stop"] == "0":
        ends += [match.start() for match in re.finditer(r"\S*\d", text)]
    elif stop := shape["stop"]:
        pattern = re.escape(stop) + ("(?![a-z])" if stop[-1].isalpha() else "")
        stops = [match.start() for match in re.finditer(pattern + (r"(?!\S)" if stop == "." else ""), text)]
        ends += stops
        ended = len(stops) < 2 or stop[-1].isalpha() or stop in ",;"
    return _trim(span._replace(end=span.start + min(ends, default=len(text)))), ended
