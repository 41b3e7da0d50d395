"""The CPU from upload to nothing left to do, beside another release and pdfplumber."""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pypdfium2

from benchmarks.running import progress, say
from benchmarks.speed.lab import Lab, children, cpu_seconds, ended_seconds, report, unpacked
from benchmarks.speed.throughput import matched_pages, plumber_seconds, result_seconds

FIELDS, MOST_TRIES, WARM_UP = 5, 25, 3
SEARCHED_PAGES = 20
SCHEDULE = "schedules/portaria174-2024_an.csv"
UNFINISHED = "core_job WHERE state <> 'failed'"
PRINTED = [
    ("date", r"\b\d\d[/.-]\d\d[/.-]\d{4}\b"),
    ("money", r"(?<![\d.,])\d[\d.,]*[.,]\d\d(?![\d.,/%-])"),
    ("text", r"(?<=[^\W\d]: )\w[\w ]{3,30}(?=\r)"),
    ("number", r"(?<=[^\W\d] )\d{2,9}(?=\s)"),
    ("text", r"(?<=[^\W\d]{3} )[^\W\d]{4,}(?=\r)"),
]
# For each document, the rows that show that a step was done.
OUTCOMES = {
    "results": "SELECT d.id, d.status, c.name FROM documents_document d"
    " LEFT JOIN models_registry_templateclass c ON c.id = d.template_class_id WHERE d.status <> 'queued'",
    "indexed pages": "SELECT e.document_id, p.page, p.text FROM documents_searchentry e JOIN"
    " documents_passage p ON p.entry_id = e.id WHERE e.coverage <> 'waiting' AND p.page > 0",
    "bundle checks": "SELECT id, CAST(bundle_starts AS text) FROM documents_document"
    " WHERE bundle_starts IS NOT NULL",
    "values": "SELECT document_id, name, value, flag, page, CAST(box AS text) FROM fields_value",
    "suggestions": "SELECT c.document_id, r.code FROM retention_record c JOIN retention_rule r"
    " ON r.id = c.suggested_id",
}


@dataclass
class Side:
    """What one release spent, and what it made of each file."""

    name: str
    seconds: dict = field(default_factory=dict)
    site_seconds: float = 0
    ocr_seconds: float = 0
    ids: dict = field(default_factory=dict)
    outcomes: dict = field(default_factory=dict)
    result_seconds: float = 0


def whole_way(lab):
    """Every other class was used for tuning, so the two halves are counted apart."""
    tuned = sorted({file.parent for file in lab.files})[::2]
    halves = {
        "classes used for tuning": [file for file in lab.sample if file.parent in tuned],
        "the other classes": [file for file in lab.sample if file.parent not in tuned],
    }
    against = lab.options.against
    earlier = _measure(against, Lab(lab.folder / "earlier", lab.options, unpacked(against, lab)), halves)
    today = _measure("this code", lab, halves)
    pages = dict(zip(today.ids, matched_pages(lab, today.ids.values()), strict=True))
    plumber = {half: plumber_seconds([(f, pages[f]) for f in files]) for half, files in halves.items()}

    print("  CPU ms a document")
    for name, parts in {**{half: [half] for half in halves}, "all": list(halves)}.items():
        count = sum(len(halves[half]) for half in parts)
        ours, theirs, bare = (
            sum(seconds[half] for half in parts) * 1000 / count
            for seconds in (today.seconds, earlier.seconds, plumber)
        )
        report(
            f"the whole way, {name} ({count} files)",
            f"{ours:.0f}, {ours / theirs:.2f} of {against}'s {theirs:.0f}; pdfplumber's text, {bare:.0f}",
        )
    each = 1000 / len(lab.sample)
    for side in (today, earlier):
        report(f"{side.name}: the site's part of that", f"{side.site_seconds * each:.1f}")
        report(f"{side.name}: Tesseract's part", f"{side.ocr_seconds * each:.1f}")
        quicker = sum(plumber.values()) / side.result_seconds
        report(
            f"{side.name}: the result alone",
            f"{side.result_seconds * each:.1f}, {quicker:.1f} times pdfplumber",
        )
    for step in OUTCOMES:
        ours, theirs = today.outcomes[step], earlier.outcomes[step]
        counts = [sum(map(len, made.values())) for made in (ours, theirs)]
        same = sum(ours[file] == theirs[file] for file in lab.sample)
        report(step, f"{counts[0]:,} and {against}'s {counts[1]:,}; the same for {same} files")


def _measure(name, lab, halves):
    """One worker serves every queue, so that no idle process is counted."""
    side, sampled = Side(name), {file.parent for file in lab.sample}
    examples = [file for file in lab.first_of_each_class(3) if file.parent in sampled or not lab.quick]
    say(f"{name}: learning {len(examples)} examples")
    lab.env["TRIAGEM_SPOT_CHECK_SHARE"] = "0"
    lab.run("schedule", "import", lab.options.folder.parent / SCHEDULE)
    lab.learn(examples)
    lab.skip_indexing()
    with lab.serve("--workers", 0) as site:
        taught = [file for file in lab.first_of_each_class(1) if file.parent in sampled]
        fields = Counter(_teach(lab, site, file) for file in progress(taught, f"{name}: teaching fields"))
        report(f"{name}: templates with {FIELDS} fields", f"{fields[FIELDS]} of {len(taught)}")
        with lab.start("worker") as worker:
            lab.upload_all(
                site, [*taught[:WARM_UP], lab.options.folder.parent / "awkward/not-rotated.pdf"], "warm"
            )
            lab.wait_while(UNFINISHED)
            side.ocr_seconds -= sum(map(ended_seconds, children(worker.pid)))
            for half, files in halves.items():
                say(f"{name}: {half}")
                before = [cpu_seconds(process.pid) for process in (site.process, worker)]
                side.ids |= {
                    f: one["id"] for f, one in zip(files, lab.upload_all(site, files, half), strict=True)
                }
                lab.wait_while(UNFINISHED)
                web = cpu_seconds(site.process.pid) - before[0]
                side.site_seconds += web
                side.seconds[half] = web + cpu_seconds(worker.pid) - before[1]
            side.ocr_seconds += sum(map(ended_seconds, children(worker.pid)))  # What the readers started.
    side.outcomes = {step: _by_file(lab.query(sql), side.ids) for step, sql in OUTCOMES.items()}
    _check(lab, side)
    say(f"{name}: the result alone")
    side.result_seconds = result_seconds(lab, lab.sample, "result")
    return side


def _teach(lab, site, file):
    """Teach values from an example's first page, of each type in turn, and count those that were taken.

    One that is printed many times is no field's value, and 409fd72 can take minutes to learn it.
    """
    with pypdfium2.PdfDocument(file) as pdf:
        pages = [page.get_textpage().get_text_range() for page in itertools.islice(pdf, SEARCHED_PAGES)]
    text = "\n".join(pages).lower()
    typed = [
        [
            (type, value)
            for value in dict.fromkeys(re.findall(form, pages[0]))
            if text.count(value.lower()) <= 3
        ]
        for type, form in PRINTED
    ]
    lessons = filter(None, itertools.chain(*itertools.zip_longest(*typed)))
    route, taken = f"/documents/{lab.upload(site, file)['id']}/fields", 0
    for number, (type, value) in enumerate(itertools.islice(lessons, MOST_TRIES)):
        status, _answer = site.api(
            lab.token, route, body={"name": f"field_{number}", "type": type, "value": value}
        )
        if (taken := taken + (status == 200)) == FIELDS:
            break
    return taken


def _by_file(rows, ids):
    found = defaultdict(set)
    for pk, *rest in rows:
        found[str(pk).replace("-", "")].add(tuple(rest))
    return {file: found[pk.replace("-", "")] for file, pk in ids.items()}


def _check(lab, side):
    """Stop unless every step was done for every file that it applies to."""
    assert not lab.query("SELECT kind, error FROM core_job"), lab.log.read_text()
    facts = lab.query(
        "SELECT d.id, d.status, d.page_count, (SELECT count(*) FROM fields_field f"
        " WHERE f.template_class_id = d.template_class_id) FROM documents_document d"
    )
    for file, ((status, pages, fields),) in _by_file(facts, side.ids).items():
        read = status != "unreadable"
        least = {
            "results": 1,
            "indexed pages": read,
            "bundle checks": read and pages > 1,
            "values": fields if status == "accepted" else 0,
            "suggestions": read,
        }
        for step, count in least.items():
            assert len(side.outcomes[step][file]) >= count, f"{side.name} left {file.name} without its {step}"
    assert any(row[1] for rows in side.outcomes["values"].values() for row in rows), "No value was found."
