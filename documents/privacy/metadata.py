"""Prepare a PDF's metadata for redaction."""

import re
from collections.abc import Iterable, Iterator, Sequence

from documents.privacy.finder import Search
from documents.privacy.spans import Span
from documents.privacy.vocabulary import ORGANISATIONS
from documents.privacy.words import FIXED, INITIAL, NAME, PARTICLE, Words

STANDARD_KEYS = ("Author", "Title", "Subject", "Keywords", "Producer", "Creator")
SOFTWARE_KEYS = ("producer", "creator")
_PERSON_KEY = re.compile(
    r"author|autor|(?:modified|saved|created)[ _]?by|manager|owner|signer|user", re.IGNORECASE
)
_DATE_KEY = re.compile(r"date|^(?:created|modified|lastsaved)$|timestamp", re.IGNORECASE)
_MOMENT = re.compile(
    r"""(?<![\d.])(?:
        D:\d{8,14}(?:Z|[+-]\d\d'?\d\d'?)?
      | (?:19|20)\d\d[-/.]\d\d[-/.]\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?
      | \d\d?/\d\d?/\d\d(?:\d\d)? | \d\d[-.]\d\d[-.](?:19|20)\d\d
      | \d\d?(?:\ de)?\ (?:jan|fe[vb]|mar|a[bp]r|ma[iy]|ju[nl]|ago|aug|se[tp]|o[uc]t|nov|de[zc])
        \w{0,6}(?:\ de)?\ \d{4}
      | \d\d?:\d\d(?::\d\d)?(?:\ ?[AP]M)?
    )(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
# File names run words together: ApoliceJoaoSilva.pdf.
_CAMEL_WORD = re.compile(r"([^\W\d_](?:(?<![a-zà-ÿ])[A-ZÀ-Þ]|[^\W\d_A-ZÀ-Þ]|[\u0300-\u036f])*)")
# Long enough for any version, too short for a CPF or a telephone number.
_VERSION = re.compile(r"(?<![\d.-])\d{1,5}(?:\.\d{1,5}){0,4}(?!\.?\d|-\d\d)")


def names_author(key: str) -> bool:
    return bool(_PERSON_KEY.search(key))


def search_metadata(
    metadata: Iterable[tuple[str, str]], added: Sequence[str], released: Sequence[str]
) -> Iterator[tuple[str, Search]]:
    """Start a search in each entry that is not a date."""
    for key, value in metadata:
        if names_author(key):
            words = Words(value)
            yield key, Search(words, added, released, _whole_author(words))
        elif not _DATE_KEY.search(key) and (text := " ".join(_MOMENT.sub(" ", value).split())):
            words = Words(text) if key.lower() in SOFTWARE_KEYS else Words(text, _CAMEL_WORD)
            search = Search(words, added, released)
            if key.lower() in SOFTWARE_KEYS:
                search.people = [span for span in search.people if not _is_product(text, span)]
            yield key, search


def without_versions(text: str, spans: Iterable[Span]) -> list[Span]:
    """Spare version numbers, which tell one generator of a template from the next."""
    versions = {at for match in _VERSION.finditer(text) for at in range(*match.span())}
    return [span for span in spans if span.kind != "digits" or span.start not in versions]


def _whole_author(words: Words) -> list[Span]:
    """Take an author of unlisted words for a person, unless it reads as a company, office or account."""
    run = [word for word in words.items if word.role not in (PARTICLE, INITIAL)]
    if len(run) < 2 or any(word.role is FIXED or word.key in ORGANISATIONS for word in run):
        return []
    if "@" in words.text or sum(word.weight for word in run) < len(run) * 0.85:
        return []
    return [Span(words.starts[0], words.ends[-1], "name")]


def _is_product(text: str, span: Span) -> bool:
    """Whether a find is a program's name. Here a person needs a listed name or a word such as "by"."""
    if (
        text[max(0, span.start - 12) : span.start]
        .lower()
        .endswith(("by ", "por ", "to ", "para ", ": ", "(", "- "))
    ):
        return False
    run = Words(text[span.start : span.end]).items
    return len(run) < 2 or not any(word.role is NAME and word.weight > 1.5 for word in run)
