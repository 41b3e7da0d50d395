"""Word lists, read on first use from the data files of mimesis, Faker and pyspellchecker.

None of them is imported: Faker is slow to import, and as Python objects the million dictionary words
would take over 100 MB.
"""

import ast
import gzip
import json
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

LOCAL_NAMES = ("pt-br", "pt")
FOREIGN_NAMES = ("en", "es", "es-mx", "it", "de", "fr")
# The dictionaries count words in corpora of different sizes. These divisors bring them to the Portuguese one.
DICTIONARIES = {"pt": 1, "en": 4, "de": 1, "fr": 2}


class Names(NamedTuple):
    given: frozenset[str]
    family: frozenset[str]


def fold(text: str) -> str:
    """Drop case and accents."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text).casefold().replace("ı", "i")
    return "".join(char for char in parts if unicodedata.category(char) not in ("Mn", "Cf"))


@cache
def load_names(locales: tuple[str, ...]) -> Names:
    given: list[str] = []
    family: list[str] = []
    for locale in locales:
        person = json.loads((_folder_of("mimesis") / "datasets" / locale / "person.json").read_bytes())
        given += person["names"]["female"] + person["names"]["male"]
        family += person["surnames"]
    return Names(*(frozenset(map(fold, " ".join(names).split())) for names in (given, family)))


@cache
def load_commonest_names() -> Names:
    """Faker's short lists for Brazil and Portugal hold the names that most people have."""
    found: dict[str, set[str]] = {"first": set(), "last": set()}
    for locale in ("pt_BR", "pt_PT"):
        source = _folder_of("faker") / "providers" / "person" / locale / "__init__.py"
        for node in ast.walk(ast.parse(source.read_bytes())):
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if "_names" in name:
                    texts = [str(item.value) for item in ast.walk(value) if isinstance(item, ast.Constant)]
                    found[name.split("_")[0]].update(fold(" ".join(texts)).split())
    return Names(frozenset(found["first"]), frozenset(found["last"]))


def frequency_of(key: str) -> int:
    """A folded word's highest count in any dictionary: 0 if it is in none, about 50 if it is rare."""
    table, digest = _load_dictionaries(), crc32(key.encode("utf-8", "replace"))
    entry = table[bisect_left(table, (digest + 1) << 32) - 1]
    return entry & 0xFFFFFFFF if entry >> 32 == digest else 0


@cache
def _load_dictionaries() -> memoryview:
    """Every word as one sorted integer: its CRC-32 above its count."""
    import numpy as np  # Commands that never redact should not wait for it.

    parts = []
    for language, divisor in DICTIONARIES.items():
        for fields in _read_dictionary(language):
            digests = np.fromiter(map(crc32, fields[::2]), np.uint64)
            counts = np.fromstring(b" ".join(fields[1::2]), np.uint64, sep=" ")
            parts.append(digests << np.uint64(32) | counts // np.uint64(divisor))
    table = np.concatenate(parts)
    table.sort()
    return table.data


def _read_dictionary(language: str) -> Iterator[list[bytes]]:
    """Folded words and their counts, alternating, a block at a time. The JSON has one entry a line."""
    plain = bytes(ord(k) if len(k := fold(chr(n))) == 1 and k.isascii() else n for n in range(256))
    with gzip.open(_folder_of("spellchecker") / "resources" / f"{language}.json.gz") as file:
        while block := file.read(1 << 16) + file.readline():
            latin = block.decode().replace("ß", "ss").encode("latin-1", "replace")
            yield latin.translate(plain.replace(b":", b" "), b'{}", ').split()


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"Redaction needs the word lists of the package {package}.", name=package)
    return Path(spec.origin).parent
