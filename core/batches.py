"""What jobs that run `together` share: giving way to more urgent work, and storing many rows at once."""

import time
from collections.abc import Iterator, Sequence

from django.db import connection, connections
from django.db.models import Field, Model

from core.jobs import Claim, first_due
from core.models import Job

LONGEST_SECONDS = 5.0
LOOK_EVERY = 0.25  # Seconds.


def while_there_is_time(claim: Claim) -> Iterator[str]:
    """Yield the jobs' subjects, and hand the rest back once more urgent work waits or time is up."""
    started = looked = time.monotonic()
    for count, job in enumerate(claim.jobs):
        if count and (now := time.monotonic()) - looked >= LOOK_EVERY:
            looked = now
            if now - started > LONGEST_SECONDS or _must_give_way(job):
                claim.keep_first(count)
                return
        yield job.subject


def _must_give_way(job: Job) -> bool:
    """Say whether a job of a higher priority waits in this queue, or an upload waits to be read.

    One process may serve every queue, so the upload counts whichever queue this job is in.
    """
    least = {"read": 0, job.queue: job.priority + 1}
    return any((first := first_due(queue)) and first.priority >= least[queue] for queue in least)


def update_rows(rows: Sequence[Model], *names: str) -> None:
    """Store these fields of each row. `bulk_update` takes many times longer to build its statement."""
    if not rows:
        return
    meta, quote, database = rows[0]._meta, connection.ops.quote_name, connections[connection.alias]
    fields = [field for field in map(meta.get_field, names) if isinstance(field, Field)]
    changes = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    values = [
        [field.get_db_prep_save(getattr(row, field.attname), database) for field in [*fields, meta.pk]]
        for row in rows
    ]
    statement = f"UPDATE {quote(meta.db_table)} SET {changes} WHERE {quote(str(meta.pk.column))} = %s"
    with database.cursor() as cursor:
        cursor.executemany(statement, values)
