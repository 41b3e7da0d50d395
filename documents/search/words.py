"""How printed text and typed queries become words, the same way for every database."""

import re
from dataclasses import dataclass

from core.text import fold

MOST_TERMS = 12
LONGEST_WORD = 64
BREAK = "¦"
"""A word of the index that no query can hold, so that no phrase runs across it."""

_WORD = re.compile(r"\d+|[^\W\d_]+")
_NUMBER_MARK = re.compile(r"(?<=\d)[.,/\-\u2010-\u2015](?=\d)")
_TERM = re.compile(r'["“”]([^"“”]*)(?:["“”]|$)(\*?)|([^\s"“”]+)')


@dataclass(frozen=True)
class Term:
    """A word or a phrase. A document must hold one of its spellings."""

    spellings: tuple[tuple[str, ...], ...]
    prefix: bool = False

    def needles(self) -> list[str]:
        """What to look for in the result of `indexed_words`."""
        return [f" {' '.join(words)}{'' if self.prefix else ' '}" for words in self.spellings]


def split_words(text: str) -> tuple[str, ...]:
    return tuple(word[:LONGEST_WORD] for word in _WORD.findall(fold(text)))


def without_number_marks(text: str) -> str:
    return _NUMBER_MARK.sub("", text)


def indexed_words(text: str) -> str:
    """The words between spaces. A line with a number such as 123.456-7 comes again, with 1234567."""
    again = [bare for line in text.splitlines() if (bare := without_number_marks(line)) != line]
    return "".join(f" {' '.join(split_words(part))} {BREAK}" for part in (text, *again))


def parse_query(query: str) -> list[Term]:
    """Quotation marks make a phrase and a final * a prefix. No other character is an operator."""
    terms = []
    for phrase, star, word in _TERM.findall(query):
        text = phrase or word
        spellings = dict.fromkeys(filter(None, map(split_words, (text, without_number_marks(text)))))
        if spellings:
            terms.append(Term(tuple(spellings), bool(star) or text.endswith("*")))
    return list(dict.fromkeys(terms))
