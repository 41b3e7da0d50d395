"""Rows out of one database and into another, in a form that belongs to neither."""

import base64
import datetime
import decimal
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection, models, transaction

BATCH = 50  # One row can hold the whole text of a document.


@contextmanager
def one_moment() -> Iterator[None]:
    """Let every query inside see the database as the first one did. No writer has to wait."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
    else:
        with transaction.atomic(durable=True), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


def columns_of(model: Any) -> list[str]:
    return [field.attname for field in model._meta.local_concrete_fields if not field.generated]


def read_rows(model: Any) -> Iterator[list[Any]]:
    rows = model._base_manager.order_by(model._meta.pk.attname).values_list(*columns_of(model))
    for row in rows.iterator(chunk_size=BATCH):
        yield [_plain(value) for value in row]


def write_rows(model: Any, columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    """Add rows by plain INSERTs, so that no default, signal or automatic date changes a value.

    The search index's triggers do run.
    """
    fields, quote = [model._meta.get_field(name) for name in columns], connection.ops.quote_name
    names, marks = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    stored = ([_stored(field, value) for field, value in zip(fields, row, strict=True)] for row in rows)
    with connection.cursor() as cursor:
        while batch := list(islice(stored, BATCH)):
            cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({marks})", batch)


def last_id(model: Any) -> int | None:
    """Find the highest id that the table ever gave. Its row may be gone, yet named in the audit log."""
    if not isinstance(model._meta.pk, models.AutoField):
        return None
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)"
            cursor.execute(query, [table, model._meta.pk.column])
        given = cursor.fetchone()[0]
    return max(given or 0, model._base_manager.aggregate(last=models.Max("pk"))["last"] or 0)


def continue_after(model: Any, last: int) -> None:
    """Make the table's next id follow `last`."""
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            query = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(query, [table, model._meta.pk.column, last])


def _plain(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value) if isinstance(value, uuid.UUID | decimal.Decimal | datetime.timedelta) else value


def _stored(field: Any, value: Any) -> Any:
    if value is None and field.null:
        return None
    return field.get_db_prep_value(field.to_python(value), connection)
