"""Decide where a name begins and ends, so that all of it goes and the label beside it stays."""

from documents.privacy.cues import FIELD, LABEL, NO_CUE, Cue, is_identified
from documents.privacy.organisations import is_fixed_wording
from documents.privacy.vocabulary import (
    FIELD_WORDS,
    GENERATIONS,
    NAMESAKES,
    OCCASIONAL_NAMES,
    ORGANISATIONS,
    PORTUGUESE_PARTICLES,
)
from documents.privacy.words import (
    AMBIGUOUS,
    APOSTROPHES,
    FIXED,
    INITIAL,
    LINKS,
    NAME,
    ORDINARY,
    PARTICLE,
    UNKNOWN,
    Word,
    Words,
)

LONGEST_NAME = 14
SURNAME_PREFIXES = ("mc", "mac")
HYPHENS = tuple("-‐‑")
JOINERS = frozenset((*HYPHENS, *APOSTROPHES, "_", "."))


def find_start(words: Words, first: int, limit: int) -> int:
    """Take in the initials before a name, and a given name that is only known as a rare word."""
    while first > limit:
        word, gap, index = words.items[first], words.gaps[first], first - 1
        if (
            index > limit
            and words.keys[index] in PORTUGUESE_PARTICLES
            and word.capitalised
            and not word.given
        ):
            index -= 1
        before = words.items[index]
        if before.role is INITIAL and index == first - 1:
            belongs = _is_elided(words, first) or (before.upper and gap in (".", ". "))
            belongs = belongs and words.gaps[index][-1:] != "/" and words.key(index - 1) != "s"
        else:
            rare = before.role is ORDINARY and before.weight >= 0.5 and before.key not in NAMESAKES
            adjacent = words.spaced(first) and words.spaced(index + 1) and same_case(before, word)
            belongs = rare and adjacent and (before.capitalised or not word.given)
        if not belongs:
            break
        first = index
    return first


def find_end(words: Words, first: int, cue: Cue) -> int:
    """The index after the last word of the run that begins at `first`."""
    head, end = words.items[first], first + 1
    doubtful = 0
    for index in range(first + 1, min(first + LONGEST_NAME, words.count)):
        word, gap = words.items[index], words.gaps[index]
        if not _is_joined(words, index) or is_fixed_wording(words, index):
            break
        if word.role in LINKS:
            if not _is_link(words, first, index):
                break
            if _closes_name(words, head, index, cue):
                end = index + 1
            continue
        if _is_second_half(words, index):
            doubtful, end = 0, index + 1
            continue
        if word.role is FIXED and not _is_occasional_name(words, head, index):
            break
        if word.role is FIXED or ("-" in gap and "\n" in gap):
            end = index + 1
            continue
        below = "\n" in "".join(words.gaps[end : index + 1])
        if opens_label(words, index, cue, below) or not _continues(words, head, index, cue, below):
            break
        if word.role is ORDINARY:
            # An ordinary word is taken for its own sake, or when more of the name follows it.
            doubtful += 1
            if doubtful > 2:
                break
            if not _is_surname(words, index, cue, doubtful):
                continue
        elif doubtful and word.weight < 1.25 and cue < FIELD:
            break
        doubtful, end = 0, index + 1
    return end


def ends_cell(words: Words, index: int) -> bool:
    if not words.spaced(index + 1) or is_identified(words, index + 1) or words.ends_label(index + 1):
        return True
    word, after = words.items[index], words.items[index + 1]
    return (
        after.capitalised
        and after.key in FIELD_WORDS
        and (not same_case(word, after) or words.ends_label(min(index + 2, words.count - 1)))
    )


def same_case(one: Word, other: Word) -> bool:
    return one.capitalised == other.capitalised and (one.upper == other.upper or len(one.key) == 1)


def _is_joined(words: Words, index: int) -> bool:
    gap = words.gaps[index]
    if gap == " " or not gap or gap in JOINERS or _is_elided(words, index):
        return True
    if gap.isspace():
        return "\t" not in gap and gap.count("\n") < 2
    if gap[0] == "." and gap[1:].isspace():
        return words.items[index - 1].role is INITIAL
    return gap[0] == "-" and gap[1:].isspace() and "\n" in gap


def _is_elided(words: Words, index: int) -> bool:
    """Whether the word follows an apostrophe, as in "O'Neill", "Sant'Anna" and "D' Ávila"."""
    gap = words.gaps[index]
    return gap in APOSTROPHES or (gap.strip(" ") in APOSTROPHES and words.key(index - 1) in ("d", "o"))


def _is_link(words: Words, first: int, index: int) -> bool:
    """Whether a particle or a single letter can stand inside the name."""
    word, after = words.items[index], words.gaps[index + 1][:1]
    if word.role is PARTICLE:
        return True
    if words.gaps[index] in APOSTROPHES or after in ("/", "$", "º", "°"):
        return False
    if word.key in ("e", "y") and after != ".":
        # "Costa e Silva" is one person, "Ana e Pedro" two.
        following = words.items[min(index + 1, words.count - 1)]
        listed = following.role is not UNKNOWN and following.weight >= 1.25
        return (listed and not following.given) or following.key == "sa"
    return (
        word.upper
        or after in (".", *APOSTROPHES)
        or not (words.items[first].capitalised or (word.key in "ao" and words.keys[index - 1] != "la"))
    )


def _is_second_half(words: Words, index: int) -> bool:
    """Whether the word completes a surname, whatever it means alone: "O'Day", "Mc Cloud", "Lima-Green"."""
    word, before = words.items[index], words.items[index - 1]
    if _is_elided(words, index) or (before.key in SURNAME_PREFIXES and words.spaced(index)):
        return word.capitalised >= before.capitalised
    joined = words.gaps[index] in HYPHENS and word.role is not FIXED
    return joined and before.weight >= 1.25 and len(word.key) > 2 and same_case(before, word)


def _closes_name(words: Words, head: Word, index: int, cue: Cue) -> bool:
    """A last initial, or a surname that is elsewhere a particle, as in "Minh Le"."""
    word = words.items[index]
    if words.gaps[index] != " " or not ends_cell(words, index) or words.ends_label(index):
        return False
    if word.role is INITIAL:
        return word.upper and words.gaps[index + 1][:1] == "."
    return cue > NO_CUE and word.key not in PORTUGUESE_PARTICLES and same_case(head, word)


def _is_occasional_name(words: Words, head: Word, index: int) -> bool:
    word = words.items[index]
    if word.key not in OCCASIONAL_NAMES or not words.spaced(index) or not same_case(head, word):
        return False
    if words.ends_label(index) or words.gaps[index + 1].strip()[:1].isdigit():
        return is_identified(words, index + 1)
    if ends_cell(words, index):
        return True
    return len(word.key) > 2 and (
        words.items[index + 1].weight > 1 or words.keys[index + 1] in PORTUGUESE_PARTICLES
    )


def opens_label(words: Words, index: int, cue: Cue, below: bool) -> bool:
    """Whether the word begins the next label, as in "Tempo de habilitação:" and "Nosso número:"."""
    word = words.items[index]
    surname = word.role is NAME or (word.role is AMBIGUOUS and word.weight >= 1.25)
    if words.ends_label(index):
        return below or not (word.role is NAME or (word.weight >= 1.25 and cue < FIELD))
    if surname or word.key in SURNAME_PREFIXES or not words.spaced(index + 1):
        return False
    second = words.items[index + 1]
    sentence_case = word.capitalised and not word.upper and not second.capitalised
    if not (sentence_case or (second.role is not FIXED and same_case(word, second))):
        return False
    if word.weight >= 0.5 and second.role is ORDINARY and not sentence_case:
        return False
    if word.role is not ORDINARY and second.key not in PORTUGUESE_PARTICLES:
        return False
    for later in range(index + 1, index + 5):
        if not words.spaced(later) or words.items[later].capitalised > word.capitalised:
            break
        if words.ends_label(later):
            return word.role is ORDINARY or later == index + 2
        if words.items[later].weight >= 1:
            break
    return False


def _continues(words: Words, head: Word, index: int, cue: Cue, below: bool) -> bool:
    word = words.items[index]
    if head.capitalised and not word.capitalised:
        return not below and (word.weight >= 2 or (cue is FIELD and word.role is UNKNOWN))
    if word.role is ORDINARY:
        if not same_case(head, word) or not (head.capitalised or cue > NO_CUE):
            return False
        after_particle = words.items[index - 1].role is PARTICLE
        return not below or (word.weight >= 0.5 and after_particle) or (_is_whole_cell(words, index, cue))
    if not below:
        return True
    # In the next line, a name goes on only with words that don't open a phrase of their own.
    if not same_case(head, word):
        return False
    if word.role is NAME or word.key in GENERATIONS or not words.spaced(index + 1):
        return True
    after = words.items[index + 1]
    if after.key in ORGANISATIONS:
        return False
    return after.role is not ORDINARY or after.weight > 0 or not same_case(word, after)


def _is_whole_cell(words: Words, index: int, cue: Cue) -> bool:
    """A word alone in its line completes a name that a CPF follows, or that has one word so far."""
    if words.items[index].weight >= 0.5 and words.key(index + 1) == "cpf":
        return True
    return is_identified(words, index + 1) or (
        cue is FIELD and words.ends_label(index - 2) and ends_cell(words, index)
    )


def _is_surname(words: Words, index: int, cue: Cue, doubtful: int) -> bool:
    """An ordinary word belongs to the name if it is rare, or the last of a cell, as in "Eros Grau,"."""
    word, last = words.items[index], ends_cell(words, index)
    if last and (cue is FIELD or is_identified(words, index + 1)):
        return True
    if doubtful > 1:
        return False
    if word.weight >= 0.5:
        return word.capitalised or last or words.items[index + 1].capitalised
    if last:
        alone = not words.spaced(index - 1) and cue > NO_CUE
        return alone or cue is LABEL or (word.capitalised and not words.gaps[index + 1].strip()[:1].isdigit())
    after = words.items[index + 1]
    return word.capitalised and not after.capitalised and after.role is not PARTICLE
