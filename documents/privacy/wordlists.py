"""Compile the lists of names and the dictionaries that redaction uses into one file.

hatch_build.py runs this module by itself, so it may import only `core.text`. The packages that hold the lists
are needed only then, in the versions that pyproject.toml pins.
"""

import json
from array import array
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any
from zlib import crc32

from core.text import name_key

COMPILED = Path(__file__).with_name("wordlists.bin")
NOTICES = COMPILED.with_suffix(".LICENSE")
DIGEST = "23ae9df7ad088136503cce56b1ee3cd5a3ad7fcb61db5784a33a9c5115ff24bb"
"""The SHA-256 of the only lists that this release accepts."""

PACKAGES = ("faker", "mimesis", "pyspellchecker")
# For each list of names: the locales of mimesis, and those of Faker, whose lists hold the commonest names.
NAMES = {
    "local": (("pt-br", "pt"), ()),
    "foreign": (("en", "es", "es-mx", "it", "de", "fr"), ()),
    "commonest": ((), ("pt_BR", "pt_PT")),
    "commonest foreign": ((), ("en_US", "en_GB", "es_MX")),
}
# The dictionaries count words in corpora of different sizes. These divisors bring them to the Portuguese one.
DICTIONARIES = {"pt": 1, "en": 4, "de": 1, "fr": 2}
HIGHEST_COUNT = 0xFFFF


class WordListsError(RuntimeError):
    """The lists at hand are not the ones that stored examples and training texts were redacted with."""


fold = name_key  # Its name in earlier releases.


def read_lists() -> bytes:
    """This release's lists: from the compiled file or, in a checkout that lacks it, from the packages."""
    if COMPILED.exists() and sha256(data := COMPILED.read_bytes()).hexdigest() == DIGEST:
        return data
    try:
        data = compile_lists()
    except ImportError as error:
        raise WordListsError(f"{COMPILED} is missing or damaged. Install Triagem again.") from error
    if (digest := sha256(data).hexdigest()) != DIGEST:
        raise WordListsError(
            f"The word lists have changed. Install the pinned versions of {', '.join(PACKAGES)}; or, to adopt"
            f" these lists, set DIGEST to {digest} and raise models_registry.base.PREPROCESSING."
        )
    return data


def write_lists() -> list[Path]:
    """Write the compiled file, and beside it the licences of its sources."""
    from importlib.metadata import distribution  # Slow to import, and only a build needs it.

    data = read_lists()
    if not COMPILED.exists() or COMPILED.read_bytes() != data:  # An editable install may be reading it.
        COMPILED.write_bytes(data)
    NOTICES.write_bytes(
        b"\n".join(
            f"{package}\n\n".encode() + file.read_binary()
            for package in PACKAGES
            for file in distribution(package).files or ()
            if file.name.startswith("LICENSE")
        )
    )
    return [COMPILED, NOTICES]


def compile_lists() -> bytes:
    """One line of JSON with each list's given names and surnames, then the table of words."""
    names = {}
    for title, (of_mimesis, of_faker) in NAMES.items():
        sources = [*map(_read_mimesis, of_mimesis), *map(_read_faker, of_faker)]
        names[title] = [
            sorted({word for source in sources for word in name_key(" ".join(source[part])).split()})
            for part in (0, 1)
        ]
    return json.dumps(names).encode() + b"\n" + _tabulate_words().tobytes()


def _read_faker(locale: str) -> tuple[Iterable[str], Iterable[str]]:
    provider = import_module(f"faker.providers.person.{locale}").Provider
    return provider.first_names, provider.last_names


def _read_mimesis(locale: str) -> tuple[Iterable[str], Iterable[str]]:
    """mimesis only draws names, so it is given a source of chance that notes what there is to draw from."""
    from mimesis import Gender, Locale, Person
    from mimesis.random import Random

    offered: list[Sequence[str]] = []

    class Noting(Random):
        def choice(self, seq: Any) -> Any:
            offered.append(seq)
            return seq[0]

    person = Person(Locale(locale), random=Noting())
    given: list[str] = []
    family: list[str] = []
    for gender in Gender:
        for draw, names in ((person.name, given), (person.surname, family)):
            draw(gender)
            names += offered[-1]
    return given, family


def _tabulate_words() -> "array[int]":
    """Each folded word as one sorted integer: its CRC-32, its highest count, and its count in Portuguese.

    As Python objects, the million words would take over 100 MB.
    """
    from spellchecker import SpellChecker

    highest: dict[int, int] = {}
    portuguese: dict[int, int] = {}
    for language, divisor in DICTIONARIES.items():
        for word, count in SpellChecker(language).word_frequency.items():
            digest = crc32(name_key(word).encode())
            highest[digest] = max(highest.get(digest, 0), min(count // divisor, HIGHEST_COUNT))
            if language == "pt":
                portuguese[digest] = max(portuguese.get(digest, 0), min(count, HIGHEST_COUNT))
    return array("Q", sorted(key << 32 | top << 16 | portuguese.get(key, 0) for key, top in highest.items()))
