import pytest
from django.utils import timezone

from core.jobs import drain
from core.models import Job
from documents import runs


@pytest.fixture
def declare(monkeypatch):
    monkeypatch.setattr(runs, "PROGRESS_SECONDS", 0)
    yield lambda compute: runs.ReportKind("trial", "Trial", compute, "research")
    del runs.REPORTS["trial"]


def test_a_run_shows_progress_then_reloads_its_page(client, declare):
    def compute(options, progress):
        progress(0.4)
        return {"shown": "40%" in client.get(f"/runs/{run.pk}/progress/").text, **options}

    kind = declare(compute)
    run = kind.start({"n": 1}, by=None)
    assert kind.start({"n": 1}, by=None) == run
    drain("train")
    assert kind.runs().get().result == {"shown": True, "n": 1}
    assert client.get(f"/runs/{run.pk}/progress/")["HX-Refresh"] == "true"


def test_a_failed_run_can_be_retried(client, declare):
    divisors = [1, 0, 0]
    kind = declare(lambda options, progress: {"n": 1 // divisors.pop()})
    run = kind.start(by=None)
    for _ in range(2):
        Job.objects.update(not_before=timezone.now())
        drain("train")
    assert kind.runs().get().state == "failed"
    client.post(f"/runs/{run.pk}/retry/")
    drain("train")
    assert kind.runs().get().result == {"n": 1}


def test_a_cancelled_run_stops_at_its_next_progress(client, declare):
    steps = []

    def compute(options, progress):
        steps.append(client.post(f"/runs/{run.pk}/cancel/").status_code)
        progress(0.5)
        steps.append("went on")

    kind = declare(compute)
    run = kind.start(by=None)
    drain("train")
    assert (steps, kind.runs().count(), Job.objects.count()) == ([302], 0, 0)
