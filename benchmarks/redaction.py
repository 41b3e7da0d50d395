"""Recall and over-masking of the redactor on sentences with marked names.

python benchmarks/redaction.py DATA/names/*.jsonl.gz
"""

import argparse
import gzip
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from documents.privacy import find_spans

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="+", type=Path, help="gzipped lines of {text, persons: [[start, end]]}"
    )
    print("| file | text | recall | over-masking |\n| --- | --- | --- | --- |")
    for path in parser.parse_args().files:
        rows = read_rows(path)
        for case, recase in CASES.items():
            recall, over = score(rows, recase)
            print(f"| {path.name.split('.')[0]} | {case} | {recall:.1%} | {over:.1%} |")


if __name__ == "__main__":
    main()
