"""Find a known person again where no label announces them."""

from collections.abc import Iterable, Iterator

from documents.privacy.extent import LONGEST_NAME, same_case
from documents.privacy.organisations import has_namesake, is_fixed_wording, precedes_company
from documents.privacy.spans import Span
from documents.privacy.vocabulary import GENERATIONS
from documents.privacy.words import LINKS, NAME, UNKNOWN, Word, Words


class People:
    """The words of the names found in one document."""

    def __init__(self, names: Iterable[str]) -> None:
        self.distinctive: set[str] = set()
        self.pairs: set[tuple[str, str]] = set()
        for name in set(names):
            parts = [word for word in Words(name).items if word.role not in LINKS][:LONGEST_NAME]
            self.distinctive.update(word.key for word in parts if _is_distinctive(word))
            # Any two of a name's words, in order, stand for it: "Rosa Coelho" for "Rosa Leite Coelho".
            self.pairs.update((a.key, b.key) for at, a in enumerate(parts) for b in parts[at + 1 :])
        self.keys = self.distinctive | {key for pair in self.pairs for key in pair}

    def find_in(self, words: Words) -> Iterator[Span]:
        previous = -1
        for index in words.find(self.keys):
            if is_fixed_wording(words, index):
                continue
            key = words.keys[index]
            if _are_neighbours(words, previous, index) and (words.keys[previous], key) in self.pairs:
                yield Span(words.starts[previous], words.ends[index], "name")
            elif key in self.distinctive and not _names_something_else(words, index):
                first = index - 1 if _follows_given_name(words, index) else index
                yield Span(words.starts[first], words.ends[index], "name")
            previous = index


def _is_distinctive(word: Word) -> bool:
    return word.role in (NAME, UNKNOWN) and word.weight > 1 and word.key not in GENERATIONS


def _follows_given_name(words: Words, index: int) -> bool:
    """Whether a given name stands before a known surname, as a relative's does: "Grace Oyelaran"."""
    before, word = words.items[index - 1], words.items[index]
    alike = word.capitalised and same_case(before, word)
    return words.spaced(index) and before.given and alike and not has_namesake(words, index - 1)


def _are_neighbours(words: Words, one: int, other: int) -> bool:
    return (
        one >= 0
        and other - one <= 3
        and all(word.role in LINKS for word in words.items[one + 1 : other])
        and not any(gap.strip().strip("._-'’") for gap in words.gaps[one + 1 : other + 1])
    )


def _names_something_else(words: Words, index: int) -> bool:
    """Whether the word belongs to a place or a company: a Paulo in the document leaves São Paulo alone."""
    return has_namesake(words, index) or precedes_company(words, index + 1)
