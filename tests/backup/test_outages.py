import errno
import sqlite3
import threading
from datetime import timedelta

import psycopg
import pytest
from django.db import IntegrityError, OperationalError
from django.utils import timezone

from core import jobs, workers
from core.jobs import JobKind, claim_next, drain, run_claim, sweep
from core.models import Job
from core.outages import DATABASE, STORAGE, outage_behind
from core.tokens import issue_token

FULL = OSError(errno.ENOSPC, "No space left on device")


def caused(error, cause):
    error.__cause__ = cause
    return error


def raising(error):
    def call(*args, **kwargs):
        raise error

    return call


AWAY = caused(OperationalError(), psycopg.OperationalError("connection refused"))


@pytest.fixture(autouse=True)
def own_queue(monkeypatch, own_kinds):
    monkeypatch.setattr(jobs, "_interrupted", {})
    monkeypatch.setattr(jobs, "RETRY_DELAY", timedelta())
    monkeypatch.setattr(workers, "_leases_count_from", 0.0)


@pytest.mark.parametrize(
    ("error", "outage"),
    [
        (AWAY, DATABASE),
        (caused(OperationalError(), psycopg.errors.AdminShutdown()), DATABASE),
        (caused(OperationalError(), psycopg.errors.DeadlockDetected()), DATABASE),
        (caused(RuntimeError(), FULL), STORAGE),
        (caused(OperationalError(), psycopg.errors.ProgramLimitExceeded()), None),
        (caused(IntegrityError(), psycopg.errors.UniqueViolation()), None),
        (FileNotFoundError(errno.ENOENT, "gone"), None),
        (ValueError(), None),
    ],
)
def test_only_what_passes_by_itself_is_an_outage(error, outage):
    assert outage_behind(error) == outage


def test_a_full_sqlite_is_an_outage_and_a_wrong_query_is_not():
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE t (x); PRAGMA max_page_count = 2")
    for sql, outage in (("INSERT INTO t VALUES (zeroblob(99999))", DATABASE), ("SELECT y FROM t", None)):
        with pytest.raises(sqlite3.OperationalError) as raised:
            database.execute(sql)
        assert outage_behind(caused(OperationalError(), raised.value)) == outage
    database.close()


def test_a_job_outlasts_an_outage_of_many_attempts(db):
    errors = [FULL] * 10

    def work(claim):
        if errors:
            raise errors.pop()

    JobKind("test", "Test", work).enqueue()
    assert drain("read", 9) == 9
    assert list(Job.objects.values_list("state", "attempts", "error")) == [("waiting", 0, STORAGE)]
    assert drain("read") == 2
    assert not Job.objects.exists()


@pytest.mark.parametrize(("most", "age"), [(1, timedelta()), (3, timedelta(days=8))])
def test_work_that_runs_once_or_has_waited_a_week_fails_visibly(db, most, age):
    JobKind("test", "Test", raising(FULL), max_attempts=most).enqueue()
    Job.objects.update(created_at=timezone.now() - age)
    assert drain("read", 10) == most
    assert Job.objects.get().state == "failed"


def test_a_job_is_given_back_for_free_once_the_database_returns(db, monkeypatch):
    JobKind("test", "Test", raising(AWAY)).enqueue()
    with monkeypatch.context() as outage, pytest.raises(OperationalError):
        outage.setattr(jobs, "_give_back", raising(AWAY))
        run_claim(claim_next("read"))
    sweep()
    assert list(Job.objects.values_list("state", "attempts")) == [("waiting", 0)]


@pytest.mark.django_db(transaction=True)
def test_after_an_outage_a_living_worker_has_time_to_renew_its_lease(monkeypatch):
    JobKind("test", "Test", print, max_attempts=1).enqueue()
    claim_next("read")
    Job.objects.update(lease_ends_at=timezone.now() - timedelta(minutes=5))
    stop, turns = threading.Event(), [AWAY, ValueError()]

    def run_next(self):
        if turns:
            raise turns.pop(0)
        stop.set()
        return 0

    monkeypatch.setattr(workers, "SWEEP_SECONDS", 0)
    monkeypatch.setattr(workers.Turns, "run_next", run_next)
    workers.answer_wakeup("read")
    workers.poll(["read"], stop)
    assert (turns, Job.objects.get().state) == ([], "running")
    monkeypatch.setattr(workers, "_leases_count_from", 0.0)
    stop.clear()
    workers.poll(["read"], stop)
    assert Job.objects.get().state == "failed"


def test_a_page_and_a_route_say_503_without_the_database(client, staff, monkeypatch):
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    client.force_login(staff)
    monkeypatch.setattr("django.db.backends.utils.CursorWrapper.execute", raising(AWAY))
    page, route = client.get("/"), client.get("/api/v1/documents/1", headers=headers)
    monkeypatch.undo()
    assert [(one.status_code, one["Retry-After"]) for one in (page, route)] == [(503, "5")] * 2
    assert "The database cannot be used" in page.text
    assert route.json()["reason"] == DATABASE
