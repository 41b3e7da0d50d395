"""Split a text into words and say how much each looks like part of a name."""

import re
from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from itertools import accumulate

from core.text import name_key
from documents.privacy import vocabulary
from documents.privacy.brazilian import BRAZILIAN
from documents.privacy.lexicon import frequency_of, load_names, portuguese_frequency_of
from documents.privacy.wordlists import NAMES

# Combining accents, soft hyphens and zero-width characters stay inside their word. Ordinal marks and the
# apostrophes that Unicode counts as letters end it.
_LETTER = r"[^\W\d_ªº²³¹ʹʻʼᵃᵒ]"
WORD = re.compile(rf"({_LETTER}+(?:[\u0300-\u036f\u00ad\u200b-\u200d\ufffe\x02]+{_LETTER}*)*)")
APOSTROPHES = tuple("'’‘`´′ʹʻʼ＇")
LONGEST_WORD = 40
# Endings of ordinary words. The Portuguese dictionary is European and lacks many Brazilian ones.
_DERIVED = re.compile(
    r"(?:(?:cao|coe|mento|dade|encia|[ao]ri[ao]|agem|mente|tiv[ao]|ense|avel|ivel|[cr]ial|onal|[ai]d[ao]|tion|ment|ung)s?)$"
)
# Endings by which Brazilian given names are coined, and which other words seldom have.
_COINED = re.compile(
    r"..(?:[ie]lson|[ei]rson|[aiy]sson|[dcb]son|[ie]lton|[aeiy]rton|[ae][iy]ton|[vn]aldo|[nvrs]ild[oae]"
    r"|[lnr]eide|[ilr]lene|[iy]?[cr]lene|[cdls]iane|[dsn]ine[iy]a?|[rsdn]le[iy]a?|[dl]ne[iy]|[csdz]imara?"
    r"|[ae][cd][iy]r|[deil]m[iy]r|[nzd]ete|[dln]ice|[ie]ell[ey]|[ei]lly|[ie]van|[ei]u[sz]a|[ni]alv[ao]"
    r"|[lsvy]ane|[sz]ene|[nr]ival|[ei]sete)$"
)
_CAPITALISED = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]+")
_ORDINAL_MARK = re.compile(r"\.?[ªº°ᵃᵒ]\.?")

# Dictionary counts above which a word is no longer rare, and above which it is everyday.
RARE = 300
EVERYDAY = 2500
_COMMONEST = ("commonest", "commonest foreign")


class Role(Enum):
    NAME = auto()  # in a list of names, and seldom anything else
    AMBIGUOUS = auto()  # a name and an ordinary word: Coelho, Rosa, Baker
    UNKNOWN = auto()  # in no list and no dictionary
    ORDINARY = auto()
    PARTICLE = auto()
    INITIAL = auto()
    FIXED = auto()  # never part of a name


# Python 3.11 is slow to look `Role.NAME` up, and redaction would do so several times for each word.
NAME, AMBIGUOUS, UNKNOWN, ORDINARY, PARTICLE, INITIAL, FIXED = Role
LINKS = (PARTICLE, INITIAL)


@dataclass(frozen=True, slots=True)
class Word:
    key: str
    role: Role
    capitalised: bool
    upper: bool
    weight: float = 0.0
    """Evidence of a name, from 0 to 2."""
    given: bool = False
    family: bool = False
    """One of the commonest surnames, whatever else it means."""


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
        self.distinct = set(self.keys)
        self.count = len(self.items)
        for index in self.find(vocabulary.SHORT_NAMES):
            self._read_short_name(index)

    def _read_short_name(self, index: int) -> None:
        """Make a name of "Mª", "Antº" or "Fco.", mark included, where it stands beside more of one."""
        word, gap, before = self.items[index], self.gaps[index + 1], self.gaps[index].rstrip(" ")[-1:]
        ordinal = _ORDINAL_MARK.match(gap)
        if not (ordinal or word.key in vocabulary.CONTRACTED_NAMES):
            return
        mark = ordinal[0] if ordinal else "." * gap.startswith(".")
        rest = gap[len(mark) :]
        after = self.items[min(index + 1, self.count - 1)]
        goes_on = index + 1 < self.count and not rest.strip() and after.role is not FIXED
        fits = after.capitalised >= word.capitalised or after.role is PARTICLE
        opens = goes_on and fits and word.key != "f"  # "Fº" is Filho, which only ends a name.
        closes = ordinal and self.spaced(index) and self.items[index - 1].weight >= 1
        # "30 m°" is a measure, and "MA" a state and a word.
        doubtful = word.key == "ma" and not ordinal and not (mark and word.capitalised and not word.upper)
        if not (opens or closes) or (before.isdigit() and not word.capitalised):
            return
        if doubtful and (not mark or before in ("-", "–", "/", ",")):
            return
        upper = word.upper and (len(word.key) > 1 or (after if opens else self.items[index - 1]).upper)
        role, weight = (AMBIGUOUS, 1.0) if doubtful else (NAME, 2.0)
        self.items[index] = Word(word.key, role, word.capitalised, upper, weight, given=opens)
        self.ends[index] += len(mark)
        self.gaps[index + 1] = rest or " "

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each folded word stands."""
        places = defaultdict(list)
        for index, key in enumerate(self.keys):
            places[key].append(index)
        return places

    def find(self, keys: Set[str]) -> list[int]:
        """Where any of these folded words stands, in order."""
        if keys.isdisjoint(self.distinct):
            return []
        return [index for index, key in enumerate(self.keys) if key in keys]

    def key(self, index: int) -> str:
        """The folded word, or nothing beyond either end of the text."""
        return self.keys[index] if 0 <= index < self.count else ""

    def spaced(self, index: int) -> bool:
        """Whether only spaces part this word from the one before."""
        gap = self.gaps[index]
        return 0 < index < self.count and (
            gap == " " or (gap.isspace() and "\n" not in gap and "\t" not in gap)
        )

    def ends_label(self, index: int) -> bool:
        gap = self.gaps[index + 1]
        return ":" in gap and gap.lstrip(" .)").startswith(":")


@lru_cache(maxsize=20_000)
def describe(text: str) -> Word:
    key = name_key(text).replace("\ufffe", "").replace("\x02", "")
    # Scripts without case count as capitalised.
    case = (not text[0].islower(), text.isupper())
    if key in vocabulary.PARTICLES:
        return Word(key, PARTICLE, *case)
    if len(key) == 1:
        return Word(key, INITIAL, *case)
    if key in vocabulary.FIXED_WORDS:
        return Word(key, FIXED, *case)
    role, weight, given = _weigh(key)
    if role is UNKNOWN and _is_run_together(text):
        role, weight = NAME, 2.0
    return Word(key, role, *case, weight, given, key in _load_common_surnames())


@cache
def _load_common_surnames() -> frozenset[str]:
    return BRAZILIAN.family.union(*(load_names(title).family for title in _COMMONEST))


@cache
def _load_given_names() -> frozenset[str]:
    return BRAZILIAN.given.union(*(load_names(title).given for title in NAMES))


@lru_cache(maxsize=20_000)
def _weigh(key: str) -> tuple[Role, float, bool]:
    local, foreign = load_names("local"), load_names("foreign")
    frequency = frequency_of(key)
    if key in vocabulary.WEAK_NAMES:
        return AMBIGUOUS, 1.0, False
    commonest, abroad = map(load_names, _COMMONEST)
    given = key in _load_given_names()
    if len(key) < 3 and key.isascii():
        listed = given or key in local.family or key in foreign.family
        return (AMBIGUOUS, 0.5, False) if listed else (ORDINARY, 0.0, False)
    if key in commonest.given or key in commonest.family or key in vocabulary.GENERATIONS:
        given = key in commonest.given or key in BRAZILIAN.given
        if frequency < (EVERYDAY if key in commonest.given else RARE * 2):
            return NAME, 2.0, given
        return AMBIGUOUS, 1.5 if frequency < EVERYDAY * 4 else 1.25, given
    if key in BRAZILIAN.given:
        if frequency < EVERYDAY and portuguese_frequency_of(key) < RARE * 2:
            return NAME, 2.0, True
        return AMBIGUOUS, 1.5 if frequency < EVERYDAY * 4 else 1.25, True
    if key in local.given or key in local.family:
        if frequency < (EVERYDAY if key in local.given and key in foreign.given else RARE * 2):
            return NAME, 2.0, given
        return AMBIGUOUS, 1.25 if frequency < EVERYDAY * 4 else 0.75, given
    if key in BRAZILIAN.family:
        if frequency < RARE and not (frequency and _is_inflected(key)):
            return NAME, 1.75, given
        return AMBIGUOUS, (1.5 if given else 1.0) if frequency < EVERYDAY else 0.75, given
    if given or key in foreign.family or key in abroad.family:
        if frequency < RARE:
            return NAME, 1.75 if given or not frequency else 1.25, given
        return AMBIGUOUS, (1.5 if given else 1.0) if frequency < EVERYDAY else 0.5, given
    if frequency >= RARE:
        return ORDINARY, 0.0, False
    if not frequency and _COINED.search(key[-8:]):
        return NAME, 1.75, True
    if _is_compound(key):
        return ORDINARY, 0.25 if _is_derived(key) else 0.5, False
    if _is_derived(key) or (key.isascii() and not set(key) & set("aeiouy")):
        return ORDINARY, 0.25, False
    if frequency:
        # The dictionaries hold some proper names, which give themselves away by having no plural.
        return (ORDINARY, 0.5, False) if _is_inflected(key) else (UNKNOWN, 1.0, False)
    return UNKNOWN, 1.25 if len(key) > 3 or not key.isascii() else 0.75, False


def resembles_given_name(key: str) -> bool:
    """Whether the word begins like one Brazilian given name and ends like another, as coined ones do."""
    starts, endings = _load_halves()
    return len(key) > 4 and key[:3] in starts and key[-3:] in endings


@cache
def _load_halves() -> tuple[set[str], set[str]]:
    names = BRAZILIAN.given | load_names("local").given
    endings = Counter(name[-3:] for name in names)
    return {name[:3] for name in names}, {ending for ending, count in endings.items() if count > 2}


def _is_run_together(text: str) -> bool:
    """A name that lost its spaces, as in "AnaFigueiredo"."""
    parts = [] if text.istitle() else [name_key(part) for part in _CAPITALISED.findall(text)]
    return len(parts) > 1 and _weigh(parts[0]) == (NAME, 2.0, True) and _weigh(parts[-1])[1] >= 1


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
