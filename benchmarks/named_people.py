"""How much of the people named in a truth file is left in the examples that would be stored.

    python benchmarks/named_people.py DATA/fields [--quick]

An example is the summary of a PDF: its first lines and its metadata. People whom those do not print are not
counted. Whoever changes a rule reads no errors of the classes in SET_ASIDE.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchmarks import running
from benchmarks.running import few, progress
from core.text import name_key
from documents.privacy import summarise
from documents.reading import Reading, read_pdf

# The fields and columns that hold people. "claimant", "first_insured" and "advertiser" hold organisations.
PEOPLE = ("first_driver_name", "insured_name", "adjuster")
SET_ASIDE = ("summit-national--commission-statement--v1",)
WORD = re.compile(r"[^\W\d_]{2,}")


def read_people(folder: Path) -> dict[str, set[str]]:
    """The names in each file that has some."""
    people = defaultdict(set)
    for line in (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        truth = json.loads(line)
        for cells in (truth["fields"], *(row for rows in truth["tables"].values() for row in rows)):
            for name in PEOPLE:
                if cells.get(name):
                    people[truth["file"]].add(cells[name]["printed"])
    return people


def count_words(reading: Reading, names: Iterable[str]) -> Counter[str]:
    """How often the words of these names are "printed", and how often they are "left" in the summary.

    A word counts wherever it stands, so one that is also part of a company's name or of a street counts
    against redaction.
    """
    summary = summarise(reading)
    printed, left = (
        WORD.findall(name_key("\n".join((source.text, *(value for _, value in source.metadata)))))
        for source in (reading, summary)
    )
    whole = f" {' '.join(printed)} "
    parts = [WORD.findall(name_key(name)) for name in names]
    wanted = {word for words in parts if f" {' '.join(words)} " in whole for word in words}
    return Counter(printed=sum(w in wanted for w in printed), left=sum(w in wanted for w in left))


def measure(folder: Path) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for file, names in progress(few(sorted(read_people(folder).items()), 20), "reading"):
        counts[file.split("/")[0]] += count_words(read_pdf((folder / file).read_bytes()), names)
    return counts


def main() -> None:
    parser = running.parser(__doc__)
    parser.add_argument("folder", type=Path, help="truth.jsonl and the PDFs that it describes")
    counts = measure(parser.parse_args().folder)
    counts["all"] = sum(counts.values(), Counter())
    print("| class | words of names | left | recall |\n| --- | --- | --- | --- |")
    for name, count in counts.items():
        recall = 1 - count["left"] / max(count["printed"], 1)
        mark = " (set aside)" if name in SET_ASIDE else ""
        print(f"| {name}{mark} | {count['printed']} | {count['left']} | {recall:.1%} |")


if __name__ == "__main__":
    main()
