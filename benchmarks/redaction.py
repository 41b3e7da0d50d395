"""Recall and over-masking of the redactor on sentences with marked names.

    python benchmarks/redaction.py DATA/names/*.jsonl.gz [--swap DATA/names/gazette-acts.jsonl.gz] [--quick]

Each file is cut into blocks of consecutive sentences, and every second block is set aside: whoever changes a
rule reads only the errors of the others. With --swap, the marked names are also replaced by other people's.
"""

import gzip
import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import running
from benchmarks.running import few, progress
from documents.privacy import find_spans
from documents.privacy.words import Role, describe

BLOCK = 500
WORD = re.compile(r"[^\W\d_]{2,}")
PARTICLES = {"de", "da", "do", "das", "dos"}
CASES: dict[str, Callable[[str], str]] = {"as printed": str, "title case": str.title, "lower case": str.lower}


class Score(NamedTuple):
    recall: float
    over_masking: float


def read_rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def score(rows: Iterable[dict[str, Any]], recase: Callable[[str], str] = str) -> Score:
    """Count words of two letters or more; a name's word is found only if all of it is masked."""
    found = names = masked = others = 0
    for row in rows:
        persons = row["persons"]
        text = recase(row["text"])
        if len(text) != len(row["text"]):  # A ligature was expanded, so the marks no longer fit.
            text = row["text"]
        hidden = {at for start, end, _ in find_spans(text) for at in range(start, end)}
        for word in WORD.finditer(text):
            places = range(*word.span())
            if not any(start < word.end() and word.start() < end for start, end in persons):
                others += 1
                masked += not hidden.isdisjoint(places)
            elif word[0].lower() not in PARTICLES:
                names += 1
                found += hidden.issuperset(places)
    return Score(found / max(names, 1), masked / max(others, 1))


def divide(rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    parts: dict[str, list[dict[str, Any]]] = {"open": [], "set aside": []}
    for number, row in enumerate(rows):
        parts["set aside" if number // BLOCK % 2 else "open"].append(row)
    return parts


def swap_names(
    rows: list[dict[str, Any]], donors: list[dict[str, Any]], unlisted: bool = False, alone: bool = False
) -> Iterator[dict[str, Any]]:
    """Give each name's first word a donor's given name and the others surnames, in the same case.

    With `unlisted`, only words that no list of names holds are given. With `alone`, a name is one word.
    """
    people = [WORD.findall(row["text"][start:end]) for row in donors for start, end in row["persons"]]
    given, family = (
        [
            word
            for person in people
            for word in person[part]
            if word.lower() not in PARTICLES
            and (not unlisted or describe(word).role in (Role.UNKNOWN, Role.ORDINARY))
        ]
        for part in (slice(1), slice(1, None))
    )
    lots = random.Random(0)

    def swap(word: re.Match[str]) -> str:
        if word[0].lower() in PARTICLES:
            return word[0]
        other = lots.choice(family if word.start() else given)
        return other.upper() if word[0].isupper() else other.title()

    for row in rows:
        text, persons, place = "", [], 0
        for start, end in sorted(row["persons"]):
            text += row["text"][place:start]
            name = row["text"][start:end]
            name = WORD.sub(swap, re.split(r"[\s,.]", name)[0] if alone else name)
            persons.append((len(text), len(text) + len(name)))
            text, place = text + name, end
        yield {"text": text + row["text"][place:], "persons": persons}


def main() -> None:
    parser = running.parser(__doc__)
    parser.add_argument(
        "files", nargs="+", type=Path, help="gzipped lines of {text, persons: [[start, end]]}"
    )
    parser.add_argument("--swap", type=Path, metavar="FILE", help="a file like those, to take names from")
    options = parser.parse_args()
    print("| file | part | text | recall | over-masking |\n| --- | --- | --- | --- | --- |")
    for path in options.files:
        for part, rows in progress(divide(read_rows(path)).items(), path.name):
            rows = few(rows, 300)
            scores = {case: score(rows, recase) for case, recase in CASES.items()}
            if options.swap and options.swap != path:
                donors = divide(read_rows(options.swap))[part]
                scores["other names"] = score(swap_names(rows, donors))
                scores["unlisted names"] = score(swap_names(rows, donors, unlisted=True))
                scores["one unlisted word"] = score(swap_names(rows, donors, unlisted=True, alone=True))
            for text, (recall, over) in scores.items():
                print(f"| {path.name.split('.')[0]} | {part} | {text} | {recall:.1%} | {over:.1%} |")


if __name__ == "__main__":
    main()
