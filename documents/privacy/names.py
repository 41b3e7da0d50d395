"""Find people: runs of words whose own evidence, with that of their surroundings, is enough."""

from collections.abc import Iterator

from documents.privacy.cues import Cue, find_cues, is_identified
from documents.privacy.spans import Span
from documents.privacy.vocabulary import FIXED_PAIRS, NAMESAKES, ORGANISATIONS
from documents.privacy.words import Role, Word, Words

LONGEST_NAME = 14
JOINERS = frozenset(("-", "'", "’", "`", "´", "_", "."))
# The evidence that a run needs, by cue. A listed name gives 2, an unknown word 1.25.
NEEDED = {Cue.NONE: 2.5, Cue.HINT: 1.25, Cue.LABEL: 1.0, Cue.FIELD: 0.5}
NEEDED_IN_LOWER_CASE = {Cue.NONE: 3.0, Cue.HINT: 2.0, Cue.LABEL: 1.75, Cue.FIELD: 1.0}
_NAME_LIKE = (Role.NAME, Role.AMBIGUOUS, Role.UNKNOWN)
_LINKS = (Role.PARTICLE, Role.INITIAL)


def find_names(words: Words) -> Iterator[Span]:
    cues = find_cues(words)
    done = 0
    for first, word in enumerate(words.items):
        if first < done or (word.weight < 0.5 and first not in cues):
            continue
        cue = cues.get(first, Cue.NONE)
        if not _can_begin(words, first, cue):
            continue
        end = _find_end(words, first, cue)
        if _is_person(words, first, end, cue):
            yield Span(words.starts[_find_start(words, first, done, cues)], words.ends[end - 1], "name")
            done = end


def is_fixed_wording(words: Words, index: int) -> bool:
    """Whether a word that could be a name is here a label, or part of a well-known place or company."""
    key, before, after = words.keys[index], words.key(index - 1), words.key(index + 1)
    if ((key, after) in FIXED_PAIRS and words.gaps[index + 1].isspace()) or (before, key) in FIXED_PAIRS:
        return words.key(index + 2) not in ("de", "da") or words.items[index].role is not Role.NAME
    if key == "nascimento" and before != "do":
        gap = words.gaps[index + 1]
        return gap.strip()[2:3] == "/" or words.ends_label(index) or words.key(index - 2) == "data"
    return False


def has_namesake(words: Words, first: int) -> bool:
    return words.key(first - 1) in NAMESAKES and words.spaced(first)


def _can_begin(words: Words, first: int, cue: Cue) -> bool:
    word = words.items[first]
    if word.role is Role.FIXED or word.role is Role.PARTICLE or is_fixed_wording(words, first):
        return False
    if word.role is Role.INITIAL:
        return cue >= Cue.LABEL and words.gaps[first + 1][:1] == "."
    if word.role is Role.ORDINARY:
        return cue is Cue.FIELD or (word.capitalised and word.weight > 0 and cue > Cue.NONE)
    if word.role is not Role.NAME and words.gaps[first][-1:].isdigit() and cue < Cue.LABEL:
        return False
    if word.role is Role.AMBIGUOUS and not word.capitalised and not word.given and cue < Cue.LABEL:
        return False
    return cue >= Cue.LABEL or not has_namesake(words, first)


def _find_start(words: Words, first: int, limit: int, cues: dict[int, Cue]) -> int:
    """Take in the initials before a name, and a given name that is only known as a rare word."""
    while first > limit:
        before, gap = words.items[first - 1], words.gaps[first]
        initial = before.role is Role.INITIAL and (gap in ("'", "’") or (before.upper and gap in (".", ". ")))
        initial = initial and (first == 1 or words.gaps[first - 1][-1:] not in "/")
        rare = before.role is Role.ORDINARY and before.weight >= 0.5 and not words.items[first].given
        if not (initial or (rare and words.spaced(first) and _same_case(before, words.items[first]))):
            break
        first -= 1
    return first


def _find_end(words: Words, first: int, cue: Cue) -> int:
    """The index after the last word of the run that begins at `first`."""
    head, end = words.items[first], first + 1
    ordinary = 0
    for index in range(first + 1, min(first + LONGEST_NAME, words.count)):
        word, gap = words.items[index], words.gaps[index]
        if word.role is Role.FIXED or not _is_joined(words, index) or is_fixed_wording(words, index):
            break
        if word.role in _LINKS:
            if word.key == "e" and not _joins_surnames(words, first, index):
                break
            if word.role is Role.INITIAL and not _is_initial(words, head, index):
                break
            if word.role is Role.INITIAL and word.upper and _ends_cell(words, index) and gap == " ":
                end = index + 1 if words.gaps[index + 1][:1] == "." else end
            continue
        if "-" in gap and "\n" in gap:
            end = index + 1
            continue
        below = any("\n" in gap for gap in words.gaps[end : index + 1])
        if words.ends_label(index) and (below or word.role is not Role.NAME):
            break
        if head.capitalised and not word.capitalised and not _continues_in_lower_case(word, cue, below):
            break
        if below and not _continues_below(words, head, index):
            break
        if word.role is Role.ORDINARY:
            ordinary += 1
            if ordinary > 2 or not (_same_case(head, word) and (head.capitalised or cue >= Cue.LABEL)):
                break
            if not _is_surname(words, index, cue, ordinary):
                continue
        elif word.role is Role.AMBIGUOUS and ordinary and end < index:
            break
        ordinary = 0
        end = index + 1
    return end


def _is_joined(words: Words, index: int) -> bool:
    gap = words.gaps[index]
    if gap == " " or not gap or gap in JOINERS:
        return True
    if gap.isspace():
        return "\t" not in gap and gap.count("\n") < 2
    if gap[0] == "." and gap[1:].isspace():
        return words.items[index - 1].role is Role.INITIAL
    return gap[0] == "-" and gap[1:].isspace() and "\n" in gap


def _is_initial(words: Words, head: Word, index: int) -> bool:
    word, after = words.items[index], words.gaps[index + 1]
    if word.key == "e":
        return True
    if words.gaps[index] in ("'", "’") or after[:1] in ("/", "$", "º", "°"):
        return False
    return word.upper or after[:1] in (".", "'", "’") or (not head.capitalised and word.key not in "ao")


def _joins_surnames(words: Words, first: int, index: int) -> bool:
    """ "Costa e Silva" is one person, "Ana e Pedro" two; "E." is an initial."""
    if words.gaps[index + 1][:1] == ".":
        return True
    after = words.items[min(index + 1, words.count - 1)]
    return index > first + 1 and after.role in (Role.NAME, Role.AMBIGUOUS) and not after.given


def _continues_in_lower_case(word: Word, cue: Cue, below: bool) -> bool:
    return not below and (word.weight >= 2 or (cue is Cue.FIELD and word.role is Role.UNKNOWN))


def _continues_below(words: Words, head: Word, index: int) -> bool:
    """A name goes on in the next line only with words that don't open a phrase of their own."""
    word = words.items[index]
    if word.role is Role.ORDINARY:
        return word.weight >= 0.5 and words.items[index - 1].role is Role.PARTICLE
    if not _same_case(head, word) and head.role is not Role.INITIAL:
        return False
    if word.role is Role.NAME or not words.spaced(index + 1):
        return True
    after = words.items[index + 1]
    if after.key in ORGANISATIONS:
        return False
    return after.role is not Role.ORDINARY or after.weight > 0 or not _same_case(word, after)


def _is_surname(words: Words, index: int, cue: Cue, ordinary: int) -> bool:
    """An ordinary word belongs to the name if it is rare, or the last of a cell, as in "Eros Grau,"."""
    word = words.items[index]
    if ordinary > 1 or not (word.capitalised or _ends_cell(words, index)):
        return False
    if words.spaced(index + 1) and _opens_label(words, index):
        return False
    if word.weight >= 0.5:
        return True
    if not word.upper and word.capitalised and words.spaced(index + 1):
        return not words.items[index + 1].capitalised and words.items[index + 1].role is not Role.PARTICLE
    return _ends_cell(words, index) and (cue > Cue.NONE or not words.gaps[index + 1].strip()[:1].isdigit())


def _opens_label(words: Words, index: int) -> bool:
    after = index + 1
    if words.items[after].role is Role.PARTICLE and after + 1 < words.count:
        return words.ends_label(after + 1)
    return words.ends_label(after) and words.items[after].role is not Role.FIXED


def _ends_cell(words: Words, index: int) -> bool:
    return not words.spaced(index + 1) or is_identified(words, index + 1) or words.ends_label(index + 1)


def _same_case(one: Word, other: Word) -> bool:
    return one.capitalised == other.capitalised and (one.upper == other.upper or len(one.key) == 1)


def _is_person(words: Words, first: int, end: int, cue: Cue) -> bool:
    run = [word for word in words.items[first:end] if word.role not in _LINKS]
    if not run or (len(run) == 1 and words.ends_label(end - 1) and run[0].role is not Role.NAME):
        return False
    head = run[0]
    if _is_organisation(words, first, end, run):
        return False
    if cue < Cue.LABEL and is_identified(words, end):
        cue = Cue.LABEL
    weight = sum(word.weight for word in run)
    if len(run) == 1:
        if head.role is Role.NAME and (head.capitalised or cue > Cue.NONE):
            return cue > Cue.NONE or end > first + 1 or (head.weight >= 2 and len(head.key) > 3)
        if cue is Cue.NONE or head.role is Role.ORDINARY:
            return False
        if words.spaced(end) and _same_case(head, words.items[end]) and not _ends_cell(words, end - 1):
            return False
        return weight >= 1.25 and (head.capitalised or cue is Cue.FIELD)
    if not any(word.role in _NAME_LIKE for word in run):
        return cue is Cue.FIELD and weight >= 1 and head.capitalised and _ends_cell(words, end - 1)
    if head.given and head.role is Role.NAME:
        weight += 0.5
    return weight >= (NEEDED if head.capitalised else NEEDED_IN_LOWER_CASE)[cue]


def _is_organisation(words: Words, first: int, end: int, run: list[Word]) -> bool:
    """A company that bears a person's whole name still gives that person away, so it is not spared."""
    if len(run) > 1 and any(word.given and word.role is Role.NAME for word in run[:-1]):
        return False
    before = first - 2 if words.items[first - 1].role is Role.PARTICLE else first - 1
    if words.key(before) in ORGANISATIONS and words.spaced(first):
        return True
    after = words.gaps[end].strip()
    if after == "&" or (words.key(end), words.key(end + 1)) == ("s", "a"):
        return "\n" not in words.gaps[end]
    if words.key(end) == "sa" or words.keys[end - 1] == "sa":
        return not any(word.role is Role.NAME for word in run)
    return words.key(end) in ORGANISATIONS and words.spaced(end) and not _labels_value(words, end)


def _labels_value(words: Words, index: int) -> bool:
    """In "Corretor Kwame Okoro Seguradora: Acme", the organisation's word is the next label."""
    return words.ends_label(index) or (
        words.keys[index] in ("seguradora", "banco", "empresa", "company", "bank")
        and words.spaced(index + 1)
        and words.items[index + 1].role is not Role.INITIAL
        and words.items[index + 1].role is not Role.PARTICLE
        and words.keys[index + 1] not in ORGANISATIONS
    )
