"""What executing a batch of 1,000 records costs on a SQLite database of 200 MB.

    python -m benchmarks.disposal [--quick]

The records are bare rows, and a table of random bytes stands for the rest of the archive.
"""

import datetime
import time
import uuid

from benchmarks import running
from benchmarks.running import QUICK, progress, throwaway_installation

RECORDS, MEGABYTES = (100, 20) if QUICK else (1000, 200)


def ordered_batch():
    from core.models import Role, User
    from documents.models import Document
    from documents.retention.custody.events import record_event
    from documents.retention.disposal.acknowledging import notes_to_acknowledge
    from documents.retention.disposal.batches import approve_batch, submit_batch
    from documents.retention.disposal.drafts import draft_batch
    from documents.retention.disposal.execution import execute_batch
    from documents.retention.models import Edition, Record
    from documents.retention.schedule.editing import create_rule

    ana, bia = (User.objects.create_user(name, role=Role.ADMIN) for name in ("ana", "bia"))
    values = {"code": "1", "subject": "Recibos", "current_months": 12, "destination": "elimination"}
    rule = create_rule(Edition.objects.create(name="Benchmark"), values, None)
    rows = Document.objects.bulk_create(Document(sha256=uuid.uuid4().hex, size=1) for _ in range(RECORDS))
    Record.objects.bulk_create(Record(document=row, rule=rule) for row in rows)
    ids = [row.pk for row in rows]
    record_event(ids, datetime.date(2001, 1, 1), by=ana)
    batch = draft_batch(ids, by=ana, with_notice=False)
    submit_batch(batch, by=ana)
    approve_batch(batch, notes_to_acknowledge(batch), by=bia)
    execute_batch(batch, by=bia)
    return batch


def main():
    from django.db import connection

    from core.commands import prepare_database
    from core.jobs import drain

    prepare_database()
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE ballast (bytes)")
        for _ in progress(range(MEGABYTES), "filling the database"):
            cursor.execute("INSERT INTO ballast VALUES (randomblob(1000000))")
    running.say("preparing and executing the batch")
    batch, rewrites = ordered_batch(), []

    def timing_rewrites(execute, sql, *rest):
        begun = time.monotonic()
        result = execute(sql, *rest)
        if sql == "VACUUM":
            rewrites.append(time.monotonic() - begun)
        return result

    with connection.execute_wrapper(timing_rewrites):
        started = time.monotonic()
        drain("read")
    seconds = time.monotonic() - started
    batch.refresh_from_db()
    print(f"{batch.state}: {batch.items.filter(state='eliminated').count()} records in {seconds:.1f} s")
    print(f"rewrites of the database: {len(rewrites)}, which kept writers waiting for {sum(rewrites):.1f} s")


if __name__ == "__main__":
    with throwaway_installation():
        main()
