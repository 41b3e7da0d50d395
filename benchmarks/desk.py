"""Values on documents with other people's truth: one lesson, and the loop of a real desk.

    python benchmarks/desk.py DIR [--cache FOLDER] [--orders N] [--errors] [--only PATTERN] [--quick]

DIR has a sub-folder of PDFs for each class, and truth.jsonl. The document with most values comes first, and
its values are typed as printed. In the desk loop the others follow in turn: a flagged value is asked, and its
true value typed, which teaches; a wrong one is silent, and nobody corrects it. With --orders, the loop is run
on N shuffled orders instead.
"""

import json
import random
import re
from collections import Counter, defaultdict, namedtuple
from contextlib import suppress
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks import running
from benchmarks.running import few, progress
from documents.fields import extraction
from documents.reading.boxes import from_json
from documents.reading.words import words

Example = namedtuple("Example", "name pages truth")

PAGES = 20
# Reported apart. docs/methods/field-extraction.md says how far they are still unseen.
SET_ASIDE = (
    "longlistbench--loss-run--detailed",
    "nubank--nota-de-corretagem--v1",
    "philadelphia--sales-tax-by-sector--v2006",
    "summit-national--commission-statement--v1",
    "wideorbit--invoice--portrait",
)


def read_pages(file, kept):
    if kept and kept.exists():
        content = kept.read_bytes()
    else:
        content = words(file.read_bytes(), list(range(1, min(len(pdfium.PdfDocument(file)), PAGES) + 1)))
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(content)
    return {number: from_json(page) for number, page in enumerate(json.loads(content), 1)}


class Taught:
    """A field as the product keeps it."""

    def __init__(self, name, type, convention):
        self.name, self.type, self.convention = name, type, convention
        self.rules, self.answered = [], []

    def teach(self, example):
        printed = example.truth[self.name]["printed"]
        if not (places := extraction.locate(example.pages, printed, self.type)):
            return
        self.answered.append((example, extraction.Answer(self.truth(example), [])))
        with suppress(extraction.NoAnchorError):
            self.rules.append(extraction.learn(example.pages, places, self.type, self.name))
        for known, answer in self.answered:
            untried = self.rules[len(answer.outcomes) :]
            answer.outcomes.extend(
                extraction.try_rules(untried, known.pages, self.type, self.convention, answer.value)
            )

    def truth(self, example):
        try:
            return extraction.parse_value(self.type, example.truth[self.name]["printed"], self.convention)
        except extraction.InvalidValueError:
            return example.truth[self.name]["value"]

    def read(self, example):
        evidence = extraction.Evidence([answer for _, answer in self.answered])
        found = extraction.extract(self.rules, example.pages, self.type, self.convention, evidence)
        right = found.value and found.value.casefold() == self.truth(example).casefold()
        return "asked" if found.flag else "right" if right else "wrong", found


def run(examples, convention, answering):
    """Yields (outcome, found, true value, where) for each value after the first document's."""
    first, *rest = examples
    for name, known in first.truth.items():
        field = Taught(name, known["type"], convention)
        field.teach(first)
        for example in (example for example in rest if name in example.truth):
            outcome, found = field.read(example)
            yield outcome, found, field.truth(example), f"{name} in {example.name}"
            if outcome == "asked" and answering:
                field.teach(example)


def shares(counts):
    return "  ".join(
        f"{kind} {counts[kind] / max(counts.total(), 1):6.1%}" for kind in ("right", "asked", "wrong")
    )


def main():
    parser = running.parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the pages' words here")
    parser.add_argument("--orders", type=int, default=0)
    parser.add_argument("--errors", action="store_true", help="list what the desk loop does not get right")
    parser.add_argument("--only", default="", help="a pattern for the classes' names")
    options = parser.parse_args()
    classes = defaultdict(list)
    for row in map(json.loads, (options.folder / "truth.jsonl").read_text().splitlines()):
        classes[row["file"].partition("/")[0]].append(row)
    totals, bands, offered = defaultdict(Counter), defaultdict(Counter), Counter()
    for name in progress(few(filter(re.compile(options.only).search, classes), 3), "classes"):
        examples = [
            Example(
                Path(row["file"]).name,
                read_pages(
                    options.folder / row["file"], options.cache and options.cache / f"{row['file']}.json"
                ),
                row["fields"],
            )
            for row in sorted(classes[name], key=lambda row: -len(row["fields"]))
        ]
        convention = "br" if "corretagem" in name else "en"
        orders = [random.Random(seed).sample(examples, len(examples)) for seed in range(options.orders)]
        lesson = Counter(outcome for outcome, *_ in run(examples, convention, False) if not orders)
        loop = Counter()
        for order in orders or [examples]:
            for outcome, found, truth, where in run(order, convention, True):
                loop[outcome] += 1
                if found.value:
                    bands[max(edge for edge in (0.9, 0.95, 0.98) if found.confidence >= edge)][outcome] += 1
                else:
                    offered[truth.casefold() in [one.value.casefold() for one in found.candidates]] += 1
                if options.errors and outcome != "right":
                    print(f"    {outcome} {where}: {truth!r}, read {found.printed!r} {found.flag}")
        for group in (name, "Set aside" if name in SET_ASIDE else "Developed on", "All"):
            totals[group, "lesson"] += lesson
            totals[group, "loop"] += loop
    for group in sorted({group for group, _ in totals}, key=lambda group: (group not in classes, group)):
        lesson, loop = totals[group, "lesson"], totals[group, "loop"]
        first = f"one lesson: {shares(lesson)}  " if lesson else ""
        print(f"{group:46} {loop.total():4}  {first}desk loop: {shares(loop)}")
    for edge, counts in sorted(bands.items()):
        print(f"Confidence from {edge}: {counts['right']} right of {counts.total()}")
    print(f"The true value was among the candidates of {offered[True]} of {offered.total()} questions")


if __name__ == "__main__":
    main()
