"""What it costs on SQLite to approve a template's rule, and to move the template from under it.

    python -m benchmarks.approval [DOCUMENTS...] [--quick]

The documents are bare rows that were accepted in one template.
"""

import time
import uuid

from benchmarks.running import ARGUMENTS, QUICK, progress, throwaway_installation


def measure(label, act):
    from django.db import connection

    from core.jobs import drain

    figures = []
    for step in (act, lambda: drain("read")):
        queries, started = [], time.process_time()
        with connection.execute_wrapper(lambda execute, *rest, q=queries: q.append(1) or execute(*rest)):
            step()
        figures.append(f"{time.process_time() - started:.2f} CPU s and {len(queries)} queries")
    print(f"  {label}: {figures[0]} in the request; {figures[1]} in the background")


def run(size):
    from documents.models import Document
    from documents.retention.decisions import approve_class_rule
    from documents.retention.models import Edition, Record
    from documents.retention.schedule.editing import create_rule
    from documents.taxonomy.editing import move_class
    from models_registry.classes import ensure_class

    top, node = ensure_class(f"emissor-{size}"), ensure_class(f"emissor-{size}/tipo-{size}")
    values = {"code": "1", "subject": "Apólices", "current_months": 60, "destination": "elimination"}
    rule = create_rule(Edition.objects.create(name=f"Benchmark {size}"), values, None)
    rows = Document.objects.bulk_create(
        Document(sha256=uuid.uuid4().hex, size=1, status="accepted", template_class=node, base_revision=1)
        for _ in range(size)
    )
    Record.objects.bulk_create(Record(document=row) for row in rows)
    print(f"{size} documents")
    measure("approving", lambda: approve_class_rule(top, rule, by=None))
    measure("moving them from under the approval", lambda: move_class(node, None, by=None))


if __name__ == "__main__":
    with throwaway_installation():
        from core.commands import prepare_database

        prepare_database()
        for size in progress(ARGUMENTS or ((200, 1000) if QUICK else (1000, 5000)), "sizes"):
            run(int(size))
