"""Judge a phrase by what stands around it, when its words alone are not evidence enough of a name."""

from collections.abc import Iterable, Iterator

from documents.privacy.cues import FIELD, NO_CUE, Cue
from documents.privacy.extent import ends_cell, opens_label, same_case
from documents.privacy.lexicon import frequency_of, portuguese_frequency_of
from documents.privacy.organisations import is_organisation
from documents.privacy.phrases import Phrase, is_something_else
from documents.privacy.sentences import (
    can_stand_alone,
    is_alone_in_sentence,
    is_in_sentence,
    is_strange,
    precedes_sentence,
    precedes_verb,
)
from documents.privacy.vocabulary import ARTICLES, CORPS, GENERATIONS, HONORIFICS, LABELS, PERSONS, TITLES
from documents.privacy.words import INITIAL, LINKS, NAME, Word, Words

_ANNOUNCING = LABELS | TITLES


def find_by_surroundings(
    words: Words, phrases: Iterable[Phrase], cues: dict[int, Cue], named: set[int]
) -> Iterator[tuple[int, int]]:
    """The first word and the end of more names, and of wider ones. `named` holds the words found so far."""
    for phrase in phrases:
        first, end, parts = phrase
        if named.issuperset(range(first, end)):
            continue
        if end - first > len(parts) > 1:
            yield from _around_initials(words, phrase)
        cue = cues.get(first, NO_CUE)
        if inside := named.intersection(range(first, end)):
            yield _widen(words, phrase, min(inside), max(inside) + 1, cue)
        elif _is_person(words, phrase, cue, named) and not is_something_else(words, phrase, cue):
            yield first, end


def _around_initials(words: Words, phrase: Phrase) -> Iterator[tuple[int, int]]:
    """The names of the shape "Winter T. Ellis", wherever they stand in the phrase."""
    for index in range(phrase.first + 1, phrase.end - 1):
        head, initial, last = words.items[index - 1 : index + 2]
        if initial.role is not INITIAL or head.role in LINKS or last.role in LINKS:
            continue
        if words.gaps[index] != " " or not (
            words.gaps[index + 1] == ". " or (head.given and words.spaced(index + 1))
        ):
            continue
        surname = last.family or last.weight >= 1
        likely = (head.given and (surname or head.weight > 1)) or (
            surname and head.weight + last.weight >= 1.25
        )
        if likely and not is_organisation(words, index - 1, index + 2, NO_CUE):
            yield index - 1, index + 2


def _widen(words: Words, phrase: Phrase, first: int, end: int, cue: Cue) -> tuple[int, int]:
    """Where a sentence sets a phrase off, the ordinary words beside a name are the rest of it."""
    listed = any(word.role is NAME for word in words.items[first:end])
    titled = _find_title(words, phrase.first) is not None and _is_closed(words, phrase.end)
    if not (listed or titled or cue > NO_CUE) or is_something_else(words, phrase, cue):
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


def _is_person(words: Words, phrase: Phrase, cue: Cue, named: set[int]) -> bool:
    first, end, parts = phrase
    head, last = parts[0], parts[-1]
    strongest = max(word.weight for word in parts)
    title = _find_title(words, first)
    if title is not None and _is_closed(words, end):
        # "Min." also stands for a minimum.
        if words.keys[title] in HONORIFICS - {"min"} and words.items[title].capitalised:
            return True
        if strongest >= 0.5 and (head.weight or _is_foreign(head)) and (len(parts) > 1 or len(head.key) > 3):
            return True
    if end == first + 1:
        announced = title is not None or (cue is FIELD and not opens_label(words, first, cue, below=False))
        if announced and can_stand_alone(words, first):
            closed = ends_cell(words, first) or _is_closed(words, end)
            if is_strange(head) or (closed and (head.family or head.given)):
                return True
        return is_alone_in_sentence(words, first, _is_listed_with(words, phrase, named))
    if not strongest or (words.ends_label(end - 1) and not is_in_sentence(words, first, end)):
        return False
    if head.given and len(parts) > 1 and all(word.family for word in parts[1:]):
        return cue > NO_CUE or (head.weight + last.weight >= 1.5) or not words.spaced(first)
    if last.key in GENERATIONS and len(parts) > 1 and head.weight >= 0.5:
        return True
    proper = len(parts) > 1 and (head.given or head.weight >= 0.5 or _is_foreign(head) or last.family)
    if proper and strongest >= 1 and _is_listed_with(words, phrase, named):
        return True
    if not (proper and strongest >= 1 and precedes_sentence(words, end)):
        return False
    if cue is FIELD or precedes_verb(words, end):
        return words.key(first - 1) not in ARTICLES
    return strongest >= 1.25 and _follows_sentence(words, first) and is_in_sentence(words, first, end)


def _find_title(words: Words, first: int) -> int | None:
    """The title that stands before the word."""
    # A rank is followed by its corps: "Sgt PM Coelho".
    title = first - 2 if words.key(first - 1) in CORPS else first - 1
    if words.key(title) not in TITLES or words.gaps[first] not in (" ", ". ", "."):
        return None
    if len(words.keys[title]) <= 3 and not (words.items[title].capitalised or "." in words.gaps[title + 1]):
        return None
    return title


def _is_closed(words: Words, end: int) -> bool:
    """Whether the rest of the sentence, or the next title or label, begins at `end`."""
    return precedes_sentence(words, end) or (words.spaced(end) and words.keys[end] in _ANNOUNCING)


def _follows_sentence(words: Words, first: int) -> bool:
    """Whether the capital at `first` is there for a proper name, and not to open a sentence or a cell."""
    if not first or words.keys[first - 1] in ARTICLES:
        return False
    before = words.items[first - 1]
    return words.gaps[first] == ", " or (words.gaps[first] == " " and not before.capitalised)


def _is_listed_with(words: Words, phrase: Phrase, named: set[int]) -> bool:
    """Whether "and" ties the phrase to a person, or a comma does and it can be nothing ordinary."""
    first, end, parts = phrase
    for link, beyond in ((first - 1, first - 2), (end, end + 1)):
        if words.key(link) == "e" and beyond in named and words.spaced(link) and words.spaced(link + 1):
            plain = not words.items[link].capitalised or _is_foreign(parts[0])
            return plain and same_case(parts[0], words.items[beyond])
    return (len(parts) > 1 or not (parts[0].upper or frequency_of(parts[0].key))) and (
        (words.gaps[first] == ", " and first - 1 in named) or (words.gaps[end] == ", " and end in named)
    )


def _is_foreign(word: Word) -> bool:
    return not portuguese_frequency_of(word.key)
