"""The share of lower priorities, on a clock that only jobs advance."""

from collections import Counter
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from core import turns
from core.jobs import JobKind
from core.models import Job
from core.turns import Turns

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("own_kinds")]


@pytest.fixture
def spent(monkeypatch):
    """The seconds that each kind has had."""
    seconds = Counter()
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=seconds.total))
    return seconds


def stream(spent, name, priority, seconds, queue="read", waited=timedelta(minutes=1)):
    """A kind of which one job always waits."""

    def add():
        Job.objects.create(kind=name, queue=queue, priority=priority, not_before=timezone.now() - waited)

    def run(claim):
        spent[name] += seconds
        add()

    JobKind(name, name, run, queue, priority)
    add()


def work(worker, spent, seconds):
    while spent.total() < seconds:
        assert worker.run_next()


@pytest.mark.parametrize("queue", ["read", "ocr"])
def test_lower_priorities_divide_a_tenth_of_the_time_whatever_their_jobs_take(spent, queue):
    stream(spent, "rescore", 0, 2, queue)
    stream(spent, "backlog", -1, 1.5, queue)
    stream(spent, "fields", -3, 0.1, queue)
    stream(spent, "assess", -6, 0.5, queue)
    work(Turns(queue), spent, 200)
    assert spent["rescore"] == pytest.approx(180, abs=3)
    assert [spent[name] for name in ("backlog", "fields", "assess")] == pytest.approx([6.7] * 3, abs=1.6)


def test_urgent_work_of_two_priorities_still_leaves_a_share(spent):
    urgent = JobKind("suggest", "", lambda claim: spent.update(suggest=0.5), priority=5)
    stream(spent, "rescore", 0, 0.5, waited=timedelta())
    stream(spent, "fields", -3, 0.1)
    worker = Turns("read")
    for _ in range(20):
        urgent.enqueue()
        for _ in range(3):
            worker.run_next()
    assert spent["fields"] >= 1


def test_a_bursts_results_come_before_what_they_have_just_queued(spent):
    stream(spent, "read", 0, 0.3)
    stream(spent, "fields", -3, 0.1, waited=timedelta())
    work(Turns("read"), spent, 8)
    assert list(spent) == ["read"]


def test_an_upload_is_next_whatever_a_backlog_has_earned_for_others(spent):
    upload = JobKind("read", "", lambda claim: spent.update(read=0.1))
    stream(spent, "backlog", -1, 1.5)
    stream(spent, "fields", -3, 0.01)
    worker = Turns("read")
    worker.run_next()
    upload.enqueue()
    worker.run_next()
    assert list(spent) == ["backlog", "read"]
