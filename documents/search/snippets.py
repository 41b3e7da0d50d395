"""Where in a document a search found its words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from django.db.models import Case, OuterRef, Q, Subquery, When

from core.text import fold
from documents.fulltext.index import EXTRA_PAGE, ORIGIN_PAGE
from documents.fulltext.spellings import MARKS, SHORTEST_JOINED
from documents.fulltext.words import Term
from documents.models import Passage, SearchEntry

BEFORE, LENGTH = 50, 170


@dataclass(frozen=True)
class Snippet:
    page: int
    parts: list[tuple[str, bool]]
    """Pieces of printed text, and whether each is a match."""


def find_snippets(ids: Sequence[UUID], terms: Sequence[Term]) -> dict[UUID, Snippet]:
    """Make a snippet of each document's first page with any of the terms. A match in its names gives none."""
    # A printed page reads better than the list of a document's values.
    preferred = [*([_holding_any(joined)] if (joined := _joined(terms)) else []), ~Q(page=EXTRA_PAGE)]
    order = (Case(When(condition, then=0), default=1) for condition in preferred)
    first = Passage.objects.filter(_holding_any(terms), entry=OuterRef("pk")).order_by(*order, "page")
    chosen = SearchEntry.objects.filter(document__in=ids).values(passage=Subquery(first.values("pk")[:1]))
    passages = Passage.objects.filter(pk__in=chosen).values_list("entry__document", "page", "text")
    return {
        pk: Snippet(0 if page >= ORIGIN_PAGE else page, mark_terms(text, terms))
        for pk, page, text in passages
    }


def mark_terms(text: str, terms: Sequence[Term]) -> list[tuple[str, bool]]:
    """Cut the stretch of a text around its first match into pieces, each flagged if it is a match."""
    text = " ".join(text.split())
    folded = "".join(map(_fold_in_place, text))
    whole = [term for term in _joined(terms) if _any_of([term]).search(folded)]
    found = {term.spellings[0] for term in whole}
    pattern = _any_of([*whole, *(term for term in terms if found.isdisjoint(term.spellings))])
    first = (_any_of(whole) if whole else pattern).search(folded)
    start = max(0, first.start() - BEFORE) if first else 0
    if first and start:
        start = max(start, text.find(" ", start, first.start()) + 1)
    end = max(start + LENGTH, first.end() if first else 0)
    parts, at = [("…" * bool(start), False)], start
    for match in pattern.finditer(folded, start):
        if match.start() >= end:
            break
        parts += [(text[at : match.start()], False), (text[match.start() : match.end()], True)]
        at = match.end()
    parts.append((text[at:end] + "…" * (max(at, end) < len(text)), False))
    return [part for part in parts if part[0]]


@lru_cache(maxsize=4096)
def _fold_in_place(character: str) -> str:
    """Fold a character to exactly one, so that places in the folded and the printed text agree."""
    return fold(character.translate(MARKS))[:1] or character


def _holding_any(terms: Sequence[Term]) -> Q:
    needles = dict.fromkeys(needle for term in terms for needle in term.needles())
    return Q(*(("words__contains", needle) for needle in needles), _connector=Q.OR)


def _joined(terms: Sequence[Term]) -> list[Term]:
    """Find the spellings that several terms share, such as a number typed in groups, to mark them whole."""
    counts = Counter(words for term in terms for words in term.spellings)
    return [Term((words,)) for words, count in counts.items() if count > 1]


def _any_of(terms: Sequence[Term]) -> re.Pattern[str]:
    spellings = dict.fromkeys((words, term.prefix) for term in terms for words in term.spellings)
    longest_first = sorted(spellings, key=lambda one: -len("".join(one[0])))
    return re.compile("|".join(_pattern(*one) for one in longest_first))


def _pattern(words: Sequence[str], prefix: bool) -> str:
    loose = len("".join(words)) >= SHORTEST_JOINED and any(map(str.isdecimal, words))
    body = r"[\W_]*".join(_word_pattern(word, loose=loose) for word in words)
    first, last = (r"\d" if word.isdecimal() else r"[^\W\d_]" for word in (words[0], words[-1]))
    return f"(?<!{first}){body}" + (f"{last}*" if prefix else f"(?!{last})")


def _word_pattern(word: str, *, loose: bool) -> str:
    """A pattern for a word, with any marks printed inside it. A `loose` one, in a code, may be spaced."""
    if not word.isdecimal():
        return (r"[\s./'-]{0,3}+" if loose else "(?:['-] ?-?)?+").join(word)
    padding = "" if word.startswith("0") else r"(?:0\.?){0,40}+"
    return padding + (r"[\W_]{0,3}+" if loose else r"[^\w\s]?").join(word)
