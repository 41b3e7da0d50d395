"""Find people: runs of words whose own evidence, with that of their surroundings, is enough."""

from collections.abc import Iterator
from itertools import chain

from documents.privacy.cells import find_cell
from documents.privacy.columns import fill_columns
from documents.privacy.cues import FIELD, HINT, LABEL, NO_CUE, Cue, find_cues, is_identified
from documents.privacy.extent import ends_cell, find_end, find_start, same_case
from documents.privacy.inverted import find_inverted
from documents.privacy.lexicon import frequency_of, portuguese_frequency_of
from documents.privacy.organisations import before_insurer, has_namesake, is_fixed_wording, is_organisation
from documents.privacy.phrases import list_phrases
from documents.privacy.spans import Span
from documents.privacy.surroundings import find_by_surroundings
from documents.privacy.vocabulary import GENERATIONS, NAMESAKES, PORTUGUESE_PARTICLES
from documents.privacy.words import (
    AMBIGUOUS,
    APOSTROPHES,
    FIXED,
    INITIAL,
    LINKS,
    NAME,
    ORDINARY,
    PARTICLE,
    RARE,
    UNKNOWN,
    Words,
)

# The evidence that a run needs, by cue. A listed name gives 2, an unknown word 1.25.
NEEDED = {NO_CUE: 2.5, HINT: 1.25, LABEL: 1.0, FIELD: 0.5}
NEEDED_IN_LOWER_CASE = {NO_CUE: 3.0, HINT: 2.0, LABEL: 1.75, FIELD: 1.0}
_NAME_LIKE = (NAME, AMBIGUOUS, UNKNOWN)


def find_names(words: Words) -> Iterator[Span]:
    cues = find_cues(words)
    runs = list(_find_runs(words, cues))
    named = {index for run in runs for index in range(*run)}
    phrases = list(list_phrases(words, _list_anchors(words, cues, runs)))
    # Each search is lazy, and so sees the words that were found before it.
    for first, end in chain(
        runs,
        find_by_surroundings(words, phrases, cues, named),
        find_inverted(words, phrases, cues, named),
        fill_columns(words, phrases, named),
    ):
        named.update(range(first, end))
        yield Span(words.starts[first], words.ends[end - 1], "name")


def _list_anchors(words: Words, cues: dict[int, Cue], runs: list[tuple[int, int]]) -> list[int]:
    """The words worth a second look: like a name, announced as one, or joined to one by "e"."""
    anchors = {
        index
        for index, word in enumerate(words.items)
        if word.weight
        and word.capitalised
        and (
            word.weight >= 1
            or word.given
            or word.family
            or index in cues
            or not words.items[index - 1].capitalised
        )
    }
    anchors.update(index for index, cue in cues.items() if cue >= LABEL)
    anchors.update(first - 2 for first, _ in runs if words.key(first - 1) == "e")
    anchors.update(end + 1 for _, end in runs if words.key(end) == "e")
    return sorted(index for index in anchors if 0 <= index < words.count and words.items[index].capitalised)


def _find_runs(words: Words, cues: dict[int, Cue]) -> Iterator[tuple[int, int]]:
    done = 0
    for first in [index for index, word in enumerate(words.items) if word.weight >= 0.5 or index in cues]:
        if first < done:
            continue
        word, cue = words.items[first], cues.get(first, NO_CUE)
        end = find_cell(words, first, cue) if cue >= LABEL else first
        if _can_begin(words, first, cue) and not is_fixed_wording(words, first):
            end = max(end, find_end(words, first, cue))
        if end == first:
            continue
        if cue > NO_CUE or word.given:
            end = before_insurer(words, first, end)
        if _is_person(words, first, end, cue) and not is_organisation(words, first, end, cue):
            yield find_start(words, first, done), end
            done = end


def _can_begin(words: Words, first: int, cue: Cue) -> bool:
    word = words.items[first]
    if word.role is FIXED:
        return False
    if word.role is PARTICLE:
        return cue > NO_CUE and word.key not in PORTUGUESE_PARTICLES and (word.capitalised or cue is FIELD)
    if word.role is INITIAL:
        return cue >= LABEL and words.gaps[first + 1][:1] in (".", *APOSTROPHES)
    if word.role is ORDINARY:
        if cue is FIELD or (cue > NO_CUE and word.weight >= 0.5):
            return True
        opens_cell = not words.spaced(first) and cue > NO_CUE
        return (opens_cell or cue is LABEL) and _precedes_surname(words, first)
    if word.role is not NAME and words.gaps[first][-1:].isdigit() and cue < LABEL:
        return False
    if word.role is AMBIGUOUS and not word.capitalised and not word.given and cue is NO_CUE:
        return False
    return cue >= LABEL or not (word.key in NAMESAKES or has_namesake(words, first))


def _precedes_surname(words: Words, index: int) -> bool:
    after = index + 2 if words.key(index + 1) in PORTUGUESE_PARTICLES else index + 1
    if not (words.spaced(index + 1) and words.spaced(after)):
        return False
    surname = words.items[after]
    enough = surname.weight >= (1 if after == index + 1 else 1.5)
    return enough and not surname.given and same_case(words.items[index], surname)


def _is_person(words: Words, first: int, end: int, cue: Cue) -> bool:
    run = [word for word in words.items[first:end] if word.role not in LINKS]
    if not run:
        return False
    if is_identified(words, end):
        cue = LABEL if cue < LABEL else FIELD
    head, weight = run[0], sum(word.weight for word in run)
    if end == first + 1:
        return _stands_alone(words, first, cue)
    fills_cell = ends_cell(words, end - 1) and (cue >= LABEL or not words.spaced(first))
    if fills_cell and cue is FIELD and (head.capitalised or weight >= 0.75):
        return True
    if fills_cell and cue > NO_CUE:
        weight += 0.5
    if not any(word.role in _NAME_LIKE for word in run) and not (
        cue >= LABEL and fills_cell and weight >= 1.5
    ):
        return False
    if head.given and head.weight > 1:
        weight += 0.5
    if head.capitalised and not head.upper:
        weight += 0.25
    return weight >= (NEEDED if head.capitalised else NEEDED_IN_LOWER_CASE)[cue]


def _stands_alone(words: Words, index: int, cue: Cue) -> bool:
    """Whether one word is enough to name a person."""
    word = words.items[index]
    if word.key in GENERATIONS:
        return False
    if word.role is NAME:
        sure = word.capitalised and word.weight > 1.5 and len(word.key) > 3
        count = portuguese_frequency_of if word.given and word.weight == 2 else frequency_of
        return cue > NO_CUE or (sure and (not word.upper or count(word.key) < RARE))
    if word.weight < 1 or words.ends_label(index):
        return False
    if word.capitalised and words.gaps[index] == ". " and len(words.key(index - 1)) == 1:
        return words.items[index - 1].upper and word.weight >= 1.25 and words.keys[index - 2] != "s"
    if words.gaps[index + 1] == ", " and index + 1 < words.count and word.upper:
        after = words.items[index + 1]
        if after.given and after.role is NAME and not after.upper:
            return True
    if cue is NO_CUE or (
        words.spaced(index + 1) and same_case(word, words.items[index + 1]) and not ends_cell(words, index)
    ):
        return False
    return cue is FIELD or (word.capitalised and not word.upper and word.weight >= 1.25)
