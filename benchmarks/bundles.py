"""How many bundles are found, and how many single documents are flagged wrongly.

    python benchmarks/bundles.py DIR [SEED] [COUNT] [--quick]

DIR has one sub-folder of PDFs per class. Up to three files of each class, and at most half, teach the base.
The others are joined into COUNT bundles of each kind (two to four files), and up to 2 x COUNT of those with
several pages are checked alone. Files of more than 30 pages are not joined.
"""

import io
import random
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks.running import ARGUMENTS, QUICK, progress
from documents.bundles.detection import propose_starts
from documents.bundles.sheets import read_sheets
from documents.privacy import summarise
from documents.reading import read_pdf
from models_registry.layout.methods import MemoryBase

LONGEST_JOINED = 30


def page_count(path):
    with pdfium.PdfDocument(path) as document:
        return len(document)


def join(paths):
    starts, output = [], io.BytesIO()
    with pdfium.PdfDocument.new() as bundle:
        for path in paths:
            starts.append(len(bundle) + 1)
            with pdfium.PdfDocument(path) as part:
                bundle.import_pages(part)
        bundle.save(output)
    return output.getvalue(), starts


def lookup_in(taught):
    base, pages = MemoryBase(), []
    for label, path in progress(taught, "teaching"):
        if not (reading := read_pdf(path.read_bytes())).problem:
            base.add(len(pages), label, base.fingerprint(summarise(reading)))
            pages.append(reading.page_count)

    def lookup(summary):
        found = base.match(base.fingerprint(summary))
        return found, pages[found.candidates[0].example] if found.candidates else 0

    return lookup


def main(folder, seed=1, count=10 if QUICK else 50):
    chance = random.Random(seed)
    taught, tested = [], []
    for label, sub in enumerate(sorted(path for path in folder.iterdir() if path.is_dir())):
        files = sorted(sub.glob("*.pdf"))
        chance.shuffle(files)
        cut = min(3, len(files) // 2)
        taught += [(label, path) for path in files[:cut]]
        tested.append(files[cut:])
    pages = {path: page_count(path) for files in tested for path in files}
    short = [kept for files in tested if (kept := [p for p in files if pages[p] <= LONGEST_JOINED])]
    several = [files for files in short if len(files) > 1]
    singles = [path for path in pages if pages[path] > 1]
    mixed = [[chance.choice(f) for f in chance.sample(short, chance.randint(2, 4))] for _ in range(count)]
    same = [chance.sample(f, min(len(f), chance.randint(2, 4))) for f in chance.choices(several, k=count)]
    alone = chance.sample(singles, min(len(singles), 2 * count))
    cases = {
        "different classes": map(join, mixed),
        "same class": map(join, same),
        "single documents": ((path.read_bytes(), []) for path in alone),
    }
    bases = {"taught": lookup_in(taught), "empty": lookup_in([])}
    print("| files | base | number | flagged | exactly right |\n| --- | --- | --- | --- | --- |")
    for kind, files in cases.items():
        results = {name: [] for name in bases}
        for data, truth in progress(files, kind):
            sheets = read_sheets(data)
            for name, lookup in bases.items():
                starts = propose_starts(sheets, lookup)
                results[name].append((bool(starts), starts == truth))
        for name, rows in results.items():
            flagged, exact = sum(row[0] for row in rows), sum(row[1] for row in rows)
            print(f"| {kind} | {name} | {len(rows)} | {flagged} | {exact} |", flush=True)


if __name__ == "__main__":
    main(Path(ARGUMENTS[0]), *map(int, ARGUMENTS[1:]))
