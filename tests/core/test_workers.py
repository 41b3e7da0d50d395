"""Real workers: what wakes them, and what a signal leaves behind."""

import signal
import socket
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from http.client import HTTPConnection

import pytest
from django.db import connection
from django.utils import timezone
from redis import Redis

from core import wakeups, workers
from core.jobs import JobKind
from core.models import Job
from core.turns import PATIENCE
from tests.servers import redis_server
from tests.support import ROOT, Installation, eventually, free_port

NEVER = 3600


class Holding(Installation):
    def __init__(self, folder, sweep=NEVER, **variables):
        super().__init__(folder, **variables)
        self.migrated()
        self.env |= {
            "DJANGO_SETTINGS_MODULE": "tests.core.held_jobs",
            "PYTHONPATH": str(ROOT),
            "SWEEP_SECONDS": str(sweep),
        }

    def add_jobs(self, count, queue="read"):
        """Straight into the table, so that nobody is woken."""
        columns = "kind, subject, queue, priority, state, attempts, error, not_before, created_at"
        past = "'2020-01-01 00:00:00'"
        rows = ", ".join(
            f"('hold', '{n}', '{queue}', 0, 'waiting', 0, '', {past}, {past})" for n in range(count)
        )
        self.query(f"INSERT INTO core_job ({columns}) VALUES {rows}")

    def wake(self):
        self.run("shell", "--no-imports", "--command", "from core.wakeups import wake; wake('read')")

    def started(self):
        return sorted(path.name for path in (self.folder / "data").glob("started-*"))

    def left(self):
        return self.query("SELECT subject, state, attempts FROM core_job WHERE kind = 'hold' ORDER BY id")

    def stops_after_the_job_in_hand(self, process):
        eventually(self.started)
        process.send_signal(signal.SIGTERM)
        time.sleep(1)  # A worker that abandons its job has the time to do so.
        assert process.poll() is None
        (self.folder / "data" / "go").touch()
        assert process.wait(60) == 0
        assert self.started() == ["started-0"]
        assert self.left() == [("1", "waiting", 0), ("2", "waiting", 0)]
        assert "Traceback" not in self.log.read_text()


@contextmanager
def polling(queue):
    stop = threading.Event()

    def work():
        workers.poll([queue], stop)
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.mark.django_db(transaction=True)
def test_an_idle_worker_asks_nothing_until_a_postponed_job_is_due(monkeypatch, own_kinds):
    looks, ran = [], []
    look = workers.next_postponed
    monkeypatch.setattr(workers, "SWEEP_SECONDS", NEVER)
    monkeypatch.setattr(workers, "_tidy_at", float("inf"))
    monkeypatch.setattr(workers, "next_postponed", lambda *a, **k: looks.append(1) or look(*a, **k))
    JobKind("test", "Test", lambda claim: ran.append(timezone.now())).enqueue_later(
        "", timedelta(seconds=1.5)
    )
    due = Job.objects.get().not_before
    with polling("read"):
        eventually(lambda: ran)
    assert ran[0] >= due and len(looks) <= 4


@pytest.mark.django_db(transaction=True)
def test_a_worker_gives_a_lower_priority_its_turn_in_an_endless_stream(monkeypatch, own_kinds):
    monkeypatch.setattr(workers, "_tidy_at", float("inf"))
    endless = JobKind("rescore", "Rescore", lambda claim: endless.enqueue())
    endless.enqueue()
    JobKind("fields", "Fields", lambda claim: None, priority=-3).enqueue()
    Job.objects.update(not_before=timezone.now() - PATIENCE)
    with polling("read"):
        eventually(lambda: not Job.objects.filter(kind="fields").exists())


@pytest.mark.django_db(transaction=True)
def test_a_wake_up_from_outside_names_only_its_queue(monkeypatch):
    stop, ring = threading.Event(), wakeups.ring
    send = wakeups._notify if connection.vendor == "postgresql" else wakeups._mark_file
    heard = []
    monkeypatch.setattr(wakeups, "ring", lambda queues: heard.append(list(queues)) or ring(queues))
    with wakeups.alarm(["ocr"], stop) as woken:
        send("ocr")
        assert woken.wait(60)
        send("train")
        eventually(lambda: heard[-1] == ["train"] or send("train"))
    stop.set()


@pytest.mark.django_db
def test_a_wake_up_that_cannot_be_written_does_not_fail_its_request(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "gone"
    with wakeups.alarm(["read"], stop := threading.Event()) as woken:
        wakeups.wake("read")
        assert woken.is_set()
    stop.set()


@pytest.mark.parametrize(
    "command", [["worker", "read"], ["serve", "--port", 0, "--workers", 1]], ids=lambda c: c[0]
)
def test_another_command_wakes_an_idle_worker_and_a_signal_stops_it(tmp_path, command):
    triagem = Holding(tmp_path)
    with triagem.start(*command) as process:
        eventually(
            lambda: triagem.query("SELECT 1 FROM core_heartbeat WHERE CAST(queues AS text) = '[\"read\"]'")
        )
        eventually(lambda: not triagem.query("SELECT 1 FROM core_job WHERE queue = 'read'"))
        time.sleep(0.5)
        triagem.add_jobs(3)
        triagem.wake()
        triagem.stops_after_the_job_in_hand(process)


@pytest.mark.parametrize(
    ("command", "noticed_by"),
    [
        ("worker", "wake-up"),
        ("worker", "sweeper"),
        pytest.param("rqworker", "wake-up", marks=pytest.mark.long),
        pytest.param("rqworker", "sweeper", marks=pytest.mark.long),
    ],
)
def test_an_rq_worker_finishes_the_job_in_hand_and_wakes_others(tmp_path, command, noticed_by):
    with redis_server(tmp_path) as url, Redis.from_url(url) as redis:
        triagem = Holding(tmp_path, sweep=0.2 if noticed_by == "sweeper" else NEVER, REDIS_URL=url)
        triagem.add_jobs(3)
        if noticed_by == "wake-up":
            triagem.wake()
        with triagem.start(command, "read") as process:
            triagem.stops_after_the_job_in_hand(process)
        assert redis.llen("rq:queue:read") >= 1


@pytest.mark.long
@pytest.mark.parametrize("gone", ["from the start", "meanwhile"])
def test_a_worker_whose_redis_is_away_finishes_the_job_in_hand(tmp_path, gone):
    port = free_port()
    triagem = Holding(tmp_path, sweep=1, REDIS_URL=f"redis://127.0.0.1:{port}/0")
    triagem.add_jobs(3)
    with ExitStack() as redis:
        if gone == "meanwhile":
            redis.enter_context(redis_server(tmp_path, port))
        with triagem.start("worker", "read") as process:
            eventually(triagem.started)
            redis.close()
            triagem.stops_after_the_job_in_hand(process)


@pytest.mark.long
def test_serve_leaves_no_caller_hanging_while_it_finishes_a_job(tmp_path):
    triagem = Holding(tmp_path)
    triagem.add_jobs(1)
    with (
        triagem.serve("--workers", 1) as site,
        closing(HTTPConnection(site.url.removeprefix("http://"), timeout=20)) as kept_alive,
    ):
        eventually(triagem.started)
        kept_alive.request("GET", "/healthz")
        kept_alive.getresponse().read()
        site.process.terminate()
        eventually(lambda: "Finishing the jobs in hand" in triagem.log.read_text())
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((kept_alive.host, kept_alive.port), 20).close()
        assert kept_alive.sock.recv(1) == b""
        (tmp_path / "data" / "go").touch()
        assert site.process.wait(60) == 0
    assert "Traceback" not in triagem.log.read_text()


@pytest.mark.long
def test_a_second_signal_ends_serve_and_its_workers_at_once(tmp_path):
    triagem = Holding(tmp_path)
    triagem.add_jobs(1)
    with triagem.serve("--workers", 1) as site:
        eventually(triagem.started)
        site.process.terminate()
        eventually(lambda: "Finishing the jobs in hand" in triagem.log.read_text())
        site.process.terminate()
        assert site.process.wait(60) == 128 + signal.SIGTERM
    assert triagem.left() == [("0", "running", 1)]
