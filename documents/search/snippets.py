"""Where in a document a search found its words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from django.db.models import OuterRef, Q, Subquery

from core.text import fold
from documents.fulltext.index import PROPERTIES_PAGE
from documents.fulltext.words import Term
from documents.models import Passage, SearchEntry

BEFORE, LENGTH = 50, 170


@dataclass(frozen=True)
class Snippet:
    page: int
    parts: list[tuple[str, bool]]
    """Pieces of printed text, and whether each is a match."""


def find_snippets(ids: Sequence[UUID], terms: Sequence[Term]) -> dict[UUID, Snippet]:
    """From each document's first page with any of the terms. None where only its names match."""
    needles = [("words__contains", needle) for term in terms for needle in term.needles()]
    first = Passage.objects.filter(Q(*needles, _connector=Q.OR), entry=OuterRef("pk")).order_by("page")
    chosen = SearchEntry.objects.filter(document__in=ids).values(passage=Subquery(first.values("pk")[:1]))
    passages = Passage.objects.filter(pk__in=chosen).values_list("entry__document", "page", "text")
    return {
        pk: Snippet(0 if page == PROPERTIES_PAGE else page, mark_terms(text, terms))
        for pk, page, text in passages
    }


def mark_terms(text: str, terms: Sequence[Term]) -> list[tuple[str, bool]]:
    text = " ".join(text.split())
    pattern = re.compile("|".join(map(_pattern, terms)))
    folded = "".join(map(_fold_in_place, text))
    first = pattern.search(folded)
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
    """One character for one, so that a place in the folded text is the same place in the printed one."""
    return fold(character)[:1] or character


def _pattern(term: Term) -> str:
    words = term.spellings[0]
    body = r"[\W_]*".join(r"[^\w\s]?".join(word) if word.isdecimal() else word for word in words)
    first, last = (r"\d" if word.isdecimal() else r"[^\W\d_]" for word in (words[0], words[-1]))
    return f"(?<!{first}){body}" + (f"{last}*" if term.prefix else f"(?!{last})")
