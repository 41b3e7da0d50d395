"""Real Redis and PostgreSQL servers, on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

from tests.support import free_port, program, running


@contextmanager
def redis_server(folder, port=None):
    port = port or free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with running(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert any("Ready to accept connections" in line for line in process.stdout)
        yield f"redis://127.0.0.1:{port}/0"


class Postgres:
    """A throwaway cluster on loopback. PostgreSQL refuses to run as root, so root runs it as nobody."""

    def __init__(self, folder, durable=False):
        self.folder, self.port, self.fsync = folder, free_port(), "on" if durable else "off"
        self.url = f"postgres://triagem@127.0.0.1:{self.port}/postgres"
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._run(
            "initdb", "--username=triagem", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"
        )

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={self.fsync}"
        self._run("pg_ctl", "start", "--wait", "--log", "log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, name, *args):
        command = [program(name), *args, "--pgdata", "cluster"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()
