"""Transactions that overlap on PostgreSQL, in an order that the test fixes."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from tests.support import eventually

on_postgresql = pytest.mark.skipif(
    connection.vendor != "postgresql", reason="SQLite has one writer at a time"
)


@contextmanager
def elsewhere(work):
    """Run `work` on another connection, and give its future. The block's end waits for it."""

    def run():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(run)


@contextmanager
def uncommitted(change, run=lambda work: transaction.atomic(work)()):
    """Another connection has made the change, and commits when the block ends."""
    made, release = threading.Event(), threading.Event()

    def work():
        change()
        made.set()
        release.wait(60)

    with elsewhere(lambda: run(work)) as running:
        eventually(lambda: made.is_set() or running.done())
        try:
            yield
        finally:
            release.set()
        running.result()


def somebody_waits():
    """Whether a connection to this database waits for a lock."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_clear_snapshot()")
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
        )
        return bool(cursor.fetchone())
