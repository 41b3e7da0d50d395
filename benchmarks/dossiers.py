"""The work of filling one dossier with 1,000 records, as a ratio to that with 250.

    python -m benchmarks.dossiers [--quick]

Each record has a rule, and joins in a transaction of its own, as when its number is extracted. The jobs that
this leaves are counted too.
"""

import time
import uuid

from benchmarks.running import QUICK, progress, throwaway_installation

SIZES = (50, 200) if QUICK else (250, 1000)


def fill(size):
    """The CPU seconds and the queries."""
    from django.db import connection, transaction

    from core.jobs import drain
    from documents.models import Document
    from documents.retention.custody.dossiers import follow_number
    from documents.retention.models import Record, Rule

    rule = Rule.objects.get(code="5 anos")
    documents = Document.objects.bulk_create(Document(sha256=uuid.uuid4().hex, size=1) for _ in range(size))
    Record.objects.bulk_create(Record(document=document, rule=rule) for document in documents)
    queries = []
    with connection.execute_wrapper(lambda execute, *call: queries.append(1) or execute(*call)):
        started = time.process_time()
        for document in progress(documents, "filing records"):
            with transaction.atomic():
                follow_number(document, f"AB-{size}")
        drain("read")
        return time.process_time() - started, len(queries)


def main():
    from core.commands import prepare_database

    prepare_database()
    costs = [fill(size) for size in SIZES]
    for size, (seconds, queries) in zip(SIZES, costs, strict=True):
        print(f"{size} records: {seconds:.1f} CPU s and {queries} queries")
    print("ratio {:.2f} in CPU and {:.2f} in queries".format(*(b / a for a, b in zip(*costs, strict=True))))


if __name__ == "__main__":
    with throwaway_installation():
        main()
