import time
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from core import jobs
from core.jobs import JobKind, claim_next, drain, retry_job, run_claim, sweep
from core.models import AuditEntry, Heartbeat, Job
from core.operations.queues import stalled_since

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def own_queue(monkeypatch, own_kinds):
    monkeypatch.setattr(jobs, "RETRY_DELAY", timedelta())


def store(claim):
    with claim.completing():
        AuditEntry.objects.create(action="done", subject=claim.subject)


def explode(claim):
    raise ValueError(claim.subject[::-1])


def expire_leases():
    Job.objects.update(lease_ends_at=timezone.now() - timedelta(seconds=1))


def test_the_same_waiting_job_is_queued_once():
    kind = JobKind("test", "Test", store)
    for subject in "aab":
        kind.enqueue(subject)
    assert drain("read") == 2
    assert not Job.objects.exists()


def test_a_running_job_does_not_swallow_a_new_request():
    kind = JobKind("test", "Test", store)
    kind.enqueue()
    claim_next("read")
    kind.enqueue()
    assert sorted(Job.objects.values_list("state", flat=True)) == ["running", "waiting"]


def test_a_claim_that_waited_long_for_a_lock_has_a_whole_lease(monkeypatch):
    JobKind("test", "Test", store).enqueue()
    change, later = jobs._change, timezone.now() + 2 * jobs.LEASE

    def waiting(*statement):
        monkeypatch.setattr(timezone, "now", lambda: later)
        return change(*statement)

    monkeypatch.setattr(jobs, "_change", waiting)
    claim = claim_next("read")
    sweep()
    assert claim.held().exists()


def test_a_claimed_job_is_not_given_to_another_worker():
    JobKind("test", "Test", store).enqueue()
    assert claim_next("read") is not None
    sweep()
    assert claim_next("read") is None


def test_only_the_holder_of_the_lease_stores_an_outcome():
    JobKind("test", "Test", store).enqueue("x")
    slow = claim_next("read")
    expire_leases()
    sweep()
    successor = claim_next("read")
    run_claim(slow)
    assert AuditEntry.objects.count() == 0
    run_claim(successor)
    assert AuditEntry.objects.count() == 1


def test_attempts_are_capped_and_a_failure_can_be_retried(caplog):
    failed = []
    JobKind("test", "Test", explode, on_failure=failed.append).enqueue("terces")
    assert drain("read") == 3
    job = Job.objects.get()
    assert (job.state, job.error, failed) == ("failed", "ValueError", ["terces"])
    assert "ValueError" in caplog.text
    assert "secret" not in caplog.text
    retry_job(job)
    assert list(Job.objects.values_list("state", "attempts")) == [("waiting", 0)]


def test_a_job_that_keeps_killing_its_worker_fails_visibly():
    JobKind("test", "Test", store).enqueue()
    while claim_next("read"):
        expire_leases()
        sweep()
    assert list(Job.objects.values_list("state", "error", "attempts")) == [("failed", "WorkerLost", 3)]


@pytest.mark.django_db(transaction=True)
def test_a_job_longer_than_its_lease_keeps_it(monkeypatch):
    monkeypatch.setattr(jobs, "LEASE", timedelta(milliseconds=40))

    def outlast(claim):
        first = claim.held().get().lease_ends_at
        for _ in range(1000):
            if claim.held().get().lease_ends_at > first:
                return store(claim)
            time.sleep(0.01)
        return None

    JobKind("test", "Test", outlast).enqueue()
    drain("read")
    assert AuditEntry.objects.count() == 1


def test_an_old_queue_is_stalled_only_while_nobody_works_on_it():
    kind = JobKind("test", "Test", store)
    kind.enqueue("a")
    kind.enqueue("b")
    assert stalled_since() is None
    long_ago = timezone.now() - timedelta(minutes=5)
    Job.objects.update(not_before=long_ago)
    assert stalled_since() == long_ago
    claim_next("read")
    assert stalled_since() is None


def test_a_queue_whose_worker_is_busy_with_another_is_not_stalled():
    JobKind("test", "Test", store, "ocr").enqueue()
    now = timezone.now()
    Job.objects.update(not_before=now - timedelta(minutes=5))
    Heartbeat(uuid.uuid4(), "host", 7, ["read", "ocr"], now, now).save()
    assert stalled_since() is None
    Heartbeat.objects.update(seen_at=now - timedelta(minutes=1))
    assert stalled_since() is not None


def test_a_postponed_job_does_not_hide_a_stalled_one():
    kind = JobKind("test", "Test", store)
    kind.enqueue_later("tomorrow", timedelta(days=1))
    kind.enqueue("overdue")
    long_ago = timezone.now() - timedelta(minutes=5)
    Job.objects.filter(subject="overdue").update(not_before=long_ago)
    assert stalled_since() == long_ago


def test_a_kind_that_runs_one_at_a_time_waits_for_itself():
    kind = JobKind("test", "Test", store, one_at_a_time=True)
    kind.enqueue()
    first = claim_next("read")
    kind.enqueue()
    assert claim_next("read") is None
    run_claim(first)
    assert drain("read") == 1
