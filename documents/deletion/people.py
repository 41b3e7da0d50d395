"""Finding the documents that mention a person."""

import re

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from core.errors import RefusedError
from documents.models import Document
from documents.search.engines import holding
from documents.search.index import INCOMPLETE
from documents.search.words import MOST_TERMS, Term, indexed_words, split_words, without_number_marks

SHORTEST, LONGEST = 3, 200
# A CPF and a CNPJ, in their printed groups. A new CNPJ may hold letters.
_TAXPAYERS = (r"(\d{3})(\d{3})(\d{3})(\d\d)", r"(\w{2})(\w{3})(\w{3})(\w{4})(\d\d)")


def person_terms(text: str, *, any_order: bool = False) -> list[Term]:
    """A name, a CPF, a CNPJ or an e-mail address, in each way that it may be printed."""
    words, bare = split_words(text), re.sub(r"[\W_]", "", text)
    if len(bare) < SHORTEST or len(text) > LONGEST or len(words) > MOST_TERMS or not words:
        raise RefusedError("invalid_person", _("Type one name, CPF, CNPJ or e-mail address."))
    spellings = [text, without_number_marks(text)]
    for pattern in _TAXPAYERS:
        if groups := re.fullmatch(pattern, bare):
            spellings += [bare, " ".join(groups.groups())]
    if any_order and bare.isalpha() and "@" not in text:
        return [Term(((word,),)) for word in dict.fromkeys(words)]
    return [Term(tuple(dict.fromkeys(map(split_words, spellings))))]


def documents_mentioning(terms: list[Term]) -> QuerySet[Document]:
    """Those in the bin too. The index leaves out source paths, where a folder often bears the name."""
    paths = Document.with_binned.exclude(source_path="").values_list("pk", "source_path")
    filed = [pk for pk, path in paths if _holds(indexed_words(path), terms)]
    return Document.with_binned.filter(Q(pk__in=holding(terms)) | Q(pk__in=filed)).order_by(
        "-uploaded_at", "pk"
    )


def unsearched_documents() -> QuerySet[Document]:
    """Those whose pages may hide a match."""
    return Document.with_binned.filter(search_entry__coverage__in=INCOMPLETE).order_by("-uploaded_at", "pk")


def _holds(words: str, terms: list[Term]) -> bool:
    return all(any(needle in words for needle in term.needles()) for term in terms)
