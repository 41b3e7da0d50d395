"""The value of a form field as a whole, for names whose words could be anything: "Li Na", "Hope Okoro"."""

from documents.privacy.cues import FIELD, Cue
from documents.privacy.extent import ends_cell, opens_label, same_case
from documents.privacy.organisations import is_fixed_wording
from documents.privacy.vocabulary import FIELD_WORDS, IDENTIFIERS, ORGANISATIONS, TITLES
from documents.privacy.words import FIXED, LINKS, Words

LONGEST_CELL = 6
_NEVER = FIELD_WORDS | IDENTIFIERS | ORGANISATIONS | TITLES


def find_cell(words: Words, first: int, cue: Cue) -> int:
    """The index after a short value, all in one case, that holds something of a name; otherwise `first`."""
    head = words.items[first]
    if head.role in LINKS or (cue < FIELD and (head.role is FIXED or not head.capitalised)):
        return first
    for index in range(first, min(first + LONGEST_CELL, words.count)):
        word = words.items[index]
        if (
            word.key in _NEVER
            or is_fixed_wording(words, index)
            or opens_label(words, index, cue, below=False)
        ):
            break
        if not same_case(head, word) and len(word.key) > 4:
            break
        if ends_cell(words, index):
            run = words.items[first : index + 1]
            short = cue is FIELD and head.capitalised and all(len(word.key) <= 3 for word in run)
            name_like = max(word.weight for word in run) >= (0.5 if short else 1.25)
            # Without a colon, ordinary words before a given name are the rest of the label.
            late = cue < FIELD and head.weight < 0.5 and any(word.given for word in run)
            whole = same_case(head, word)
            return index + 1 if name_like and whole and not late and index > first else first
    return first
