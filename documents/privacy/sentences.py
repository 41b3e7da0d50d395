"""Read the sentence around a capitalised word, to tell a person from a company, a place or an acronym."""

import re

from documents.privacy.lexicon import frequency_of, portuguese_frequency_of
from documents.privacy.organisations import precedes_company
from documents.privacy.vocabulary import (
    ARTICLES,
    GENERATIONS,
    LABELS,
    ORGANISATIONS,
    PERSONS,
    PLACES,
    PORTUGUESE_GRAMMAR,
    PREPOSITIONS,
    TITLES,
)
from documents.privacy.words import EVERYDAY, Role, Word, Words

REACH = 8
# These also join the words of a title, as in "Morte ou Invalidez".
_JOINING = ("de", "e", "ou")
_ENDINGS = tuple("aeiouyhlmnrszk")
_PEOPLE = PERSONS | TITLES | LABELS
_PAST_TENSE = re.compile(
    r"...(?:ou|eu|iu|ava)$|^(?:disse|diz|fez|foi|era|estava|teve|tinha|teria|veio|quis)$"
)
_SYLLABLES = re.compile(r"(?:(?:[bcdfgkptv][lr]|[cstlnp]h|[^aeiouy])?[aeiouwy]{1,3}[lmnrsz]?){2,}(?:th?)?")


def is_in_sentence(words: Words, first: int, end: int) -> bool:
    """Whether Portuguese running text surrounds the words from `first` to before `end`."""
    around = words.items[max(0, first - REACH) : first] + words.items[end : end + REACH]
    lower = [word.key for word in around if not word.capitalised]
    inside = words.spaced(first) and not words.items[first - 1].capitalised
    return (inside or len(lower) * 2 >= len(around)) and not PORTUGUESE_GRAMMAR.isdisjoint(lower)


def precedes_sentence(words: Words, end: int) -> bool:
    """Whether punctuation or a lower-case word, and not the next cell of a row, stands at `end`."""
    gap = words.gaps[end].lstrip(" ")
    if end == words.count and not gap:
        return True
    if gap:
        return gap[0] in ',;.:()”"' or gap[:2] in ("- ", "– ")
    return not words.items[end].capitalised or words.keys[end] == "e"


def is_alone_in_sentence(words: Words, index: int, listed: bool) -> bool:
    """Whether one word names a person. It is `listed` if "and" ties it to one."""
    word, before = words.items[index], words.key(index - 1)
    if len(word.key) < 3 or word.key in GENERATIONS or word.key in PERSONS:
        return False
    if not word.weight and portuguese_frequency_of(word.key) >= EVERYDAY:
        return False
    if not (word.upper or words.text[words.starts[index] + 1 : words.ends[index]].islower()):
        return False
    if words.ends_label(index) and not (word.given or word.family):
        return False
    inside = words.spaced(index) and not words.items[index - 1].capitalised
    acts = precedes_verb(words, index + 1)
    announced = inside and before in _PEOPLE and precedes_sentence(words, index + 1)
    bare = words.spaced(index) and before in PREPOSITIONS and precedes_sentence(words, index + 1)
    if word.upper and not _is_pronounceable(word):
        likely = False
    elif word.given and word.weight >= 1.25:
        likely = word.role is Role.NAME or listed or acts or (inside and before not in ARTICLES)
    elif word.role in (Role.NAME, Role.UNKNOWN):
        unheard = not portuguese_frequency_of(word.key) and _stands_out(words, index)
        placed = acts or unheard or (bare and before not in _JOINING)
        likely = listed or announced or (placed and before not in ARTICLES)
    else:
        named = word.family or word.given
        placed = (
            announced or (inside and acts and before not in ARTICLES) or (bare and before not in _JOINING)
        )
        likely = (listed and (named or not word.upper)) or (named and placed)
    in_sentence = listed or acts or is_in_sentence(words, index, index + 1)
    return likely and in_sentence and not _names_a_thing(words, index)


def precedes_verb(words: Words, end: int) -> bool:
    """Whether a Portuguese verb in the past tense stands at `end`."""
    return (
        words.spaced(end) and not words.items[end].capitalised and bool(_PAST_TENSE.search(words.keys[end]))
    )


def _is_pronounceable(word: Word) -> bool:
    """Whether a word in capitals can be more than a string of initials."""
    if len(word.key) < 4:
        return word.given and word.weight == 2
    return word.role is Role.NAME or bool(_SYLLABLES.fullmatch(word.key))


def _stands_out(words: Words, index: int) -> bool:
    """Whether the word has a capital that neither a sentence's start, a code nor an abbreviation explains."""
    word, gap = words.items[index], words.gaps[index]
    if words.gaps[index + 1][:1] in ("/", "-", "_") or not precedes_sentence(words, index + 1):
        return False
    if len(word.key) < 4 or (words.gaps[index + 1][:1] == "." and not word.key.endswith(_ENDINGS)):
        return False
    if gap == " " and not words.items[index - 1].capitalised:
        return True
    return not frequency_of(word.key) and (gap == ", " or (word.upper and gap in ("", ": ", ". ", " - ")))


def _names_a_thing(words: Words, index: int) -> bool:
    """Whether the text anywhere treats the word as a place's, a company's or a brand's name."""
    word = words.items[index]
    if words.key(index - 1) in PLACES or (words.key(index - 1) == "de" and words.key(index - 2) in PLACES):
        return True
    for at in words.places[word.key][:REACH]:
        before = words.key(at - 1)
        if precedes_company(words, at + 1) or (before in ORGANISATIONS and words.spaced(at)):
            return True
        if word.role is Role.NAME:
            continue
        if not words.items[at].capitalised:
            return True
        heads_page = at < REACH and not words.spaced(at) and "\n" in "".join(words.gaps[at + 1 : at + 4])
        if heads_page or (before in ARTICLES and words.spaced(at)):
            return True
    return False
