"""The work that follows a correction with 20,000 documents waiting, as a ratio to that with 2,000.

    python -m benchmarks.rescoring [--quick]

The waiting documents are the generated ones of scale.py, stored in bulk and then scored and indexed by the
product's own jobs. Before each correction, 20 documents of a template that none of them has are added.
"""

import random
import statistics
import time
import uuid

from benchmarks import running
from benchmarks.running import QUICK, throwaway_installation
from benchmarks.scale import FAMILY, TEMPLATES, document

SIZES, BATCH = ((100, 1000), 100) if QUICK else ((2000, 20_000), 500)
ALIKE, CORRECTIONS = 20, 5


def add_waiting(numbers, lots):
    """Store a document of each of these templates with its result. Grouping is no part of a correction."""
    from django.db import transaction

    from core.jobs import drain
    from documents.classification import score
    from documents.jobs import SKETCH
    from documents.models import Document, Extraction, Prediction
    from documents.privacy import summarise
    from documents.reading import Line, Reading

    documents, extractions, predictions = [], [], []
    for made in (document(number, lots) for number in numbers):
        reading = Reading(tuple(Line(*line) for line in made.to_json()["lines"]), (), made.pictures, 1)
        summary = summarise(reading)
        outcome = score(summary)
        shown = {"status": outcome.status, "reason": outcome.reason, "confidence": outcome.confidence}
        shown |= {"template_class_id": outcome.class_id, "version": 1}
        row = Document(sha256=uuid.uuid4().hex, size=1, group=uuid.uuid4(), bundle_starts=[], **shown)
        row.base_revision = outcome.revision
        documents.append(row)
        extractions.append(Extraction(document=row, reading=reading.to_json(), summary=summary.to_json()))
        predictions.append(Prediction(document=row, candidates=outcome.candidates, **shown))
    with transaction.atomic():
        for rows in (documents, extractions, predictions):
            type(rows[0]).objects.bulk_create(rows)
        SKETCH.enqueue_all(row.pk for row in documents)
    drain("read")
    return documents


def correct(alike, name):
    """The CPU seconds and queries of a correction and of every job that follows, and the results changed."""
    from django.db import connection

    from core.jobs import drain
    from documents.models import Prediction
    from documents.review import correct_class

    queries, before = [], Prediction.objects.count()
    with connection.execute_wrapper(lambda execute, *call: queries.append(1) or execute(*call)):
        started = time.process_time()
        correct_class(alike[0], name, by=None)
        drain("read")
        seconds = time.process_time() - started
    return seconds, len(queries), Prediction.objects.count() - before


def main():
    from core.commands import prepare_database

    prepare_database()
    lots, waiting, costs = random.Random(0), 0, []
    strangers = iter(range(TEMPLATES, 2 * TEMPLATES, FAMILY))
    correct(add_waiting([next(strangers)], lots), "first")
    for size in SIZES:
        while waiting < size:
            waiting += len(add_waiting(lots.choices(range(TEMPLATES), k=BATCH), lots))
            running.say(f"{waiting:,} of {size:,} waiting")
        numbers = [next(strangers) for _ in range(CORRECTIONS)]
        runs = [correct(add_waiting([number] * ALIKE, lots), f"t{number}") for number in numbers]
        seconds, queries, changed = map(statistics.median, zip(*runs, strict=True))
        costs.append((seconds, queries))
        print(f"{size} waiting: {seconds:.2f} CPU s and {queries} queries, to change {changed} results")
    print("ratio {:.2f} in CPU and {:.2f} in queries".format(*(b / a for a, b in zip(*costs, strict=True))))


if __name__ == "__main__":
    with throwaway_installation():
        main()
