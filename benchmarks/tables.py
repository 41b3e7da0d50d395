"""Table extraction, taught by typing the first two rows of one document of each class.

    python benchmarks/tables.py DIR [--rows N] [--cache FOLDER] [--errors] [--set-aside] [--quick]
    python benchmarks/tables.py --generated COUNT [--rows N] [--errors] [--quick]

DIR has one sub-folder of PDFs per class, and their tables in truth.jsonl. The document with most values
teaches, and the others are read. A true row is whole if it comes out in order with every known cell right.
An extra row is one that resembles no true row. A silent table has either fault and no flag.
"""

import json
from collections import Counter, defaultdict
from decimal import Decimal
from itertools import islice
from pathlib import Path
from statistics import mean

import pypdfium2 as pdfium

from benchmarks import running
from benchmarks.running import QUICK, progress
from documents.fields.extraction import NoAnchorError
from documents.fields.extraction.tables import Column, RowsNotFoundError, learn_table, read_table
from documents.reading.boxes import from_json
from documents.reading.words import words

# Not looked at while the method was developed.
SET_ASIDE = {
    "longlistbench--loss-run--detailed",
    "nubank--nota-de-corretagem--v1",
    "philadelphia--sales-tax-by-sector--v2006",
    "summit-national--commission-statement--v1",
    "wideorbit--invoice--portrait",
}


def read_pages(file, cache):
    kept = cache and cache / file.parent.name / f"{file.name}.json"
    if kept and kept.exists():
        content = kept.read_bytes()
    else:
        data = file.read_bytes()
        content = words(data, list(range(1, len(pdfium.PdfDocument(data)) + 1)))
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(content)
    return {number: from_json(page) for number, page in enumerate(json.loads(content), 1)}


def in_order(truth, found, alike):
    """The pairs of the longest common subsequence."""
    best = [()] * (len(found) + 1)
    for i, true in enumerate(truth):
        above, best = best, [()]
        for j, row in enumerate(found):
            best.append((*above[j], (i, j)) if alike(true, row) else max(best[j], above[j + 1], key=len))
    return best[-1]


def score(name, truth, table, errors):
    """Truth is a list of {column: value}, without the cells that are unknown."""
    found = [{column: cell.value for column, cell in row.cells.items()} for row in table.rows]

    def right(true, row):
        return [row[column] == value for column, value in true.items() if column in row]

    whole = in_order(truth, found, lambda true, row: all(right(true, row)))
    near = in_order(truth, found, lambda true, row: mean(right(true, row) or [0]) >= 0.5)
    extra = len(found) - len(near)
    faulty = len(whole) < len(truth) or extra > 0
    if errors and faulty:
        print(f"  {name}: flag {table.flag!r}")
        for label, rows, side in (("lost", truth, 0), ("got ", found, 1)):
            for at in sorted(set(range(len(rows))) - {pair[side] for pair in whole})[:4]:
                print(f"    {label} {at + 1}: {list(rows[at].values())}")
    return Counter(
        tables=1,
        rows=len(truth),
        whole=len(whole),
        extra=extra,
        flagged=bool(table.flag),
        silent=faulty and not table.flag,
    )


def measure(teacher, columns, typed, others, convention, errors):
    """`others` yields each document's name, pages and true rows."""
    try:
        rules = [learn_table(teacher, columns, typed)]
    except (RowsNotFoundError, NoAnchorError) as error:
        print(f"  not taught: {error}")
        rules = []
    counts = Counter()
    for name, pages, truth in others:
        counts.update(score(name, truth, read_table(rules, pages, columns, convention), errors))
    return counts


def normal(cell):
    """Some sources give an amount without its cents."""
    return f"{Decimal(cell['value']):.2f}" if cell["type"] == "money" else cell["value"]


def real_classes(args):
    classes = defaultdict(list)
    for line in (args.dir / "truth.jsonl").read_text().splitlines():
        document = json.loads(line)
        for table in document["tables"]:
            classes[document["file"].split("/")[0], table].append(document)
    for (name, table), documents in sorted(classes.items()):
        if (name in SET_ASIDE) != args.set_aside:
            continue
        first, *rest = sorted(documents, key=lambda document: -len(document["fields"]))
        taught = first["tables"][table][: args.rows]
        columns = list({Column(key, cell["type"]): None for row in taught for key, cell in row.items()})
        typed = [[row.get(column.name, {}).get("printed", "") for column in columns] for row in taught]
        others = (
            (
                document["file"],
                read_pages(args.dir / document["file"], args.cache),
                [{key: normal(cell) for key, cell in row.items()} for row in document["tables"][table]],
            )
            for document in rest
        )
        teacher = read_pages(args.dir / first["file"], args.cache)
        yield (
            name,
            measure(teacher, columns, typed, others, "br" if "corretagem" in name else "en", args.errors),
        )


def generated_classes(args):
    from tests.documents.fields.extraction.tables.generator import make_document, make_template

    for seed in range(args.first, args.first + args.generated):
        template = make_template(seed)
        teacher, *rest = (make_document(template, number) for number in range(4))
        others = ((f"{seed}/{n} {template}", one.pages, one.values) for n, one in enumerate(rest, 1))
        yield (
            "",
            measure(teacher.pages, template.columns, teacher.printed[: args.rows], others, "br", args.errors),
        )


def report(name, counts):
    print(
        f"{name:<50} {counts['rows']:>6} rows  {counts['whole'] / counts['rows']:>6.1%} whole"
        f"  {counts['extra']:>3} extra"
        f"  {counts['tables']:>4} tables  {counts['flagged']:>3} flagged  {counts['silent']:>3} silent"
    )


def main():
    parser = running.parser(__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("dir", type=Path, nargs="?")
    source.add_argument("--generated", type=int, help="this many generated templates")
    parser.add_argument("--first", type=int, default=0, help="the first generated template's seed")
    parser.add_argument("--rows", type=int, choices=(1, 2), default=2, help="how many rows teach")
    parser.add_argument("--cache", type=Path, help="keep the pages' words here")
    parser.add_argument("--errors", action="store_true", help="show the rows that differ")
    parser.add_argument("--set-aside", action="store_true", help="only the classes kept out of development")
    args = parser.parse_args()
    total, shares = Counter(), []
    classes = generated_classes(args) if args.generated else real_classes(args)
    for name, counts in progress(islice(classes, 2 if QUICK else None), "classes"):
        if name:
            report(name, counts)
        total.update(counts)
        shares.append(counts["whole"] / counts["rows"])
    report("All", total)
    print(f"Rows whole, mean over {len(shares)} classes: {mean(shares):.1%}")


if __name__ == "__main__":
    main()
