"""Weigh a field's rules by the values that people have confirmed, and give a value or ask."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from documents.fields.extraction.evidence import (
    FAILED,
    RIGHT,
    WRONG,
    Evidence,
    Outcomes,
    Way,
    is_unusual,
    likeliest_date,
)
from documents.fields.extraction.layout import Page, SharedPages
from documents.fields.extraction.rules import Rule, Spot
from documents.fields.extraction.ways import MOVED, Found, Reading, read_spot

THRESHOLD = 0.9

_PAGES_BACK, _PAGES_ON = 1, 2
_MOST_CANDIDATES = 5
# The chance that a way is wrong when only its lesson speaks for it.
_LABELLED, _UNLABELLED, _STANDBY, _MISREAD = 0.01, 0.09, 0.25, 0.5
_LESSON_WORTH = 3  # Confirmations that halve that chance.


def pages_needed(rules: Sequence[Rule], page_count: int) -> list[int]:
    """The pages around the taught ones, those as far from the end, and the last, where totals end up."""
    spots = [(spot["page"], rule.get("pages", 0)) for rule in rules for spot in rule["spots"]]
    taught = {min(page, page_count) for page, _count in spots}
    near = {page + step for page in taught for step in range(-_PAGES_BACK, _PAGES_ON + 1)}
    near |= {page_count - (count - page) - back for page, count in spots if page > 1 for back in (0, 1)}
    return sorted(page for page in near | {page_count} if taught and 1 <= page <= page_count)


def try_rules(
    rules: Sequence[Rule], pages: Mapping[int, Page], type: str, convention: str, answer: str
) -> list[Outcomes]:
    """How each way of each rule fares on a document whose value is known. "" means that it has none."""
    meanings: dict[Way, set[str]] = defaultdict(set)
    for way, reading in _read(rules, pages, type, convention, [answer] if answer else []):
        meanings[way].add(reading.found.meaning)
    outcomes: list[dict[str, str]] = [{} for _ in rules]
    right = Found(answer).meaning
    for (rule, name), own in meanings.items():
        if own == {right}:
            outcomes[rule][name] = RIGHT
        elif right not in own and any(meaning[0] == "=" for meaning in own):
            outcomes[rule][name] = WRONG
        elif answer:
            outcomes[rule][name] = FAILED
    return list(outcomes)


def extract(
    rules: Sequence[Rule],
    pages: Mapping[int, Page],
    type: str,
    convention: str = "",
    evidence: Evidence | None = None,
    threshold: float = THRESHOLD,
) -> Found:
    """Give the value on which all the ways that fit the evidence agree, or else a flag and candidates."""
    readings = _read(rules, pages, type, convention, evidence.values if evidence else [])
    if evidence is None:
        evidence, readings = Evidence(), _common(readings)
    scored = [(way, reading, _chance(way, reading, readings, evidence)) for way, reading in readings]
    scored.sort(key=lambda one: (-one[2], -one[0][0]))
    sound = {way for way, one in readings if way in evidence.sound and one.found.value and not one.standby}
    fitting = [one for one in scored if _fits(one[0], one[1], readings, evidence)]
    fitting = [one for one in fitting if not any(_explains(other, one[0], evidence) for other in sound)]
    heard = [one for one in fitting if not one[1].standby] or [one for one in fitting if one[2] >= threshold]
    shown = [replace(one.found, confidence=round(chance, 3)) for _way, one, chance in [*heard, *scored]]
    candidates = _distinct([one for found in shown if found.value for one in found.candidates or [found]])

    def ask(flag: str) -> Found:
        doubtful = shown[0] if heard or flag != "missing" else Found()
        return replace(doubtful, value=None, confidence=0.0, flag=flag, candidates=candidates)

    if not heard:
        refuted = any(one.found.value and not one.standby for _way, one, _chance in scored)
        return ask("missing" if not refuted else "conflict" if len(candidates) > 1 else "doubtful")
    if len({one.found.meaning for _way, one, _chance in heard}) > 1:
        return ask("conflict")
    best = shown[0]
    if best.flag or best.value is None:
        return ask(best.flag)
    if is_unusual(type, best.value, evidence.values):
        return ask("unusual")
    if _lacks_a_twin(rules, [way for way, _one, _chance in heard], readings, evidence):
        return ask("doubtful")
    return best if best.confidence >= threshold else ask("doubtful")


def _read(
    rules: Sequence[Rule], pages: Mapping[int, Page], type: str, convention: str, confirmed: Sequence[str]
) -> list[tuple[Way, Reading]]:
    """Follow every way of every rule. A rule sees only its own pages, so the others cannot affect it."""
    shared = pages if isinstance(pages, SharedPages) else SharedPages(pages)
    readings = []
    for at, rule in enumerate(rules):
        numbers = tuple(page for page in pages_needed([rule], max(pages, default=0)) if page in pages)
        for index, spot in enumerate(rule["spots"]):
            own = read_spot(shared.layout(numbers), spot, type, convention)
            readings += [((at, f"{index}.{reading.way}"), _dated(reading, confirmed)) for reading in own]
    return readings


def _dated(reading: Reading, confirmed: Sequence[str]) -> Reading:
    """Settle a two-digit year's century."""
    dates = [one.value for one in reading.found.candidates if one.value]
    if dates and (date := likeliest_date(dates, confirmed)):
        return reading._replace(found=replace(reading.found, value=date, flag="", candidates=()))
    return reading


def _common(readings: list[tuple[Way, Reading]]) -> list[tuple[Way, Reading]]:
    """Keep the readings on which all the rules agree, if any. It is used where there is no evidence."""
    by_rule = defaultdict(set)
    for (rule, _name), reading in readings:
        by_rule[rule].add(reading.found.meaning)
    return [
        one for one in readings if all(one[1].found.meaning in own for own in by_rule.values())
    ] or readings


def _fits(way: Way, reading: Reading, readings: Sequence[tuple[Way, Reading]], evidence: Evidence) -> bool:
    """Whether a way's reading counts. One that has failed before counts only with one clear value."""
    if evidence.where(way, FAILED) | evidence.where(way, WRONG):
        unclear = any(other == way and one.found.meaning != reading.found.meaning for other, one in readings)
        if unclear or not reading.found.value:
            return not evidence.where(way, WRONG) and not any(
                other in evidence.sound and other != way and one.found.value for other, one in readings
            )
    mistakes = _mistakes(way, reading, readings, evidence)
    outweighed = _rate(len(evidence.where(way, RIGHT)), len(mistakes)) >= THRESHOLD
    return not mistakes or (outweighed and len(evidence.answers) - 1 not in mistakes)


def _lacks_a_twin(
    rules: Sequence[Rule], heard: Sequence[Way], readings: Sequence[tuple[Way, Reading]], evidence: Evidence
) -> bool:
    """Whether the value rests on one place, while another that fitted every answer as well is absent."""

    def spot(way: Way) -> Spot:
        return cast(Spot, rules[way[0]]["spots"][int(way[1].partition(".")[0])])

    def place(way: Way) -> tuple[str, object]:
        return spot(way)["anchors"][0]["label"], spot(way)["anchors"][0].get("passes")

    present = {place(way) for way, reading in readings if not reading.standby}
    right = {at for way in heard for at in evidence.where(way, RIGHT)}
    sound = (way for way in evidence.sound if not way[1].endswith(MOVED) and not spot(way).get("spare"))
    twins = {place(way) for way in sound if evidence.where(way, RIGHT) >= right}
    return len({*map(place, heard)}) == 1 and bool(right and twins - present)


def _explains(way: Way, other: Way, evidence: Evidence) -> bool:
    """Whether a way was right wherever the other was, and elsewhere too, so that the other was only lucky."""
    return evidence.where(other, RIGHT) < evidence.where(way, RIGHT)


def _mistakes(
    way: Way, reading: Reading, readings: Sequence[tuple[Way, Reading]], evidence: Evidence
) -> set[int]:
    """The answers that a way got wrong, less those that cannot be held against it on this document.

    An answer is excused if another way got it right, and that way either reads the same here or is absent
    here, as it was where this way was right. Then "that label if present, else this one" fits every answer.
    """
    wrong, right = evidence.where(way, WRONG), evidence.where(way, RIGHT)
    if not wrong:
        return wrong
    for other, one in readings:
        if one.found.meaning == reading.found.meaning and not one.standby:
            wrong = wrong - evidence.where(other, RIGHT)
    present = {(rule, name.partition(".")[0]) for (rule, name), _reading in readings}
    for other in evidence.sound:
        absent = (other[0], other[1].partition(".")[0]) not in present
        if absent and right - evidence.where(other, RIGHT) - evidence.where(other, FAILED):
            wrong = wrong - evidence.where(other, RIGHT)
    return wrong


def _chance(way: Way, reading: Reading, readings: Sequence[tuple[Way, Reading]], evidence: Evidence) -> float:
    """Estimate the chance that a reading is right."""
    if not reading.found.value:
        return 0.0
    right = len(evidence.where(way, RIGHT))
    if mistakes := _mistakes(way, reading, readings, evidence):
        return _rate(right, len(mistakes))
    if reading.found.flag:
        return _MISREAD
    if reading.standby:
        return 1 - _STANDBY / (1 + right)
    doubt = _UNLABELLED - (_UNLABELLED - _LABELLED) * reading.support
    return min(1 - doubt * _LESSON_WORTH / (_LESSON_WORTH + max(0, right - 1)), 0.999)


def _rate(right: int, wrong: int) -> float:
    """The chance of being right next time, by Laplace's rule of succession."""
    return (right + 1) / (right + wrong + 2)


def _distinct(readings: Sequence[Found]) -> tuple[Found, ...]:
    first: dict[str, Found] = {}
    for found in readings:
        first.setdefault(found.meaning, replace(found, flag=""))
    return tuple(first.values())[:_MOST_CANDIDATES]
