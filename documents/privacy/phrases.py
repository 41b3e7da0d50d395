"""Judge capitalised phrases as wholes, for the names whose words alone are not evidence enough."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from documents.privacy.cues import Cue
from documents.privacy.extent import JOINERS, ends_cell, opens_label, same_case
from documents.privacy.lexicon import portuguese_frequency_of
from documents.privacy.organisations import has_namesake, is_fixed_wording, is_organisation
from documents.privacy.sentences import is_alone_in_sentence, is_in_sentence, precedes_sentence, precedes_verb
from documents.privacy.vocabulary import (
    ARTICLES,
    GENERATIONS,
    HONORIFICS,
    LABELS,
    NAMESAKES,
    PERSONS,
    TITLES,
)
from documents.privacy.words import LINKS, Role, Word, Words

LONGEST_PHRASE = 6
SHORTEST_COLUMN = 3
_ANNOUNCING = LABELS | TITLES
_NUMBER = re.compile(r"[-\d.,/]*\d")


class Phrase(NamedTuple):
    """The words from `first` to before `end`: capitalised alike, in one line, with no label among them."""

    first: int
    end: int
    parts: list[Word]
    """Its words, without particles and initials."""


def find_phrases(
    words: Words, cues: dict[int, Cue], runs: Sequence[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """The first word and the end of more names, and of wider ones, given the `runs` found word by word."""
    named = {index for run in runs for index in range(*run)}
    phrases = list(_list_phrases(words))
    for phrase in phrases:
        inside = [index for index in range(phrase.first, phrase.end) if index in named]
        cue = cues.get(phrase.first, Cue.NONE)
        if len(inside) == phrase.end - phrase.first:
            continue
        if inside:
            run = _widen(words, phrase, inside[0], inside[-1] + 1, cue)
        elif _is_person(words, phrase, cue, named) and not _is_something_else(words, phrase, cue):
            run = phrase.first, phrase.end
        else:
            continue
        named.update(range(*run))
        yield run
    for one, other in pairwise(phrases):
        if one.end != other.first or words.gaps[one.end].strip(" ") not in (",", "."):
            continue
        family = _with_particles(words, one)
        if _is_inverted(words, family, other, cues.get(family.first, Cue.NONE), named):
            named.update(range(family.first, other.end))
            yield family.first, other.end
    yield from _fill_columns(words, phrases, named)


def _list_phrases(words: Words) -> Iterator[Phrase]:
    items, done = words.items, 0
    for first in [i for i, word in enumerate(items) if word.capitalised and word.role is not Role.FIXED]:
        if first < done or (items[first].role in LINKS and not _is_initial(words, first)):
            continue
        parts: list[Word] = []
        end = first
        for index in range(first, words.count):
            word = items[index]
            if word.role is Role.FIXED or (index > first and not _is_attached(words, index)):
                break
            if word.role is Role.PARTICLE:
                continue
            if word.role is Role.INITIAL:
                if not _is_initial(words, index):
                    break
            elif word.capitalised and (not parts or word.upper == parts[0].upper):
                parts.append(word)
            else:
                break
            end = index + 1
        done = end
        if end > first and len(parts) <= LONGEST_PHRASE:
            yield Phrase(first, end, parts)


def _is_initial(words: Words, index: int) -> bool:
    word, after = words.items[index], words.gaps[index + 1][:1]
    if word.role is not Role.INITIAL or not word.upper or words.gaps[index][-1:] == "/":
        return False
    return (after in JOINERS and after not in "-_") or (after == " " and word.key not in "aeo")


def _is_attached(words: Words, index: int) -> bool:
    gap = words.gaps[index]
    if gap == ". ":
        return words.items[index - 1].role is Role.INITIAL
    return gap == " " or (gap in JOINERS and (gap != "." or words.items[index - 1].role is Role.INITIAL))


def _is_something_else(words: Words, phrase: Phrase, cue: Cue) -> bool:
    first, end, parts = phrase
    return (
        parts[0].key in NAMESAKES
        or has_namesake(words, first)
        or any(is_fixed_wording(words, index) for index in range(first, end))
        or is_organisation(words, first, end, cue)
    )


def _widen(words: Words, phrase: Phrase, first: int, end: int, cue: Cue) -> tuple[int, int]:
    """Where a sentence sets a phrase off, the ordinary words beside a name are the rest of it."""
    listed = any(word.role is Role.NAME for word in words.items[first:end])
    titled = _is_titled(words, phrase)
    if not (listed or titled or cue > Cue.NONE) or _is_something_else(words, phrase, cue):
        return first, end
    announced = titled or _follows_sentence(words, phrase.first)
    if titled or (
        precedes_sentence(words, phrase.end) and (announced or not words.ends_label(phrase.end - 1))
    ):
        end = phrase.end
    head = words.items[phrase.first]
    opens = head.given or (head.weight >= 0.5 and len(phrase.parts) > 2)
    if head.key not in PERSONS and (opens or announced):
        first = phrase.first
    return first, end


def _is_titled(words: Words, phrase: Phrase) -> bool:
    """Whether the phrase runs from a title to the rest of the sentence, or to the next title or label."""
    first, end, _ = phrase
    title = words.key(first - 1)
    if title not in TITLES or words.gaps[first] not in (" ", ". ", "."):
        return False
    if len(title) <= 3 and not (words.items[first - 1].capitalised or "." in words.gaps[first]):
        return False
    return precedes_sentence(words, end) or (words.spaced(end) and words.keys[end] in _ANNOUNCING)


def _follows_sentence(words: Words, first: int) -> bool:
    """Whether the capital at `first` is there for a proper name, and not to open a sentence or a cell."""
    if not first or words.keys[first - 1] in ARTICLES:
        return False
    before = words.items[first - 1]
    return words.gaps[first] == ", " or (words.gaps[first] == " " and not before.capitalised)


def _is_person(words: Words, phrase: Phrase, cue: Cue, named: set[int]) -> bool:
    first, end, parts = phrase
    if not parts:
        return False
    head, last = parts[0], parts[-1]
    strongest = max(word.weight for word in parts)
    if _is_titled(words, phrase):
        before = words.keys[first - 1]
        sure = before in HONORIFICS and words.items[first - 1].capitalised and before != "min"
        if sure or ((head.weight or _is_foreign(head)) and strongest >= (0.5 if len(parts) > 1 else 1)):
            return True
    if words.ends_label(end - 1) and not is_in_sentence(words, first, end):
        return False
    if len(parts) == 1 and end == first + 1:
        return is_alone_in_sentence(words, first, _is_listed_with(words, phrase, named))
    if head.given and len(parts) > 1 and all(word.family for word in parts[1:]):
        return cue > Cue.NONE or (head.weight + last.weight >= 1.5) or not words.spaced(first)
    if last.key in GENERATIONS and len(parts) > 1 and head.weight >= 0.5:
        return True
    if _has_middle_initial(words, phrase):
        return head.given or (last.family and strongest >= 0.5) or min(head.weight, last.weight) >= 1
    proper = len(parts) > 1 and (head.given or head.weight >= 0.5 or _is_foreign(head) or last.family)
    if proper and strongest >= 1 and _is_listed_with(words, phrase, named):
        return True
    if not (proper and strongest >= 1 and precedes_sentence(words, end)):
        return False
    if cue is Cue.FIELD or precedes_verb(words, end):
        return words.key(first - 1) not in ARTICLES
    return strongest >= 1.25 and _follows_sentence(words, first) and is_in_sentence(words, first, end)


def _is_foreign(word: Word) -> bool:
    return not portuguese_frequency_of(word.key)


def _has_middle_initial(words: Words, phrase: Phrase) -> bool:
    first, end, parts = phrase
    shaped = end - first == 3 and len(parts) == 2 and words.items[first + 1].role is Role.INITIAL
    return shaped and (words.gaps[first + 2][0] == "." or parts[0].given)


def _is_listed_with(words: Words, phrase: Phrase, named: set[int]) -> bool:
    """Whether "and" or, for a full name, a comma ties the phrase to a person."""
    first, end, parts = phrase
    for link, beyond in ((first - 1, first - 2), (end, end + 1)):
        if words.key(link) == "e" and beyond in named and words.spaced(link) and words.spaced(link + 1):
            return same_case(parts[0], words.items[beyond]) and not words.items[link].capitalised
    return len(parts) > 1 and (
        (words.gaps[first] == ", " and first - 1 in named) or (words.gaps[end] == ", " and end in named)
    )


def _with_particles(words: Words, phrase: Phrase) -> Phrase:
    """Take in the particles that open a cell, as in "dos Santos, Ana"."""
    first = phrase.first
    while words.spaced(first) and words.items[first - 1].role is Role.PARTICLE:
        first -= 1
    return phrase if words.spaced(first) else phrase._replace(first=first)


def _is_inverted(words: Words, family: Phrase, given: Phrase, cue: Cue, named: set[int]) -> bool:
    """Whether two phrases are one person, as in "Young, Mark" and "OYELARAN, X. P."."""
    if not 0 < len(family.parts) <= 3 or len(given.parts) > 3 or words.ends_label(given.end - 1):
        return False
    head, known = family.parts[0], family.end - 1 in named
    # A citation has the surname in capitals, and at times a full stop for the comma.
    cited = head.upper and head.weight >= 0.5 and len(head.key) > 3 and given.first in named
    cited = cited and any(word.given and not word.upper for word in given.parts)
    if "." in words.gaps[given.first]:
        return cited and head.family
    if given.parts and given.parts[0].key in GENERATIONS:
        return known and len(given.parts) == 1
    if len(family.parts) > 1 and head.given and not head.family:
        return False
    if _is_something_else(words, family, cue):
        return False
    if not given.parts:
        dotted = words.gaps[given.end][:1] == "." and words.keys[given.first : given.end] != ["s", "a"]
        return dotted and (known or head.family or head.weight >= 1 or cue is Cue.FIELD)
    name = given.parts[0]
    if _is_something_else(words, given, cue) or opens_label(words, given.first, cue, below=False):
        return False
    whole = not words.spaced(family.first) and ends_cell(words, given.end - 1)
    abbreviated = len(name.key) < 3 or (len(name.key) < 5 and words.gaps[given.first + 1][:1] == ".")
    if abbreviated and not name.given:
        return False
    if cue >= Cue.LABEL and ends_cell(words, given.end - 1):
        evidence = (known or head.family or head.weight >= 1) + (name.given or name.weight >= 1)
        if evidence >= (1 if cue is Cue.FIELD and len(family.parts) == 1 else 2):
            return True
    if cited:
        return True
    if name.given:
        return (known or head.family or head.role is Role.UNKNOWN) and (
            whole or (name.weight >= 1.25 and len(family.parts) == 1)
        )
    return whole and head.family and name.role is Role.UNKNOWN and name.weight > 1


def _fill_columns(words: Words, phrases: list[Phrase], named: set[int]) -> Iterator[tuple[int, int]]:
    """In a table, the cells between the same kinds of number are one column. Most are people, so all are."""
    columns = defaultdict(list)
    for phrase in phrases:
        before, after = words.gaps[phrase.first][-30:], words.gaps[phrase.end][:30]
        if len(phrase.parts) in (2, 3) and _NUMBER.search(before := before.rpartition("\n")[2]):
            columns[_NUMBER.sub("_", before), _NUMBER.sub("_", after)[:2]].append(phrase)
    for cells in columns.values():
        people = sum(cell.parts[0].given and cell.first in named for cell in cells)
        if people >= max(SHORTEST_COLUMN, len(cells) * 2 / 3):
            for cell in cells:
                if any(word.weight for word in cell.parts) and not _is_something_else(words, cell, Cue.NONE):
                    yield cell.first, cell.end
