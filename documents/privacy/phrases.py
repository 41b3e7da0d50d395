"""Group capitalised words into phrases, to be judged as wholes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from documents.privacy.cues import Cue
from documents.privacy.extent import JOINERS
from documents.privacy.organisations import has_namesake, is_fixed_wording, is_organisation
from documents.privacy.vocabulary import NAMESAKES
from documents.privacy.words import FIXED, INITIAL, LINKS, PARTICLE, Word, Words

LONGEST_PHRASE = 6


class Phrase(NamedTuple):
    """The words from `first` to before `end`: capitalised alike, in one line, with no label among them."""

    first: int
    end: int
    parts: list[Word]
    """Its words, without particles and initials."""


def list_phrases(words: Words, anchors: Iterable[int]) -> Iterator[Phrase]:
    """The phrases that hold the words at `anchors`, which are in order."""
    done = 0
    for anchor in anchors:
        first = anchor
        while first > done and _is_attached(words, first) and _can_belong(words.items[first - 1]):
            first -= 1
        while first <= anchor >= done:
            phrase = read_phrase(words, first)
            first = done = max(phrase.end, first + 1)
            if phrase.end > anchor and 0 < len(phrase.parts) <= LONGEST_PHRASE:
                yield phrase


def read_phrase(words: Words, first: int) -> Phrase:
    """The phrase that begins at `first`. It is empty if none does."""
    parts: list[Word] = []
    end = first
    for index in range(first, words.count):
        word = words.items[index]
        if (index > first and not _is_attached(words, index)) or not _can_belong(word):
            break
        if word.role not in LINKS:
            if parts and word.upper != parts[0].upper:
                break
            parts.append(word)
        elif word.role is PARTICLE and index > first:
            continue
        elif not _is_initial(words, index):
            break
        end = index + 1
    return Phrase(first, end, parts)


def is_something_else(words: Words, phrase: Phrase, cue: Cue) -> bool:
    """Whether the phrase names a place or an organisation, or is fixed wording."""
    first, end, parts = phrase
    return (
        parts[0].key in NAMESAKES
        or has_namesake(words, first)
        or any(is_fixed_wording(words, index) for index in range(first, end))
        or is_organisation(words, first, end, cue)
    )


def _can_belong(word: Word) -> bool:
    return word.role is not FIXED if word.capitalised else word.role is PARTICLE


def _is_initial(words: Words, index: int) -> bool:
    word, after = words.items[index], words.gaps[index + 1][:1]
    if word.role is not INITIAL or not word.upper or words.gaps[index][-1:] == "/":
        return False
    return (after in JOINERS and after not in "-_") or (after == " " and word.key not in "aeo")


def _is_attached(words: Words, index: int) -> bool:
    gap = words.gaps[index]
    if gap in (".", ". "):
        return words.items[index - 1].role is INITIAL
    return gap == " " or gap in JOINERS
