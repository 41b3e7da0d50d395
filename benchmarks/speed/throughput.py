"""From stored uploads to results."""

import itertools
import json
import statistics
import time
from contextlib import ExitStack

import pdfplumber
import pypdfium2

from benchmarks.running import progress
from benchmarks.speed.lab import cpu_seconds, report, timed
from documents.samples import make_sample

ROUNDS, WARM_UP = 3, 48
READING = "core_job WHERE kind = 'read' AND not_before < '2900-01-01'"


def workers(lab):
    """Running workers take the files against three examples a class. Each round uploads new copies."""
    lab.learn(lab.first_of_each_class(3))
    rounds = {1: [], 2: []}
    for copy, count in enumerate(progress([1, 2] * (1 if lab.quick else ROUNDS), "rounds")):
        ids = _store(lab, lab.sample, copy)
        rounds[count].append(_work(lab, count)[0])
    one, two = (statistics.median(rounds[count]) for count in (1, 2))
    work = list(zip(lab.sample, matched_pages(lab, ids), strict=True))
    plumber, pdfium = plumber_seconds(work), timed(_with_pdfium, work, clock=time.process_time)

    each = 1000 / len(lab.sample)
    report("pdfplumber alone", f"{plumber * each:.1f} ms a document")
    report("PDFium alone", f"{pdfium * each:.1f} ms, {plumber / pdfium:.1f} times faster")
    report("one worker, by the clock", f"{one * each:.1f} ms, {plumber / one:.1f} times faster")
    report("two workers", f"{two * each:.1f} ms, {one / two:.2f} times one")


def result_seconds(lab, files, copy):
    """The CPU that one running worker and its reader spend on the results of stored uploads."""
    _store(lab, files, copy)
    return _work(lab, 1)[1]


def matched_pages(lab, ids):
    """For each document, the pages that its result was read from."""
    stored = dict(
        lab.query("SELECT CAST(document_id AS text), CAST(reading AS text) FROM documents_extraction")
    )
    readings = [json.loads(stored.get(pk) or stored[pk.replace("-", "")]) for pk in ids]
    return [sorted({line[1] for line in reading["lines"]}) or [1] for reading in readings]


def plumber_seconds(work):
    """The CPU that pdfplumber spends on the text of these pages of each file."""
    started = time.process_time()
    for file, pages in progress(work, "pdfplumber"):
        with pdfplumber.open(file, pages=pages) as pdf:
            for page in pdf.pages:
                page.extract_text()
    return time.process_time() - started


def long_file(lab):
    """Both files of a pair begin with the same ten pages."""
    lab.learn(lab.first_of_each_class(3))
    joined = {length: _joined(lab, length) for length in (10, 1000)}
    generated = {length: lab.folder / f"generated-{length}.pdf" for length in (10, 1000)}
    for length, file in generated.items():
        file.write_bytes(make_sample("aurora/apolice-auto/v1", pages=length).data)
    rounds, copies = (1, 12) if lab.quick else (ROUNDS, 48)
    for name, pair in {"a generated policy": generated, "benchmark files joined": joined}.items():
        seconds = {length: [] for length in pair}
        for copy in progress(range(rounds), name):
            for length, file in pair.items():
                seconds[length].append(
                    result_seconds(lab, [file] * copies, f"{name} {copy} {length}") / copies
                )
        short, long = (statistics.median(seconds[length]) for length in pair)
        size = f"{name}, 1,000 pages ({pair[1000].stat().st_size / 2**20:.0f} MB) against 10"
        report(size, f"{long * 1000:.1f} and {short * 1000:.1f} CPU ms, {long / short:.2f} times")


def _store(lab, files, copy):
    """Upload with no worker. The files are held back behind some others, which warm the workers up."""
    lab.query("DELETE FROM core_job")  # What followed the last round's results is not measured.
    with lab.serve("--workers", 0) as site:
        ids = [document["id"] for document in lab.upload_all(site, files, copy)]
        lab.query("UPDATE core_job SET not_before = '2999-01-01'")
        lab.upload_all(site, lab.files[: 8 if lab.quick else WARM_UP], f"{copy} warm-up")
    return ids


def _work(lab, count):
    """The seconds until every result is there: by the clock, and of the workers' CPU."""
    with ExitStack() as running:
        started = [running.enter_context(lab.start("worker", "read")) for _ in range(count)]
        lab.wait_while(READING, 0.02)
        lab.query("DELETE FROM core_job WHERE kind LIKE 'extract%'")
        lab.wait_while("core_job WHERE queue = 'read' AND not_before < '2900-01-01'")
        before = sum(cpu_seconds(worker.pid) for worker in started)
        lab.query("UPDATE core_job SET not_before = '2000-01-01' WHERE kind = 'read'")
        seconds = timed(lab.wait_while, READING, 0.01)
        return seconds, sum(cpu_seconds(worker.pid) for worker in started) - before


def _with_pdfium(work):
    for file, pages in work:
        with pypdfium2.PdfDocument(file) as pdf:
            for page in pages:
                pdf[page - 1].get_textpage().get_text_range()


def _joined(lab, length):
    target, files = lab.folder / f"joined-{length}.pdf", itertools.cycle(lab.files)
    with pypdfium2.PdfDocument.new() as joined:
        while len(joined) < length:
            with pypdfium2.PdfDocument(next(files)) as pdf:
                joined.import_pages(pdf, list(range(min(len(pdf), length - len(joined)))))
        joined.save(target)
    return target
