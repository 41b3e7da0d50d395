"""docker-compose.yml, as the real Compose reads it, run as processes because tests have no Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from django.conf import settings
from psycopg import sql
from redis import Redis
from rq import Worker

from classifier_site.supervisor import GRACE_SECONDS
from documents.reading.limits import OCR_SECONDS, TIME_LIMIT_SECONDS
from tests.deployment.visitor import Visitor
from tests.factories import sample_file
from tests.servers import postgres_server
from tests.support import ROOT, Site, eventually, free_port, program, running

PASSWORD = "a/b@c:d%e"  # It would break a URL.


def configure(folder, password):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    example = (ROOT / ".env.example").read_text()
    (folder / ".env").write_text(example.replace("POSTGRES_PASSWORD=", f"POSTGRES_PASSWORD={password}"))
    command = [program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={"HOME": str(folder)}, capture_output=True, text=True)


@pytest.fixture
def services(tmp_path):
    done = configure(tmp_path, PASSWORD)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


class Host:
    """Stands in for the engine: containers' names become loopback, ports free ones, and volumes folders."""

    def __init__(self, folder, postgres):
        self.folder = folder
        self.ports = {"8000": free_port(), "6379": free_port(), "5432": postgres.port}

    def local(self, text):
        text = re.sub(r"0\.0\.0\.0|\b(postgres|redis)(?=:\d)", "127.0.0.1", text)
        return re.sub(r"\b(8000|6379|5432)\b", lambda port: str(self.ports[port[0]]), text)

    def options(self, service):
        mounts = {one["target"]: str(self.folder / one["source"]) for one in service.get("volumes", ())}
        env = {
            key: mounts.get(value, self.local(value)) for key, value in service.get("environment", {}).items()
        }
        folders = [Path(sys.executable).parent, Path(program("pg_isready")).parent, os.environ["PATH"]]
        return {"env": {**env, "PATH": os.pathsep.join(map(str, folders))}, "cwd": self.folder}

    def start(self, service, *more, **options):
        return running([*map(self.local, service["command"]), *more], **self.options(service), **options)

    def is_healthy(self, service):
        kind, *command = service["healthcheck"]["test"]
        assert kind == "CMD"
        done = subprocess.run([*map(self.local, command)], **self.options(service), capture_output=True)
        return done.returncode == 0


def initialise_as_its_image_does(postgres, service):
    given = service["environment"]
    with psycopg.connect(postgres.url, autocommit=True) as server:
        user, database = sql.Identifier(given["POSTGRES_USER"]), sql.Identifier(given["POSTGRES_DB"])
        server.execute(sql.SQL("ALTER USER {} PASSWORD {}").format(user, given["POSTGRES_PASSWORD"]))
        server.execute(sql.SQL("CREATE DATABASE {}").format(database))
        (Path(postgres.folder) / "cluster/pg_hba.conf").write_text("host all all all scram-sha-256\n")
        server.execute("SELECT pg_reload_conf()")


def test_there_is_no_default_password(tmp_path):
    done = configure(tmp_path, "")
    assert (done.returncode > 0, "POSTGRES_PASSWORD" in done.stderr) == (True, True)


def test_every_queue_has_a_worker_and_only_the_site_is_published(services):
    assert {name.removeprefix("worker-") for name in services} == {
        *settings.QUEUES,
        "site",
        "postgres",
        "redis",
    }
    assert {service["restart"] for service in services.values()} == {"unless-stopped"}
    published = [(name, port["host_ip"]) for name, one in services.items() for port in one.get("ports", ())]
    assert published == [("site", "127.0.0.1")]


def test_every_service_rotates_its_log(services):
    assert all({"max-size", "max-file"} <= set(one["logging"]["options"]) for one in services.values())


def test_a_worker_has_the_time_to_finish_a_scan(services):
    assert OCR_SECONDS + TIME_LIMIT_SECONDS < GRACE_SECONDS
    periods = {services[f"worker-{queue}"]["stop_grace_period"] for queue in settings.QUEUES}
    assert periods == {"{}m{}s".format(*divmod(GRACE_SECONDS, 60))}


def test_the_image_is_not_root_and_has_the_sites_health_check(services):
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert re.findall(r"^USER (.+)", dockerfile, re.MULTILINE) == ["10001"]
    check = re.search(r"^HEALTHCHECK .*\n +CMD (.+)", dockerfile, re.MULTILINE)[1]
    assert ["CMD", *json.loads(check)] == services["site"]["healthcheck"]["test"]


@pytest.mark.long
def test_its_commands_and_health_checks_take_an_upload_to_its_result(services, tmp_path):
    program("redis-server")
    site, workers = services["site"], [services[f"worker-{queue}"] for queue in settings.QUEUES]
    log = tmp_path / "site.log"
    with ExitStack() as stack:
        postgres = stack.enter_context(postgres_server())
        initialise_as_its_image_does(postgres, services["postgres"])
        host = Host(tmp_path, postgres)
        assert not (host.is_healthy(services["redis"]) or host.is_healthy(site))
        stack.enter_context(host.start(services["redis"], "--bind", "127.0.0.1", stdout=subprocess.DEVNULL))
        eventually(lambda: all(host.is_healthy(services[name]) for name in site["depends_on"]))
        process = stack.enter_context(host.start(site, stdout=stack.enter_context(log.open("w"))))
        eventually(lambda: host.is_healthy(site))
        assert not host.is_healthy(workers[0])
        for worker in workers:
            stack.enter_context(host.start(worker))
        redis = Redis(host="127.0.0.1", port=host.ports["6379"])
        eventually(lambda: Worker.count(redis) == len(workers))
        assert all(map(host.is_healthy, workers))

        address = host.options(site)["env"]["TRIAGEM_URL"]
        Visitor(address).become_first_administrator(re.search(r"http\S+key=\S+", log.read_text())[0])
        token = subprocess.check_output(["triagem", "token", "ana"], **host.options(site), text=True).strip()
        status, result = Site(address, None, process).api(
            token, "/documents?wait=90", form={"file": sample_file()}
        )
        assert (status, result["status"]) == (200, "unknown")
    assert len(list((tmp_path / "data" / "files" / "originals").glob("*/*"))) == 1
    assert not host.is_healthy(services["postgres"])
