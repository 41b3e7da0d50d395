"""Tell the names of companies and places, which templates are recognised by, from those of people."""

from documents.privacy.cues import LABEL, NO_CUE, Cue, is_identified
from documents.privacy.vocabulary import (
    FIXED_PAIRS,
    INSURERS,
    LABELS,
    NAMESAKES,
    ORGANISATIONS,
    PARTICLES,
    SAINTS,
)
from documents.privacy.words import LINKS, NAME, PARTICLE, Words

# These also serve as field labels and job titles, so they often follow a person.
_ALSO_LABELS = frozenset(("seguradora", "corretora", "banco", "empresa", "company", "bank"))
# These follow a station's call letters.
_BROADCASTERS = frozenset(("tv", "dt", "fm"))


def is_fixed_wording(words: Words, index: int) -> bool:
    """Whether a word that could be a name is here a label, or part of a well-known place or company."""
    key, before, after = words.keys[index], words.key(index - 1), words.key(index + 1)
    if (key, after) in FIXED_PAIRS and words.gaps[index + 1].isspace():
        return not _is_namesake_of_place(words, index)
    if (before, key) in FIXED_PAIRS and words.gaps[index].isspace():
        return not _is_namesake_of_place(words, index - 1)
    if (key, after) == ("s", "a") and words.gaps[index + 1].strip() in (".", "/"):
        return words.key(index + 2) in ORGANISATIONS or not _precedes_name(words, index + 1)
    if after in _BROADCASTERS and len(key) <= 4 and words.gaps[index + 1] == "-":
        return True
    if key == "sao":
        return before != "de"
    if key == "nascimento" and before != "do" and not _is_first_name(words, index - 1):
        gap = words.gaps[index + 1]
        return gap.strip()[2:3] == "/" or words.ends_label(index) or words.key(index - 2) == "data"
    return False


def _is_namesake_of_place(words: Words, index: int) -> bool:
    """João Pessoa is a city, unless a label announces him or more of his name follows."""
    if not (words.items[index].given and words.items[index].role is NAME):
        return False
    more = words.spaced(index + 2) and (
        words.items[index + 2].weight > 1 or words.keys[index + 2] in PARTICLES
    )
    return more or words.key(index - 1) in LABELS


def _is_first_name(words: Words, index: int) -> bool:
    return (
        index >= 0
        and words.items[index].given
        and not (words.spaced(index) and words.items[index - 1].weight >= 1)
    )


def _precedes_name(words: Words, index: int) -> bool:
    return (
        words.gaps[index + 1] in (". ", " ") and index + 1 < words.count and words.items[index + 1].weight > 1
    )


def has_namesake(words: Words, first: int) -> bool:
    """Whether the word belongs to a place named after someone, as in "Hospital Albert Einstein"."""
    if words.items[first].given or not words.items[first - 1].given or words.key(first - 2) in SAINTS:
        return words.key(first - 1) in NAMESAKES and words.spaced(first)
    return words.key(first - 2) in NAMESAKES and words.spaced(first - 1) and words.spaced(first)


def is_organisation(words: Words, first: int, end: int, cue: Cue) -> bool:
    """Whether the words from `first` to before `end` are part of an organisation's name.

    A broker's firm that bears a person's whole name gives that person away, so it is not spared.
    """
    run = [word for word in words.items[first:end] if word.role not in LINKS]
    if words.key(end) not in ORGANISATIONS and is_identified(words, end):
        return False
    if any(word.given and word.role is NAME for word in run[:-1]):
        no_surname = run[-1].weight < 1.25
        insurer = words.key(end) in INSURERS and (cue is NO_CUE or no_surname or words.key(end) == "seguros")
        return len(run) == 2 and (insurer or no_surname) and precedes_company(words, end)
    before = first - 2 if words.items[first - 1].role is PARTICLE else first - 1
    if words.key(before) in ORGANISATIONS and words.spaced(first) and cue < LABEL:
        return True
    if words.keys[end - 1] == "sa":
        return not any(word.role is NAME for word in run) and words.key(end - 2) != "de"
    return precedes_company(words, end)


def precedes_company(words: Words, end: int) -> bool:
    """Whether a word such as "Ltda" or "Seguros", and not the next label, stands at `end`."""
    key, after = words.key(end), words.key(end + 1)
    if words.gaps[end].strip(" ") == "&" or (words.gaps[end] == ", " and key in ("inc", "llc", "ltd")):
        return True
    if not words.spaced(end) or words.ends_label(end):
        return False
    if key in _ALSO_LABELS and words.spaced(end + 1):
        return words.items[end + 1].role in LINKS or after in ORGANISATIONS or after == "sa"
    return key in ORGANISATIONS or (key, after) == ("s", "a")


def before_insurer(words: Words, first: int, end: int) -> int:
    """Where the person ends in a table row such as "Ana Lima Aurora Seguros"."""
    last = words.items[end - 1]
    if end - first < 3 or words.key(end) not in INSURERS or not precedes_company(words, end):
        return end
    surname = last.role is NAME and not last.given
    return end if surname or words.items[end - 2].role in LINKS else end - 1
