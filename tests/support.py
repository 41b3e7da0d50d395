"""Real programs and installations for tests."""

import atexit
import hashlib
import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection
from importlib.metadata import version
from pathlib import Path

import psycopg
import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from filelock import FileLock

from tests.databases import SERVER_VARIABLE, new_database

ROOT = Path(__file__).resolve().parent.parent


def program(name):
    """Find a program's path. Its absence skips the test, except in CI."""
    off_the_path = [ROOT / ".tools" / "bin", "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, off_the_path)]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.1)
    return value


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


@dataclass
class Site:
    url: str
    setup_url: str | None
    process: subprocess.Popen

    def api(self, token, path, *, form=None, body=None):
        """Call a route, and return the status with the JSON answer."""
        headers, data = {"Authorization": f"Bearer {token}"}, None
        if form is not None:
            headers["Content-Type"], data = MULTIPART_CONTENT, encode_multipart(BOUNDARY, form)
        elif body is not None:
            headers["Content-Type"], data = "application/json", json.dumps(body).encode()
        connection = HTTPConnection(self.url.removeprefix("http://"), timeout=150)
        try:
            connection.request("GET" if data is None else "POST", f"/api/v1{path}", data, headers)
            response = connection.getresponse()
            return response.status, json.load(response)
        finally:
            connection.close()


class Installation:
    """A data folder, driven through the `triagem` command as a user would.

    Under `tests.on_postgres` it has a PostgreSQL database of its own. DATABASE_URL="" insists on SQLite.
    """

    def __init__(self, folder, **variables):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "stderr.log"
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")
        }
        self.env = {**inherited, "TRIAGEM_DATA_DIR": str(self.folder / "data"), **variables}
        self.server = None if "DATABASE_URL" in variables else os.environ.get(SERVER_VARIABLE)
        if self.server:
            self.env["DATABASE_URL"] = new_database(self.server)

    def migrated(self):
        """Start from an empty database that has every migration, without running any."""
        if url := self.env.get("DATABASE_URL"):
            load_migrated(url)
        else:
            (self.folder / "data").mkdir(mode=0o700, exist_ok=True)
            copy_migrated(self.folder / "data" / "triagem.sqlite3")
        return self

    def with_demo(self):
        """Start from what `triagem demo` left in a new data folder, once for the whole test run."""
        demo = _demo(self.server)
        shutil.copytree(
            demo.folder / "data", self.folder / "data", ignore=shutil.ignore_patterns("secret-key")
        )
        if self.server:
            self.env["DATABASE_URL"] = new_database(self.server, copy_of=demo.env["DATABASE_URL"])
        return self

    def query(self, sql):
        """Run one statement on its database, whichever kind that is, and return any rows."""
        if url := self.env.get("DATABASE_URL"):
            database = psycopg.connect(url, autocommit=True)
        else:
            database = sqlite3.connect(self.folder / "data" / "triagem.sqlite3", 60, isolation_level=None)
        with closing(database):
            cursor = database.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def command(self, *args):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, args)]

    def run(self, *args, stdin=None, check=True):
        done = subprocess.run(self.command(*args), env=self.env, input=stdin, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    @contextmanager
    def start(self, *args, **options):
        with (
            self.log.open("a") as log,
            running(self.command(*args), env=self.env, stderr=log, **options) as p,
        ):
            yield p

    @contextmanager
    def serve(self, *args):
        with self.start("serve", "--port", 0, *args, stdout=subprocess.PIPE) as process:
            printed = os.read(process.stdout.fileno(), 4096).decode()
            addresses = re.findall(r"(?:running at|listens on) (http\S+)", printed)
            assert addresses, self.log.read_text()
            setup = re.search(r"http\S+key=\S+", printed)
            yield Site(addresses[-1].rstrip("/"), setup and setup[0], process)


@cache
def _demo(server):
    database = new_database(server) if server else ""
    demo = Installation(tempfile.mkdtemp(prefix="triagem-demo-"), DATABASE_URL=database)
    atexit.register(shutil.rmtree, demo.folder, ignore_errors=True)
    demo.migrated().run("demo")
    return demo


def copy_migrated(path):
    """Make a SQLite database that has every migration."""

    def keep(source, draft):
        path = source.folder / "data" / "triagem.sqlite3"
        with closing(sqlite3.connect(path)) as database, closing(sqlite3.connect(draft)) as copy:
            database.backup(copy)

    shutil.copyfile(_migrated("sqlite3", lambda: "", keep), path)


def load_migrated(url):
    """Give an empty PostgreSQL database every migration."""

    def keep(source, draft):
        subprocess.run(
            [program("pg_dump"), "--no-owner", "-f", draft, source.env["DATABASE_URL"]], check=True
        )

    dump = _migrated("sql", lambda: new_database(url), keep)
    options = ("--no-psqlrc", "--single-transaction", "--set", "ON_ERROR_STOP=1")
    subprocess.run([program("psql"), *options, "-f", dump, url], check=True, stdout=subprocess.DEVNULL)


def _migrated(suffix, new_url, keep):
    """Give the cached file that `keep` makes of a newly migrated database, until a migration changes."""
    path = ROOT / ".pytest_cache" / "migrated" / f"{_migrations_digest()}.{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                source = Installation(folder, DATABASE_URL=new_url())
                source.run("migrate")
                keep(source, source.folder / "draft")
                (source.folder / "draft").replace(path)
    return path


@cache
def _migrations_digest():
    apps = ("core", "documents", "models_registry")
    sources = sorted(path for app in apps for path in (ROOT / app).glob("**/migrations/*.py"))
    sources.append(ROOT / "documents/retention/schedule/defaults.py")  # A migration stores these rules.
    digest = hashlib.sha256(repr([version(name) for name in ("django", "django-axes", "django-rq")]).encode())
    for path in sources:
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]
