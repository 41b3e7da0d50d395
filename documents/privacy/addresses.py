"""Find street addresses: the street, its number and the flat. Districts and cities stay."""

import re
from collections.abc import Iterator

from documents.privacy.spans import Span
from documents.privacy.vocabulary import (
    ADDRESS_FIELDS,
    ADDRESS_LABELS,
    ADDRESS_PARTS,
    LABELS,
    STREET_ENDINGS,
    STREETS,
    TITLES,
)
from documents.privacy.words import FIXED, PARTICLE, Words

LONGEST_STREET = 9
_GERMAN_STREETS = ("strasse", "str", "weg", "platz", "allee", "gasse")
_CUE_WORDS = STREETS | STREET_ENDINGS | ADDRESS_LABELS
_NEXT_FIELDS = LABELS | ADDRESS_LABELS | ADDRESS_FIELDS
_NUMBER = re.compile(r"[ ,.º°:#-]{0,5}\d{1,5}(?:\.\d{3})?(?![\d/]|[.,-]\d)[º°ª]?(?:, \d\d?[º°])?")
_NUMBER_BEFORE = re.compile(r"(?<![\d.,/-])\d{1,5},? \Z")


def find_addresses(words: Words) -> Iterator[Span]:
    wanted = {key for key in words.distinct if key in _CUE_WORDS or key.endswith(_GERMAN_STREETS)}
    for index in words.find(wanted):
        key, span = words.keys[index], None
        if key in _CUE_WORDS:
            if key in ADDRESS_LABELS:
                span = _after_label(words, index)
            if key in STREETS:
                span = _after_street_type(words, index)
            if key in STREET_ENDINGS:
                span = _before_street_type(words, index) or span
        else:
            span = _german_street(words, index)
        if span:
            yield span


def _after_street_type(words: Words, index: int) -> Span | None:
    """Rua das Acácias, 120, apto 3."""
    key, gap = words.keys[index], words.gaps[index + 1]
    short = len(key) <= 2 and key != "av"
    if (short and (gap[:1] != "." or words.gaps[index][-1:] in ("/", "."))) or not re.fullmatch(
        r"\.? *(\d{1,3}º? )?", gap
    ):
        return None
    last = _last_street_word(words, index + 1)
    if last <= index:
        return None
    end = _end_of_number(words, last)
    street = [word for word in words.items[index + 1 : last + 1] if word.role is not PARTICLE]
    if end == words.ends[last]:
        # Without a number, "rua" may be just a word in a sentence.
        proper = words.items[index].capitalised and all(word.capitalised for word in street)
        if short or not (proper and any(word.weight for word in street)):
            return None
    elif not all(w.capitalised for w in street) and (
        len(street) > 5
        or words.keys[index + 1] in ("e", "ou", "em")
        or (short and words.gaps[last + 1][:1] == ".")
    ):
        return None
    number = _NUMBER_BEFORE.search(words.gaps[index][-8:]) if end == words.ends[last] else None
    return Span(words.starts[index] - (len(number[0]) if number else 0), end, "address")


def _after_label(words: Words, label: int) -> Span | None:
    """Endereço de risco: SQN 210 Bloco C."""
    for first in range(label + 1, min(label + 5, words.count)):
        if words.ends_label(first - 1):
            break
        if not words.spaced(first) or words.keys[first] in ("eletronico", "web", "ip"):
            return None
    else:
        return None
    if words.key(label - 1) in ("mail", "email", "web") or words.gaps[first].count("\n") > 1:
        return None
    if words.items[first].role is FIXED and words.keys[first] not in STREETS:
        return None
    last = _last_street_word(words, first)
    if last < first or "@" in words.gaps[last + 1] or words.gaps[last + 1] == ".":
        return None
    end = _end_of_number(words, last)
    number = _NUMBER_BEFORE.search(words.gaps[first][-8:])
    if end == words.ends[last] and not number and not any(w.weight for w in words.items[first : last + 1]):
        return None
    return Span(words.starts[first] - (len(number[0]) if number else 0), end, "address")


def _before_street_type(words: Words, index: int) -> Span | None:
    """221 Baker Street."""
    for first in range(index - 1, max(index - 5, -1), -1):
        word = words.items[first]
        if not words.spaced(first + 1) or not word.capitalised or not words.items[index].capitalised:
            break
        if number := _NUMBER_BEFORE.search(words.gaps[first][-8:]):
            return Span(words.starts[first] - len(number[0]), words.ends[index], "address")
    return None


def _german_street(words: Words, index: int) -> Span | None:
    """Lindenstraße 12, or Berliner Straße 12."""
    end = _end_of_number(words, index)
    if end == words.ends[index] or not words.items[index].capitalised:
        return None
    apart = words.keys[index] in _GERMAN_STREETS and (words.spaced(index) or words.gaps[index] == "-")
    return Span(words.starts[index - 1 if apart and index else index], end, "address")


def _last_street_word(words: Words, first: int) -> int:
    last = first - 1
    for index in range(first, min(first + LONGEST_STREET, words.count)):
        key, gap = words.keys[index], words.gaps[index]
        abbreviated = gap in (". ", ".") and (
            len(words.keys[index - 1]) <= 4 or words.keys[index - 1] in TITLES
        )
        if index > first and not (words.spaced(index) or abbreviated or gap in ("-", "'", "’")):
            break
        next_field = key in _NEXT_FIELDS and words.items[index - 1].role is not PARTICLE
        if words.ends_label(index) or next_field or (index > first and key in ADDRESS_PARTS):
            break
        if words.items[index].role is not PARTICLE:
            last = index
    return last


def _end_of_number(words: Words, last: int) -> int:
    """Where the address ends: after the number, flat and block that follow its last word."""
    end = words.ends[last]
    for index in range(last + 1, min(last + 10, words.count + 1)):
        gap = words.gaps[index]
        number = _NUMBER.match(gap)
        if number:
            end = words.ends[index - 1] + number.end()
        key = words.key(index)
        if gap[number.end() if number else 0 :].strip(" ,-–./") or not key or words.ends_label(index):
            break
        block = len(key) == 1 and (words.keys[index - 1] in ADDRESS_PARTS or (number and number[0] == gap))
        if block or key in ("sn", "fundos", "andar"):
            end = words.ends[index]
        elif key not in ADDRESS_PARTS:
            break
    return end
