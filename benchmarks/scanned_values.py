"""Values read from scans by rules that a born-digital document taught.

    python -m benchmarks.scanned_values LAYOUTS FIELDS CACHE [--each N] [--errors] [--from-scan] [--quick]

LAYOUTS is the folder of benchmarks/fields.py. FIELDS has a sub-folder of PDFs for each class, and
truth.jsonl. The document of a class with most values teaches. A seeded sample of the others is rasterised as
in benchmarks/scans.py, up to the last of the first two pages that holds a value. Values that are on neither
page are left out. The same values are also read from the originals. OCR's words are kept in the folder CACHE.
"""

import json
import random
import re
import zlib
from collections import Counter, defaultdict, namedtuple
from decimal import Decimal
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks import fields, running
from benchmarks.running import QUICK, few, progress
from benchmarks.scans import scan
from documents.fields import extraction
from documents.reading.boxes import from_json
from documents.reading.limits import OCR_SECONDS
from documents.reading.words import scanned_words, words

Example = namedtuple("Example", "file truth")  # Truth: {field: (type, as typed, normal form)}.

TAUGHT_PAGES, SCANNED_PAGES = 4, 2
# Their errors were not looked at while the method was developed.
SET_ASIDE = re.compile("loss-run--detailed|nubank|sales-tax|summit|wideorbit--invoice")


def kept(path, make):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(make())
    return json.loads(path.read_bytes())


def original(file, cache):
    numbers = list(range(1, min(len(pdfium.PdfDocument(file)), TAUGHT_PAGES) + 1))
    pages = kept(cache / "typed" / file.parent.name / file.name, lambda: words(file.read_bytes(), numbers))
    return dict(enumerate(map(from_json, pages), 1))


def rasterised(file, count, cache):
    def page(number):
        data = scan(file.read_bytes(), count, zlib.crc32(file.name.encode()))
        return scanned_words(data, number, 10 * OCR_SECONDS)

    folder = cache / "scanned" / file.parent.name
    return {n: from_json(kept(folder / f"{file.name}-{n}", lambda n=n: page(n))) for n in range(1, count + 1)}


def first_pages(example, pages):
    """The page on which each value first stands, if that is scanned."""
    places = {name: extraction.locate(pages, one[1], one[0]) for name, one in example.truth.items()}
    return {name: found[0].page for name, found in places.items() if found and found[0].page <= SCANNED_PAGES}


def normal(truth):
    """The sources write some sums of money without cents."""
    return f"{Decimal(truth['value']):.2f}" if truth["type"] == "money" else truth["value"]


def classes(options):
    """Yields each class's folder of origin, name and examples."""
    for name in few(filter(options.only.search, fields.CLASSES), 1):
        examples = fields.real_examples(options.layouts / name, options.cache / "layouts")
        yield "Layouts", name, [Example(options.layouts / name / one.name, one.truth) for one in examples]
    rows = defaultdict(list)
    for row in map(json.loads, (options.fields / "truth.jsonl").read_text().splitlines()):
        truth = {name: (one["type"], one["printed"], normal(one)) for name, one in row["fields"].items()}
        rows[row["file"].partition("/")[0]].append(Example(options.fields / row["file"], truth))
    for name in few(filter(options.only.search, rows), 1):
        yield "Fields, set aside" if SET_ASIDE.search(name) else "Fields", name, rows[name]


def teach(pages, truth):
    """Each field's rules and convention."""
    taught = {}
    for name, (type, printed, meant) in truth.items():
        convention = extraction.convention_of(type, printed) or extraction.infer_convention(type, pages)
        try:
            rules = [extraction.learn(pages, extraction.locate(pages, printed, type), type, name)]
        except extraction.NoAnchorError:
            rules = []
        taught[name] = (rules, convention or fields.answer_when_asked(type, printed, meant))
    return taught


def score(examples, options):
    """Yields (kind of copy, outcome, detail) for each value."""
    teacher, *rest = sorted(examples, key=lambda example: -len(example.truth))
    pages = original(teacher.file, options.cache)
    if options.from_scan:
        pages = rasterised(teacher.file, max(first_pages(teacher, pages).values(), default=1), options.cache)
    taught = teach(pages, teacher.truth)
    rest = [example for example in rest if example.truth.keys() & taught]
    random.Random(0).shuffle(rest)
    for example in rest[: options.each]:
        typed = original(example.file, options.cache)
        where = {name: page for name, page in first_pages(example, typed).items() if name in taught}
        scanned = rasterised(example.file, max(where.values(), default=0), options.cache)
        for name in where:
            (rules, convention), (type, _printed, wanted) = taught[name], example.truth[name]
            for kind, pages in (("original", typed), ("scan", scanned)):
                needed = {number: pages[number] for number in extraction.pages_needed(rules, len(pages))}
                found = extraction.extract(rules, needed, type, convention)
                outcome = (
                    "flagged"
                    if found.flag
                    else "right"
                    if found.value.casefold() == wanted.casefold()
                    else "wrong"
                )
                yield (
                    kind,
                    outcome,
                    f"{name} in {example.file.name}: {wanted!r}, {found.printed!r} {found.flag}",
                )


def report(name, counts):
    total = sum(count for (kind, _outcome), count in counts.items() if kind == "scan")
    shares = (
        f"{kind}: "
        + " ".join(f"{one} {counts[kind, one] / max(total, 1):6.1%}" for one in ("right", "flagged", "wrong"))
        for kind in ("scan", "original")
    )
    print(f"{name:46} {total:4}  {'  '.join(shares)}", flush=True)


def main():
    parser = running.parser(__doc__)
    for folder in ("layouts", "fields", "cache"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--each", type=int, default=2 if QUICK else 4, help="the scans of each class")
    parser.add_argument("--errors", action="store_true", help="list what is not right")
    parser.add_argument("--only", type=re.compile, default="", help="a pattern for the classes' names")
    parser.add_argument("--from-scan", action="store_true", help="teach from a scan too")
    options = parser.parse_args()
    totals = defaultdict(Counter)
    for group, name, examples in progress(classes(options), "classes"):
        counts = Counter()
        for kind, outcome, detail in score(examples, options):
            counts[kind, outcome] += 1
            if options.errors and outcome != "right":
                print(f"    {kind} {outcome} {detail}")
        report(name, counts)
        totals[group] += counts
    for group, counts in totals.items():
        report(group, counts)
    report("All", sum(totals.values(), Counter()))


if __name__ == "__main__":
    main()
