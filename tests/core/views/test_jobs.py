import uuid
from datetime import timedelta

from django.utils import timezone

from core.jobs import KINDS
from core.models import Heartbeat, Job
from core.outages import STORAGE


def add_job(state, hours=0, **fields):
    fields = {"kind": "read", "queue": "read", **fields}
    since = timezone.now() - timedelta(hours=hours)
    return Job.objects.create(state=state, created_at=since, not_before=since, **fields)


def test_each_queue_shows_its_counts_and_longest_wait(as_admin):
    for state, hours in [("waiting", 1), ("waiting", 3), ("running", 9), ("waiting", -1)]:
        add_job(state, hours)
    add_job("failed", queue="ocr")
    response = as_admin.get("/jobs/")
    counts = {q["name"]: (q["waiting"], q["running"], q["failed"]) for q in response.context["queues"]}
    assert counts == {"read": (2, 1, 0), "ocr": (0, 0, 1), "train": (0, 0, 0), "notify": (0, 0, 0)}
    assert "3\xa0hours" in response.text


def test_a_worker_that_fell_silent_is_shown_but_not_counted(as_admin):
    for host, minutes in [("alive", 0), ("silent", 5), ("forgotten", 90)]:
        seen = timezone.now() - timedelta(minutes=minutes)
        Heartbeat(uuid.uuid4(), host, 7, ["read", "ocr"], seen, seen).save()
    response = as_admin.get("/jobs/")
    assert [queue["workers"] for queue in response.context["queues"]] == [1, 1, 0, 0]
    assert [str(worker) for worker in response.context["workers"]] == ["alive:7", "silent:7"]
    assert response.text.count("Not answering") == 1


def test_a_storage_that_takes_no_file_is_shown(as_admin, storage_folder):
    assert "Not working" not in as_admin.get("/jobs/").text
    storage_folder.rmdir()  # Which also shows that the probe left nothing.
    storage_folder.touch()
    assert "Not working" in as_admin.get("/jobs/").text


def test_a_disk_that_is_nearly_full_is_not_in_order(as_admin, monkeypatch):
    monkeypatch.setattr("core.views.jobs.free_bytes", lambda: 2**20)
    assert "Nearly full" in as_admin.get("/jobs/").text


def test_a_job_that_a_workers_storage_refuses_is_shown_though_it_has_not_failed(as_admin):
    assert "being tried again" not in as_admin.get("/jobs/").text
    add_job("waiting", error=STORAGE)
    page = as_admin.get("/jobs/").text
    assert "being tried again" in page and "The storage was full" in page
    assert "1 job has failed" in as_admin.get("/").text


def test_a_dead_workers_job_is_not_shown_as_running(as_admin):
    add_job("running", 2, lease_ends_at=timezone.now() - timedelta(hours=1))
    read = as_admin.get("/jobs/").context["queues"][0]
    assert (read["running"], read["waiting"]) == (0, 1)


def test_a_failed_job_is_listed_and_retried_once(as_admin):
    job = add_job("failed", error="MemoryError", attempts=3)
    url = f"/jobs/{job.pk}/retry/"
    page = as_admin.get("/jobs/").text
    assert all(text in page for text in (str(KINDS[job.kind].label), "MemoryError", url))
    as_admin.post(url)
    assert "can no longer be retried" in as_admin.post(url, follow=True).text
    assert Job.objects.values_list("kind", "state", "attempts").get() == (job.kind, "waiting", 0)


def test_a_job_of_an_unknown_kind_is_kept(as_admin):
    job = add_job("failed", kind="retired")
    assert "Unknown to this version" in as_admin.post(f"/jobs/{job.pk}/retry/", follow=True).text
    assert Job.objects.get().state == "failed"
