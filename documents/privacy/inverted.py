"""Find names that are written surname first: "Young, Mark", "OYELARAN, X. P."."""

from collections.abc import Iterable, Iterator

from documents.privacy.cues import FIELD, LABEL, NO_CUE, Cue
from documents.privacy.extent import ends_cell, opens_label
from documents.privacy.phrases import Phrase, is_something_else, read_phrase
from documents.privacy.vocabulary import GENERATIONS
from documents.privacy.words import PARTICLE, UNKNOWN, Words

LONGEST_HALF = 3


def find_inverted(
    words: Words, phrases: Iterable[Phrase], cues: dict[int, Cue], named: set[int]
) -> Iterator[tuple[int, int]]:
    """The first word and the end of each such name. `named` holds the words found so far."""
    for phrase in phrases:
        if words.gaps[phrase.end].strip(" ") in (",", ".") and len(phrase.parts) <= LONGEST_HALF:
            family, given = _with_particles(words, phrase), read_phrase(words, phrase.end)
            if given.end == given.first or len(given.parts) > LONGEST_HALF or words.ends_label(given.end - 1):
                continue
            if _is_one_person(words, family, given, cues.get(family.first, NO_CUE), named):
                yield family.first, given.end


def _with_particles(words: Words, phrase: Phrase) -> Phrase:
    """Take in the particles that open a cell, as in "dos Santos, Ana"."""
    first = phrase.first
    while words.spaced(first) and words.items[first - 1].role is PARTICLE:
        first -= 1
    return phrase if words.spaced(first) else phrase._replace(first=first)


def _is_one_person(words: Words, family: Phrase, given: Phrase, cue: Cue, named: set[int]) -> bool:
    head, known = family.parts[0], family.end - 1 in named
    # A citation has the surname in capitals, and at times a full stop for the comma.
    cited = head.upper and head.weight >= 0.5 and len(head.key) > 3 and given.first in named
    cited = cited and any(word.given and not word.upper for word in given.parts)
    if "." in words.gaps[given.first]:
        return cited and head.family
    if given.parts and given.parts[0].key in GENERATIONS:
        return known and len(given.parts) == 1
    if (len(family.parts) > 1 and head.given and not head.family) or is_something_else(words, family, cue):
        return False
    surname = known or head.family or head.weight >= 1
    if not given.parts:
        dotted = words.gaps[given.end][:1] == "." and words.keys[given.first : given.end] != ["s", "a"]
        return dotted and (surname or cue is FIELD)
    if not _can_be_given(words, given, cue):
        return False
    name, closed, short = given.parts[0], ends_cell(words, given.end - 1), len(family.parts) == 1
    evidence = surname + (name.given or name.weight >= 1)
    needed = 1 if cue is FIELD and (short or (head.family and not head.given)) else 2
    if cited or (cue >= LABEL and closed and evidence >= needed):
        return True
    fills_cell = closed and not words.spaced(family.first)
    if name.given:
        return surname and (fills_cell or (short and name.weight >= 1.25))
    return fills_cell and head.family and name.role is UNKNOWN and name.weight > 1


def _can_be_given(words: Words, phrase: Phrase, cue: Cue) -> bool:
    """Whether what follows the comma is no state, abbreviation, company or label."""
    name = phrase.parts[0]
    abbreviated = len(name.key) < (5 if words.gaps[phrase.first + 1][:1] == "." else 3)
    return (name.given or not abbreviated) and not (
        is_something_else(words, phrase, cue) or opens_label(words, phrase.first, cue, below=False)
    )
