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
from documents.privacy.words import EVERYDAY, NAME, ORDINARY, UNKNOWN, Word, Words, resembles_given_name

REACH = 8
_PEOPLE = PERSONS | TITLES | LABELS
# These also join the words of a heading, as in "Morte ou Invalidez".
_JOINING = ("de", "e", "ou")
_PAST_TENSE = re.compile(r"...(?:ou|eu|iu|ava)$|^(?:disse|fez|foi|estava|teve|tinha|teria|veio|quis)$")
_CONSONANTS = re.compile(r"[^aeiouy]+")


def is_in_sentence(words: Words, first: int, end: int) -> bool:
    """Whether Portuguese running text surrounds the words from `first` to before `end`."""
    around = words.items[max(0, first - REACH) : first] + words.items[end : end + REACH]
    lower = [word.key for word in around if not word.capitalised]
    running = _follows_lower_case(words, first) or len(lower) * 2 >= len(around)
    return running and not PORTUGUESE_GRAMMAR.isdisjoint(lower)


def precedes_sentence(words: Words, end: int) -> bool:
    """Whether punctuation or a lower-case word, and not the next cell of a row, stands at `end`."""
    if gap := words.gaps[end].lstrip(" "):
        return gap[0] in ',;.:()!?”"' or gap[:2] in ("- ", "– ")
    return end == words.count or not words.items[end].capitalised or words.keys[end] == "e"


def precedes_verb(words: Words, end: int) -> bool:
    """Whether a Portuguese verb in the past tense stands at `end`."""
    if not words.spaced(end) or words.items[end].capitalised:
        return False
    return bool(_PAST_TENSE.search(words.keys[end]) and portuguese_frequency_of(words.keys[end]))


def is_alone_in_sentence(words: Words, index: int, listed: bool) -> bool:
    """Whether one word names a person. It is `listed` if it stands in a list with one."""
    word, before = words.items[index], words.key(index - 1)
    if not (listed or precedes_sentence(words, index + 1) or word.given) or not can_stand_alone(words, index):
        return False
    if words.ends_label(index) and words.gaps[index + 1].strip(": ")[:1] not in tuple("'\"“‘"):
        return False
    inside, closed = _follows_lower_case(words, index), precedes_sentence(words, index + 1)
    acts = precedes_verb(words, index + 1)
    announced = closed and words.spaced(index) and before in _PEOPLE
    governed = closed and words.spaced(index) and before in PREPOSITIONS
    governed = governed and (before not in _JOINING or _follows_lower_case(words, index - 1))
    if word.given and word.weight >= 1.25:
        likely = word.role is NAME or listed or acts or (inside and before not in ARTICLES)
    elif is_strange(word):
        foreign = not portuguese_frequency_of(word.key)
        in_list = words.gaps[index] == ", " and closed
        if foreign and ((governed and before in ("por", "contra")) or (in_list and _is_coined(word))):
            return not _names_a_thing(words, index)
        apart = _is_coined(word) or (foreign and closed and _stands_out(words, index))
        likely = listed or announced or acts or governed or apart
    elif word.family or word.given:
        likely = listed or announced or governed or (acts and before not in ARTICLES)
    else:
        likely = listed and not word.upper and portuguese_frequency_of(word.key) < EVERYDAY
    in_sentence = likely and (listed or acts or is_in_sentence(words, index, index + 1))
    return in_sentence and not _names_a_thing(words, index)


def is_strange(word: Word) -> bool:
    """Whether the word is a name, or no dictionary knows it as anything but a proper one."""
    if word.role is ORDINARY:
        return word.weight >= 0.5 and not portuguese_frequency_of(word.key)
    return word.role in (NAME, UNKNOWN)


def can_stand_alone(words: Words, index: int) -> bool:
    """Whether the word is spelled like a person's name, and not like initials, a code or "WideOrbit"."""
    word = words.items[index]
    if len(word.key) < 3 or word.key in GENERATIONS or word.key in PERSONS:
        return False
    if words.gaps[index + 1][:1] in ("/", "_") or words.gaps[index][-1:].isdigit():
        return False
    if len(word.key) == 3 and (word.upper or not word.given):
        return word.given and word.weight == 2
    if not word.upper:
        return words.text[words.starts[index] + 1 : words.ends[index]].islower()
    clusters = [len(cluster) for cluster in _CONSONANTS.findall(word.key)] or [0]
    spoken = max(clusters) < (4 if len(word.key) > 4 else 2) and sum(clusters) <= len(word.key) - 2
    return word.given or word.family or spoken


def _is_coined(word: Word) -> bool:
    return not frequency_of(word.key) and resembles_given_name(word.key)


def _follows_lower_case(words: Words, index: int) -> bool:
    return words.spaced(index) and not words.items[index - 1].capitalised


def _stands_out(words: Words, index: int) -> bool:
    """Whether neither an abbreviation nor the start of a sentence explains the word and its capital."""
    key, gap, after = words.keys[index], words.gaps[index], words.gaps[index + 1][:1]
    if after == "." and key[-1] not in "aeiouyhlmnrsz":
        return False
    if _follows_lower_case(words, index):
        return True
    if len(key) < 5 or frequency_of(key):
        return False
    # The dictionary lacks many Brazilian words, so one that opens a sentence must be set off from it.
    set_off = words.items[index].upper or after == "," or words.key(index + 1) in ("e", "nao", "tambem")
    return gap == ", " or (set_off and gap[-2:] in ("", ". ", ": ", "; ", "- ", "– "))


def _names_a_thing(words: Words, index: int) -> bool:
    """Whether the text anywhere treats the word as an ordinary one, or as a place, a company or a brand."""
    word = words.items[index]
    if words.key(index - 1) in PLACES or (words.key(index - 1) == "de" and words.key(index - 2) in PLACES):
        return True
    for at in words.places[word.key][:REACH]:
        before = words.keys[at - 1] if words.spaced(at) else ""
        if precedes_company(words, at + 1) or before in ORGANISATIONS:
            return True
        heads_page = at < REACH and not before and "\n" in "".join(words.gaps[at + 1 : at + 4])
        # Speech, unlike writing, also puts an article before a person.
        has_article = before in ARTICLES and (word.upper or not _is_coined(word))
        if word.role is not NAME and (heads_page or has_article or not words.items[at].capitalised):
            return True
    return False
