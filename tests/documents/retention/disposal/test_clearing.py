"""The clean-up of SQLite's files after a batch or a row of erasures."""

import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from core.jobs import drain, sweep
from core.models import Job
from documents.deletion import leftovers, scrubbing
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.models import Document
from documents.retention.disposal import execution
from documents.retention.disposal.execution import execute_batch, job_of
from tests.documents.deletion.traces import scan

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own"),
]
NAME = {"name": b"maria"}


@pytest.fixture
def batch(make_record, approved, admin, monkeypatch):
    monkeypatch.setattr(execution, "CHUNK", 1)
    batch = approved(*(make_record() for _ in range(3)))
    execute_batch(batch, by=admin)
    assert "documents_search_data" in scan(NAME)["name"]
    return batch


@pytest.fixture
def rewrites():
    """Counts the rewrites of the file and of the index so far."""
    with CaptureQueriesContext(connection) as queries:
        yield lambda: [sum(word in query["sql"] for query in queries) for word in ("VACUUM", "'optimize'")]


def another_connection(**options):
    return closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None, **options))


@contextmanager
def reading(monkeypatch):
    with monkeypatch.context() as patch, another_connection() as other:
        patch.setattr(scrubbing, "READERS_WAIT_MS", 0)
        patch.setattr(scrubbing, "TRY_MS", 1)
        other.execute("BEGIN").execute("SELECT * FROM core_job").fetchall()
        yield


def run_without_delay():
    Job.objects.update(not_before=timezone.now())
    drain("read")


def state(batch):
    batch.refresh_from_db()
    return batch.state


def test_a_batch_rewrites_the_database_once(batch, rewrites):
    drain("read")
    assert (state(batch), rewrites(), scan(NAME), Job.objects.count()) == ("done", [1, 1], {}, 0)


def test_a_long_reader_delays_the_certificate_at_no_cost(batch, rewrites, monkeypatch, client, admin):
    client.force_login(admin)
    with reading(monkeypatch):
        for _ in range(execution.EXECUTE.max_attempts + 1):
            run_without_delay()
        job = job_of(batch)
        assert (state(batch), job.state, job.attempts, job.error) == ("executing", "waiting", 0, "")
        assert "notice" not in client.get(reverse("disposal-progress", args=[batch.pk])).text
    run_without_delay()
    assert (state(batch), rewrites(), scan(NAME)) == ("done", [1, 1], {})


def test_a_writer_that_holds_the_lock_shows_no_failure(batch, monkeypatch, client, admin):
    def locked_out():
        with another_connection() as other, connection.cursor() as cursor:
            other.execute("BEGIN IMMEDIATE")
            cursor.execute("PRAGMA busy_timeout=1")
            scrubbing.rewrite_database()

    with monkeypatch.context() as patch:
        patch.setattr(leftovers, "rewrite_database", locked_out)
        drain("read")
    connection.close()
    client.force_login(admin)
    page = client.get(reverse("disposal-progress", args=[batch.pk])).text
    assert (job_of(batch).attempts, "goes on by itself" in page, "failed" in page) == (0, True, False)
    run_without_delay()
    assert (state(batch), scan(NAME)) == ("done", {})


def test_a_batch_ends_while_somebody_keeps_writing(batch):
    stop = threading.Event()

    def write():
        with another_connection(timeout=60) as other:
            other.execute("PRAGMA wal_autocheckpoint=1")
            while not stop.wait(0.005):
                other.execute("UPDATE core_user SET last_name = hex(randomblob(8))")

    writer = threading.Thread(target=write)
    writer.start()
    try:
        drain("read")
        while state(batch) != "done":
            assert job_of(batch).error == ""
            run_without_delay()
    finally:
        stop.set()
        writer.join()
    assert scan(NAME) == {}


@pytest.mark.parametrize("step", ["clear_leftovers", "rewrite_database", "empty_log"])
def test_a_kill_in_the_clean_up_leaves_no_trace_and_no_early_certificate(batch, monkeypatch, step):
    def killed(*_arguments):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(leftovers, step, killed)
        drain("read")
    assert state(batch) == "executing"
    Job.objects.update(lease_ends_at=timezone.now())
    sweep()
    drain("read")
    assert (state(batch), scan(NAME)) == ("done", {})


def test_a_batch_that_stops_for_good_is_still_cleaned_up(batch):
    gone = {"name": b"maria-0"}
    batch.items.exclude(document_id=Document.objects.get(filename="maria-0.pdf").pk).delete()
    drain("read", limit=1)
    execution.EXECUTE.cancel(batch.pk)
    run_without_delay()
    assert (scan(gone), Job.objects.count()) == ({}, 0)


def test_erasures_in_a_row_share_one_rewrite_and_wait_for_a_reader(make_record, rewrites, monkeypatch):
    monkeypatch.setattr(leftovers, "SMALL_DATABASE", 0)
    for document in [make_record() for _ in range(3)]:
        assert erase_documents([document.pk], Way.ERASURE, by=None).gone
        drain("read")
    assert rewrites() == [0, 0]
    with reading(monkeypatch):
        for _ in range(3):
            run_without_delay()
        assert list(Job.objects.values_list("state", "attempts", "error")) == [("waiting", 0, "")]
    run_without_delay()
    assert (rewrites(), scan(NAME), Job.objects.count()) == ([1, 1], {}, 0)
