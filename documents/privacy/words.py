"""Split a text into words and say how much each looks like part of a name."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from documents.privacy import vocabulary
from documents.privacy.lexicon import (
    FOREIGN_NAMES,
    LOCAL_NAMES,
    fold,
    frequency_of,
    load_commonest_names,
    load_names,
)

# Combining accents, soft hyphens and zero-width characters stay inside their word; ª and º end it.
WORD = re.compile(r"([^\W\d_ªº²³¹]+(?:[\u0300-\u036f\u00ad\u200b-\u200d\ufffe\x02]+[^\W\d_ªº²³¹]*)*)")
LONGEST_WORD = 40
# Endings of ordinary words. The Portuguese dictionary is European and lacks many Brazilian ones.
_DERIVED = re.compile(
    r"(?:(?:cao|coe|mento|dade|encia|[ao]ri[ao]|agem|mente|tiv[ao]|ense|avel|ivel|[cr]ial|onal|[ai]d[ao]|tion|ment|ung)s?)$"
)

# Dictionary counts above which a word is no longer rare, and above which it is everyday.
RARE = 300
EVERYDAY = 2500


class Role(Enum):
    NAME = auto()  # in a list of names, and seldom anything else
    AMBIGUOUS = auto()  # a name and an ordinary word: Coelho, Rosa, Baker
    UNKNOWN = auto()  # in no list and no dictionary
    ORDINARY = auto()
    PARTICLE = auto()
    INITIAL = auto()
    FIXED = auto()  # never part of a name


LINKS = (Role.PARTICLE, Role.INITIAL)


class Word(NamedTuple):
    key: str
    role: Role
    capitalised: bool
    upper: bool
    weight: float = 0.0
    """Evidence of a name, from 0 to 2."""
    given: bool = False


class Words:
    """A text's words in parallel lists. `gaps[i]` precedes word i, and one more gap ends the text."""

    def __init__(self, text: str, pattern: re.Pattern[str] = WORD) -> None:
        pieces = pattern.split(text)
        offsets = list(accumulate(map(len, pieces)))
        self.text = text
        self.gaps: list[str] = pieces[::2]
        self.starts = offsets[:-1:2]
        self.ends = offsets[1::2]
        self.items = [describe(piece[:LONGEST_WORD]) for piece in pieces[1::2]]
        self.keys = [word.key for word in self.items]
        self.count = len(self.items)

    def key(self, index: int) -> str:
        """The folded word, or nothing beyond either end of the text."""
        return self.keys[index] if 0 <= index < self.count else ""

    def spaced(self, index: int) -> bool:
        """Whether only spaces part this word from the one before."""
        gap = self.gaps[index]
        return 0 < index < self.count and gap.isspace() and "\n" not in gap and "\t" not in gap

    def ends_label(self, index: int) -> bool:
        gap = self.gaps[index + 1]
        return ":" in gap and gap.lstrip(" .)").startswith(":")


@lru_cache(maxsize=20_000)
def describe(text: str) -> Word:
    key = fold(text).replace("\ufffe", "").replace("\x02", "")
    # Scripts without case count as capitalised.
    case = (not text[0].islower(), text.isupper())
    if key in vocabulary.PARTICLES:
        return Word(key, Role.PARTICLE, *case)
    if len(key) == 1:
        return Word(key, Role.INITIAL, *case)
    if key in vocabulary.FIXED_WORDS:
        return Word(key, Role.FIXED, *case)
    role, weight, given = _weigh(key)
    return Word(key, role, *case, weight, given)


def _weigh(key: str) -> tuple[Role, float, bool]:
    local, foreign = load_names(LOCAL_NAMES), load_names(FOREIGN_NAMES)
    frequency = frequency_of(key)
    if key in vocabulary.WEAK_NAMES:
        return Role.AMBIGUOUS, 1.0, False
    commonest = load_commonest_names()
    given = key in local.given or key in foreign.given or key in commonest.given
    if len(key) < 3 and key.isascii():
        listed = given or key in local.family or key in foreign.family
        return (Role.AMBIGUOUS, 0.5, False) if listed else (Role.ORDINARY, 0.0, False)
    if key in commonest.given or key in commonest.family or key in vocabulary.GENERATIONS:
        given = key in commonest.given
        if frequency < (EVERYDAY if key in commonest.given else RARE * 2):
            return Role.NAME, 2.0, given
        return Role.AMBIGUOUS, 1.5 if frequency < EVERYDAY * 4 else 1.25, given
    if key in local.given or key in local.family:
        if frequency < (EVERYDAY if key in local.given and key in foreign.given else RARE * 2):
            return Role.NAME, 2.0, given
        return Role.AMBIGUOUS, 1.25 if frequency < EVERYDAY * 4 else 0.75, given
    if given or key in foreign.family:
        if frequency < RARE:
            return Role.NAME, 1.75 if given or not frequency else 1.25, given
        return Role.AMBIGUOUS, (1.5 if given else 1.0) if frequency < EVERYDAY else 0.5, given
    if frequency >= RARE:
        return Role.ORDINARY, 0.0, False
    if _is_compound(key):
        return Role.ORDINARY, 0.25 if _is_derived(key) else 0.5, False
    if _is_derived(key) or (key.isascii() and not set(key) & set("aeiouy")):
        return Role.ORDINARY, 0.25, False
    if frequency:
        # The dictionaries hold some proper names, which give themselves away by having no plural.
        return (Role.ORDINARY, 0.5, False) if _is_inflected(key) else (Role.UNKNOWN, 1.0, False)
    return Role.UNKNOWN, 1.25 if len(key) > 3 or not key.isascii() else 0.75, False


def _is_derived(key: str) -> bool:
    return len(key) >= 7 and bool(_DERIVED.search(key))


def _is_inflected(key: str) -> bool:
    others = [key + "s", key + "es", key + "en"]
    others += [key.removesuffix(ending) for ending in ("s", "es", "en", "ed", "m") if key.endswith(ending)]
    return any(map(frequency_of, others))


def _is_compound(key: str) -> bool:
    """Long words made of two known ones, as in German, are ordinary."""
    cuts = range(5, len(key) - 4) if len(key) >= 10 else ()
    return any(frequency_of(key[:cut]) and frequency_of(key[cut:]) for cut in cuts)
