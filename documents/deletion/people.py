"""Finding the documents that mention a person."""

import re

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from core.errors import RefusedError
from documents.fulltext.engines import holding
from documents.fulltext.index import not_fully_indexed
from documents.fulltext.words import MOST_TERMS, Term, as_term, holds_terms, indexed_words, split_words
from documents.mail.standing import messages_holding, unsearched_messages
from documents.models import Document

SHORTEST, LONGEST = 3, 200
# A CPF and a CNPJ, in their printed groups. A new CNPJ may hold letters.
_TAXPAYERS = (r"(\d{3})(\d{3})(\d{3})(\d\d)", r"(\w{2})(\w{3})(\w{3})(\w{4})(\d\d)")


def person_terms(text: str, *, any_order: bool = False) -> list[Term]:
    """Make search terms of a name, a CPF, a CNPJ or an e-mail address, in each way it may be printed."""
    words, bare = split_words(text), re.sub(r"[\W_]", "", text)
    if len(bare) < SHORTEST or len(text) > LONGEST or len(words) > MOST_TERMS or not words:
        raise RefusedError("invalid_person", _("Type one name, CPF, CNPJ or e-mail address."))
    if any_order and bare.isalpha() and "@" not in text:
        names = [term.spellings for term in map(as_term, text.split()) if term.spellings]
        return list(dict.fromkeys(Term(((word,), *others)) for typed, *others in names for word in typed))
    return [in_every_spelling(as_term(text))]


def in_every_spelling(term: Term) -> Term:
    """Add to a term that is a CPF or a CNPJ its bare spelling and its printed groups."""
    bare, spellings = "".join(term.spellings[0]), list(term.spellings)
    for pattern in _TAXPAYERS:
        if groups := re.fullmatch(pattern, bare):
            spellings += map(split_words, (bare, " ".join(groups.groups())))
    return Term(tuple(dict.fromkeys(spellings)), term.prefix)


def documents_mentioning(terms: list[Term]) -> QuerySet[Document]:
    """Find the documents, in the bin too, that hold the terms. Source paths count: folders bear names.

    A message counts if one of its attachments does, since its original holds that file.
    """
    # An entry from before an upgrade lacks its path until a job has come to it.
    earlier = Document.with_binned.filter(search_entry__properties_due=True).exclude(source_path="")
    paths = earlier.values_list("pk", "source_path")
    filed = [pk for pk, path in paths if holds_terms(indexed_words(path), terms)]
    found = Q(pk__in=holding([term.with_paths() for term in terms])) | Q(pk__in=filed)
    found |= Q(pk__in=messages_holding(Document.with_binned.filter(found)).values("pk"))
    return Document.with_binned.filter(found).order_by("-uploaded_at", "pk")


def unsearched_documents() -> QuerySet[Document]:
    """The documents whose pages or attachments are not all indexed, and so may hide a match."""
    return Document.with_binned.filter(not_fully_indexed() | unsearched_messages()).order_by(
        "-uploaded_at", "pk"
    )
