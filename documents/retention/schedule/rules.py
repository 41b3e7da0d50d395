"""Finding rules."""

from collections.abc import Iterable

from django.db.models import QuerySet

from core.text import fold
from documents.retention.models import Rule


def usable_rules() -> QuerySet[Rule]:
    """The rules that a record can be given: no headings, and none of a retired edition."""
    return Rule.objects.filter(heading=False, edition__retired=False).select_related("edition")


def search_rules(query: str, limit: int = 20) -> list[Rule]:
    return rank_rules(usable_rules(), query)[:limit]


def rank_rules(rules: Iterable[Rule], query: str) -> list[Rule]:
    """The rules that hold every word: by code first, then by subject, by full path and by scope note.

    A schedule has hundreds of rules, and SQLite cannot ignore accents, so this is done here.
    """
    words = fold(query).split()
    phrase = " ".join(words)
    ranked = []
    for rule in rules:
        code = fold(rule.code)
        fits = [code == phrase, code.startswith(phrase)]
        for text in (rule.subject, rule.full_path, f"{rule.full_path} {rule.scope_note}"):
            folded = f"{code} {fold(text)}"
            fits.append(all(word in folded for word in words))
        if any(fits):
            ranked.append((fits.index(True), rule))
    return [rule for _, rule in sorted(ranked, key=lambda pair: pair[0])]
