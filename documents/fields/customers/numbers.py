"""Reading a typed CPF or CNPJ, and telling when two policy numbers are the same."""

import re

from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from core.errors import RefusedError
from core.taxpayers import is_taxpayer
from core.text import fold
from documents.fulltext.words import split_words

CPF, CNPJ = 11, 14
LONGEST = 40
MOST_LOST_ZEROS = 2

_LABEL = re.compile(r"^\W*(?:cpf|cnpj)(?:\W*cnpj)?(?![a-z])(?:\W*no?\b)?")
_THOUSANDS_MARK = re.compile(r"(?<=\d)\.(?=\d{3}(?!\d))")


@sensitive_variables()
def read_number(typed: str) -> str:
    """The normal form of a CPF or CNPJ, whatever its punctuation and its leading zeros."""
    bare = _bare(typed)
    if not bare or len(typed) > LONGEST or not any(map(str.isdigit, bare)):
        raise RefusedError("invalid_number", _("Type a CPF or a CNPJ. To find a name, use the search."))
    # Spreadsheets drop leading zeros, and banks' files add some.
    sizes = [size for size in (CPF, CNPJ) if len(bare) >= size - MOST_LOST_ZEROS]
    for number in (bare, *(bare.lstrip("0").zfill(size) for size in sizes)):
        if is_taxpayer(number):
            return number
    if len(bare) in (CPF, CNPJ):
        message = _("This is not a valid %(kind)s: its check digits do not fit. Look for a mistyped digit.")
        raise RefusedError("invalid_number", message % {"kind": kind_of(bare)})
    message = _("A CPF has 11 digits and a CNPJ has 14 characters, but this has %(count)d.")
    raise RefusedError("invalid_number", message % {"count": len(bare)})


def number_in(query: str) -> str:
    """The CPF or CNPJ that is the whole of a search, or "". Only one with all its digits counts."""
    return bare if len(query) <= LONGEST and is_taxpayer(bare := _bare(query)) else ""


def kind_of(number: str) -> str:
    return "CPF" if len(number) == CPF else "CNPJ"


def policy_keys(number: str) -> set[tuple[str, ...]]:
    """The keys of a policy number. Two numbers are the same if they share one.

    The keys ignore spacing and punctuation, or else the leading zeros of each part.
    """
    spellings = (_bare(number), _THOUSANDS_MARK.sub("", number))
    keys = {tuple(word.lstrip("0") or "0" for word in split_words(text)) for text in spellings}
    # "A emitir" and "0000" stand where there is no number yet.
    return {key for key in keys if any(word.isdigit() and word != "0" for word in key)}


def _bare(typed: str) -> str:
    return "".join(filter(str.isalnum, _LABEL.sub("", fold(typed)))).upper()
