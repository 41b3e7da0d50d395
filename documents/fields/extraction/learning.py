"""Turn an example into a rule."""

import re
from collections.abc import Iterator, Mapping, Sequence

from core.text import aligned_key
from documents.fields.extraction.errors import NoAnchorError
from documents.fields.extraction.grids import describe_grid
from documents.fields.extraction.labels import closes, describe, find_label, last_like, occurrences, opens
from documents.fields.extraction.layout import Layout, Page, Span
from documents.fields.extraction.neighbours import WEAK, rank_labels
from documents.fields.extraction.places import Place, spans_at
from documents.fields.extraction.rules import Anchor, Rule, Shape, Side, Spot
from documents.fields.extraction.slots import is_flanked, read_slot, touching
from documents.fields.extraction.surroundings import kinds_beside
from documents.fields.extraction.values import scan
from documents.fields.extraction.ways import cells_between, read_spot
from documents.fields.extraction.wording import Phrase, is_filler, list_phrases

_MAX_FOUND = 100
_MAX_PLACES = 12
_MAX_SPARE = 4
_LONG_COLUMN = 4
_MAX_ANCHORS = 5
_MAX_RIVALS = 6
_MAX_WORDING = 14
_FOOTER = 0.93  # Of the page's height.
_AS_STRONG = 0.11


def learn(pages: Mapping[int, Page], places: Sequence[Place], type: str, name: str = "") -> Rule:
    """Learn where the value at `places` lies relative to the wording. Raises NoAnchorError.

    Of several places, those whose label is the field's `name` are taken to be the ones meant.
    """
    layout = Layout(pages)
    values = [spans for place in places[:_MAX_FOUND] if (spans := spans_at(layout, place, type))]
    hidden = [span for spans in values for span in spans]
    values = _unrepeated(values)[:_MAX_PLACES]
    phrases = list_phrases(layout, hidden, _key_words(name))
    learnt = [(spans[0], spot) for spans in values if (spot := _learn_spot(layout, spans, type, phrases))]
    # A footer's stamp of the day of printing equals the date meant only by chance.
    body = [spot for value, spot in learnt if value.middle < _FOOTER * pages[value.line.page].height]
    spots = [spot for _, spot in learnt]
    if not spots:
        raise NoAnchorError("No fixed wording tells where this value is.")
    labelled = [
        s for s in spots if s["anchors"][0]["strength"] > WEAK or {"key", "first"} & {*s.get("grid", ())}
    ]
    named = [spot for spot in labelled if _key_words(name) in _names(spot)]
    in_body = [spot for spot in labelled if spot in body]
    meant = _best_headed((name and named) or in_body or labelled or spots, _key_words(name))
    spare: list[Spot] = [{**spot, "spare": True} for spot in spots if spot not in meant]
    return {"version": 2, "spots": meant + spare[:_MAX_SPARE], "pages": max(pages)}


def _unrepeated(values: list[list[Span]]) -> list[list[Span]]:
    """Leave out the copies in a running header or footer, and the middle ones of a long column."""
    values = [v for at, v in enumerate(values) if all(v[0].box != other[0].box for other in values[:at])]
    kept = []
    for value in values:
        column = [other for other in values if abs(other[0].left - value[0].left) < 1]
        if len(column) <= _LONG_COLUMN or value in (column[0], column[1], column[-1]):
            kept.append(value)
    return kept


def _best_headed(spots: list[Spot], name: set[str]) -> list[Spot]:
    """Where the value fills several cells of a row, keep those whose heading is most like the name."""

    def shared(spot: Spot) -> int:
        return len(_names(spot)[1] & name)

    def same_row(spot: Spot) -> list[Spot]:
        return [other for other in spots if "grid" in other and _names(other)[0] == _names(spot)[0]]

    return [s for s in spots if "grid" not in s or shared(s) == max(map(shared, same_row(s)))]


def _names(spot: Spot) -> list[set[str]]:
    """The words of a spot's label, and those of its column's heading."""
    heading = grid["headings"][grid["at"]] if (grid := spot.get("grid")) else {}
    return [_key_words(spot["anchors"][0]["label"]), _key_words(" ".join(heading))]


def _key_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", aligned_key(text))) - {"da", "de", "do", "of"}


def _learn_spot(layout: Layout, spans: list[Span], type: str, phrases: list[Phrase]) -> Spot | None:
    """Describe one place of the value by its anchors. None if no label leads back to it."""
    value, wanted = spans[0], " ".join(span.text for span in spans)
    spot: Spot = {
        "page": value.line.page,
        "shape": _shape(layout, spans, type, phrases),
        "anchors": [],
        "sure": False,
        "wording": _wording(value, phrases),
    }
    for phrase, strength, sure in rank_labels(layout, spans, type, phrases):
        for anchor in _anchors(layout, phrase, value, type, strength, phrases):
            # An anchor must lead back to the example, and to nothing else.
            slots = [read_slot(layout, label, anchor, spot, type) for label in find_label(layout, anchor)]
            if slots and all(slot.fits and slot.printed == wanted for slot in slots):
                spot["sure"] = spot["sure"] if spot["anchors"] else sure
                spot["anchors"].append(anchor)
                break
        if len(spot["anchors"]) == _MAX_ANCHORS:
            break
    for anchor in spot["anchors"]:
        top = spot["anchors"][0]["strength"]
        anchor["decides"] = top <= WEAK or anchor["strength"] > max(WEAK, top - _AS_STRONG)
    if spot["anchors"] and (grid := describe_grid(layout, value, type, phrases)):
        headed: Spot = {**spot, "grid": grid}
        if all(
            one.found.printed == wanted and not one.standby for one in read_spot(layout, headed, type, "")
        ):
            return headed
    return spot if spot["anchors"] else None


def _anchors(
    layout: Layout, phrase: Phrase, value: Span, type: str, strength: float, phrases: list[Phrase]
) -> Iterator[Anchor]:
    """The ways from a label to the value, the most tolerant first."""
    label, line = phrase.span, value.line
    ways: list[tuple[Side, int]] = [("offset", 0)]
    if label.line is line and label.end <= value.start <= label.end + len(label.after):
        gap = line.folded[label.end : value.start]
        if type == "text":
            skip = 0 if is_filler(gap) else len(re.findall(r"\S+ ", gap.lstrip(":-. ")))
        else:
            skip = sum(label.end <= other.start < value.start for other in scan(line, type))
        ways.insert(0, ("before", skip))
    elif label.line is line and value.end <= label.start <= value.end + len(value.after):
        ways.insert(0, ("after", 0))
    for side, skip in ways:
        anchor: Anchor = {
            "label": phrase.text,
            "opens": opens(label) and side != "after",
            "closes": closes(label) and not (side == "before" and type == "text"),
            "side": side,
            "skip": skip,
            # Rounded, since the exact width would tell something of the value.
            "left": round(value.left - label.left),
            "right": round(value.right - label.left),
            "down": round(value.middle - label.middle, 1),
            "strength": round(strength, 2),
            "decides": False,
            "context": describe(label, phrases),
            "rivals": [],
        }
        rivals = [span for span in occurrences(layout, anchor) if not span.meets(label)]
        rivals.sort(key=lambda span: abs(span.line.index - label.line.index))
        known = {phrase.span.line.page for phrase in phrases}
        anchor["rivals"] = [
            describe(span, phrases) for span in rivals[:_MAX_RIVALS] if span.line.page in known
        ]
        anchor["first"] = bool(rivals) and occurrences(layout, anchor)[0].meets(label)
        anchor["last"] = bool((last := last_like(layout, anchor)) and last.meets(label))
        if label.line is line:
            anchor["passes"] = cells_between(label, value, type)
        yield anchor


def _wording(value: Span, phrases: list[Phrase]) -> list[str]:
    """The fixed phrases nearest the value, which must never be read as the value."""

    def distance(phrase: Phrase) -> float:
        return 4 * abs(phrase.span.middle - value.middle) + abs(phrase.span.left - value.left)

    def may_be_a_value(phrase: Phrase) -> bool:
        """Whether it is another field's value in this one's column, and so no fixed wording."""
        beside = any(cell.right < phrase.span.left for cell in phrase.span.line.cells)
        column = abs(phrase.span.left - value.left) < 1 and abs(phrase.span.size - value.size) < 0.1
        return column and beside and not phrase.colon

    near = [p for p in phrases if p.span.line.page == value.line.page]
    near = sorted((phrase for phrase in near if not may_be_a_value(phrase)), key=distance)
    return sorted({phrase.text for phrase in near[:_MAX_WORDING]})


def _shape(layout: Layout, spans: list[Span], type: str, phrases: list[Phrase]) -> Shape:
    """Describe the value's form, and what ends it, without keeping its text."""
    text, last = " ".join(span.text for span in spans), spans[-1]
    letters, digits = any(map(str.isalpha, text)), any(map(str.isdigit, text))
    stop, words = "", 0
    if type == "text" and (rest := last.after).strip("_ "):
        following = [p for p in phrases if p.span.line is last.line and p.span.start == last.end + 1]
        mark = re.match(r" ?[^\w\s]", rest)
        if digits and " " not in text and not (mark and mark[0] in text):
            words = 1
        elif mark and mark[0] not in text:
            stop = mark[0]
        elif following:
            stop = " " + (following[0].text if following[0].colon else following[0].text.split()[0])
        elif not digits and re.match(r" ?\S*\d", rest):
            stop = "0"
        else:
            words = len(last.text.split())
    return {
        "digits": digits,
        # A code without digits is likelier a stray word than a code.
        "letters": letters and not (digits and " " not in text),
        "words": words,
        "lead": touching(spans[0].before[-1:]),
        "tail": touching(last.after[:1]),
        "opens": not spans[0].before,
        "stop": stop,
        "wraps": len(spans) > 1,
        "flanked": any(is_flanked(spans[0], span) for span in spans[1:]),
        "covered": layout.under(last) is not None,
        "beside": kinds_beside(spans[0], type),
    }
