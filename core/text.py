"""Small text helpers with no Django in them."""

import re
import unicodedata
from functools import lru_cache

# Controls, line breaks, lone surrogates, and the overrides that can make "fdp.exe" read as "exe.pdf".
_UNSTORABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKS = re.compile("[\u0300-\u036f]")


def storable(text: str) -> str:
    """Make a text one line that SQLite, PostgreSQL and an HTTP header all accept."""
    return unicodedata.normalize("NFC", _UNSTORABLE.sub(" ", text)).strip()


def fold(text: str) -> str:
    """Lower case without accents, for comparing."""
    return text.lower() if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def name_key(text: str) -> str:
    """Fold, and drop what can hide a name from a list: invisible characters and other scripts' marks."""
    if (folded := fold(text)).isascii():
        return folded
    return "".join(c for c in folded.replace("ı", "i") if unicodedata.category(c) not in ("Mn", "Cf"))


def aligned_key(text: str) -> str:
    """Lower case, without accents and with plain dashes. Unlike `fold`, it keeps each character's index."""
    return text.lower() if text.isascii() else re.sub(r"[^ -~]", lambda char: _plain(char[0]), text).lower()


@lru_cache(maxsize=4096)
def _plain(char: str) -> str:
    return "-" if char in "‐‑‒–—−\xad" else unicodedata.normalize("NFKD", char)[0].lower()[0]
