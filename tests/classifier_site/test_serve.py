"""The site with real workers, with and without a real Redis."""

import os
import signal
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from django.apps import apps
from redis import Redis

from tests.factories import POLICY, sample_file
from tests.servers import redis_server
from tests.support import Installation, eventually, free_port

PLANTED = ("Zuleica Quaresma Vasconcelos", "Ubirajara dos Anjos Wanderley Xavier")


def children(process):
    tasks = Path(f"/proc/{process.pid}/task")
    if not tasks.exists():
        pytest.skip("needs /proc")
    return {int(pid) for task in tasks.glob("*/children") for pid in task.read_text().split()}


def registry_rows(triagem):
    models = (model for app in ("models_registry", "core") for model in apps.get_app_config(app).get_models())
    rows = [triagem.query(f"SELECT * FROM {model._meta.db_table}") for model in models]
    return rows, triagem.query('SELECT "values", detail FROM models_registry_signature')


def redis_contents(redis):
    """Every job that Redis holds, with its compressed data opened."""
    values = []
    for key in redis.scan_iter():
        values.append(key)
        for value in redis.hvals(key) if redis.type(key) == b"hash" else [redis.dump(key)]:
            with suppress(zlib.error, TypeError):
                value = zlib.decompress(value)
            values.append(value)
    return values


def test_rq_workers_classify_and_no_planted_name_leaves_the_document(tmp_path):
    with redis_server(tmp_path) as url:
        triagem = Installation(tmp_path, REDIS_URL=url, TRIAGEM_LOG_LEVEL="DEBUG").migrated()
        redis = Redis.from_url(url)
        token = triagem.run("token", "ana", "--role", "staff").stdout.strip()
        with triagem.serve("--workers", 0) as site:
            ids = [
                site.api(token, "/documents", form={"file": sample_file(name=name)})[1]["id"]
                for name in PLANTED
            ]
            in_redis = redis_contents(redis)
            assert b"answer_wakeup" in b"".join(in_redis)
            with triagem.start("worker", "read"):
                for id in ids:
                    eventually(lambda id=id: site.api(token, f"/documents/{id}")[1]["status"] != "queued")
                for id in ids:
                    assert site.api(token, f"/documents/{id}/review", body={"class": POLICY})[0] == 200
                status, following = site.api(token, "/documents?wait=60", form={"file": sample_file(seed=5)})
                assert (status, following["class"]) == (200, POLICY)
                (worker,) = redis.smembers("rq:workers")
                eventually(lambda: int(redis.hget(worker, "successful_job_count") or 0) >= 3)
                in_redis += redis_contents(redis)

    tables, signatures = registry_rows(triagem)
    assert len(signatures) == 2
    assert signatures[0] == signatures[1]
    everything = f"{tables} {in_redis} {triagem.log.read_text()}".lower()
    assert "aurora" in everything
    assert [
        word for name in PLANTED for word in name.lower().split() if len(word) > 3 and word in everything
    ] == []


def test_work_is_done_when_redis_is_emptied_or_stopped(tmp_path):
    port = free_port()
    triagem = Installation(tmp_path, REDIS_URL=f"redis://127.0.0.1:{port}/0").migrated()
    token = triagem.run("token", "ana", "--role", "staff").stdout.strip()
    with triagem.serve("--workers", 0) as site, ExitStack() as redis:
        url = redis.enter_context(redis_server(tmp_path, port))
        status, lost = site.api(token, "/documents", form={"file": sample_file(seed=1)})
        assert status == 202
        Redis.from_url(url).flushall()
        with triagem.start("worker"):
            eventually(lambda: site.api(token, f"/documents/{lost['id']}")[1]["status"] == "unknown")
            redis.close()
            assert site.api(token, "/documents?wait=60", form={"file": sample_file(seed=2)})[0] == 200


def test_serve_runs_and_replaces_its_own_workers_and_takes_them_along(tmp_path):
    triagem = Installation(tmp_path).migrated()
    token = triagem.run("token", "ana", "--role", "staff").stdout.strip()
    with triagem.serve("--workers", 1) as site:
        _, first = site.api(token, "/documents?wait=60", form={"file": sample_file(seed=1)})
        site.api(token, f"/documents/{first['id']}/review", body={"class": POLICY})
        for worker in children(site.process):
            os.kill(worker, signal.SIGKILL)
        assert site.api(token, "/documents?wait=60", form={"file": sample_file(seed=2)})[1]["class"] == POLICY
        assert "pdfium" not in Path(f"/proc/{site.process.pid}/maps").read_text()
        in_the_site = f"SELECT CAST(queues AS text) FROM core_heartbeat WHERE pid = {site.process.pid}"
        assert triagem.query(in_the_site) == [('["notify"]',)]
        workers = children(site.process)
        site.process.kill()
        eventually(lambda: not any(is_running(worker) for worker in workers))


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False
