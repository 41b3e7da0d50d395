import os
import socket
import uuid
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError
from django.utils import timezone

from core.models import Heartbeat
from core.operations import heartbeats
from tests.servers import redis_server
from tests.support import Installation, eventually


def beat(host, queues, seconds_ago=0):
    seen = timezone.now() - timedelta(seconds=seconds_ago)
    Heartbeat(uuid.uuid4(), host, 7, queues, seen, seen).save()


def test_the_check_counts_only_fresh_workers_of_this_host(db):
    beat("elsewhere", ["read"])
    beat(socket.gethostname(), ["read"], seconds_ago=60)
    with pytest.raises(CommandError, match="No worker is alive"):
        call_command("worker", "--check")
    beat(socket.gethostname(), ["ocr"])
    call_command("worker", "--check")
    call_command("worker", "--check", "ocr")
    with pytest.raises(CommandError, match="serves read"):
        call_command("worker", "--check", "ocr", "read")


@pytest.mark.django_db(transaction=True)
def test_a_heartbeat_outlives_an_outage_and_goes_with_its_worker(monkeypatch):
    save, outages = Heartbeat.save, [OperationalError(), OperationalError()]

    def flaky(self):
        if outages:
            raise outages.pop()
        save(self)

    monkeypatch.setattr(Heartbeat, "save", flaky)
    monkeypatch.setattr(heartbeats, "BEAT_SECONDS", 0.02)
    monkeypatch.setattr(heartbeats, "PARTING_SECONDS", 60)
    with heartbeats.beating(["read"]), heartbeats.beating(["read"]):
        first = eventually(Heartbeat.objects.first)
        eventually(lambda: Heartbeat.objects.get().seen_at > first.seen_at)
    assert (first.pid, first.queues, Heartbeat.objects.count()) == (os.getpid(), ["read"], 0)


def test_the_check_migrates_nothing(tmp_path):
    done = Installation(tmp_path).run("worker", "--check", check=False)
    assert (done.returncode, "cannot be read" in done.stderr) == (1, True)


def test_a_plain_rq_worker_passes_the_check(tmp_path):
    with redis_server(tmp_path) as url:
        installation = Installation(tmp_path, REDIS_URL=url).migrated()
        with installation.start("rqworker", "ocr"):
            assert eventually(lambda: installation.run("worker", "--check", check=False).stdout).endswith(
                "ocr\n"
            )
