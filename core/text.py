"""Small text helpers with no Django in them."""

import re
import unicodedata

# Controls, line breaks, lone surrogates, and the overrides that can make "fdp.exe" read as "exe.pdf".
_UNSTORABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKS = re.compile("[\u0300-\u036f]")


def storable(text: str) -> str:
    """One line that SQLite, PostgreSQL and a header all accept."""
    return unicodedata.normalize("NFC", _UNSTORABLE.sub(" ", text)).strip()


def fold(text: str) -> str:
    """Lower case without accents, for comparing."""
    return _MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold()
