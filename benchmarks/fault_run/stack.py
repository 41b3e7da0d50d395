"""A throwaway installation of real processes on loopback, and the ways to hurt it."""

import errno
import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg
from redis import Redis

from tests.servers import Postgres
from tests.support import Installation, eventually, free_port, program

STORAGE_MB = 96
RESTART_SECONDS = 1
RECOVERY_SECONDS = 600
WORKERS = (["read"], ["read"], ["ocr", "train", "notify"])


class Service:
    """A process that is started again whenever it ends, as a supervisor would."""

    def __init__(self, command: list[str], log: list[str], **options: object) -> None:
        self.command, self.log, self.options = command, log, options
        self.starts = 0

    def start(self) -> None:
        self.ending = threading.Event()
        self._launch()
        self.keeper = threading.Thread(target=self._keep, daemon=True)
        self.keeper.start()

    def stop(self) -> None:
        self.ending.set()
        while self.keeper.is_alive():
            self.process.kill()
            self.keeper.join(0.2)

    def children(self) -> list[int]:
        pids = []
        for listing in Path(f"/proc/{self.process.pid}/task").glob("*/children"):
            with suppress(OSError):
                pids += map(int, listing.read_text().split())
        return pids

    def _launch(self) -> None:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = subprocess.Popen(self.command, text=True, **pipes, **self.options)
        self.starts += 1

    def _keep(self) -> None:
        while True:
            with self.process:
                for line in self.process.stdout:
                    self.log.append(line)
            if self.ending.wait(RESTART_SECONDS):
                return
            self._launch()


class Stack:
    def __init__(self, folder: Path, postgres: Postgres, mounted: bool) -> None:
        self.postgres, self.mounted = postgres, mounted
        self.port, self.redis_port = free_port(), free_port()
        self.files = folder / "data" / "files"
        self.log: list[str] = []
        redis_url = f"redis://127.0.0.1:{self.redis_port}/0"
        self.installation = Installation(folder, DATABASE_URL=postgres.url, REDIS_URL=redis_url)
        # Whatever the caller's shell points at, this installation uses only what was started here.
        env = self.installation.env
        for name in [name for name in env if name.startswith("TRIAGEM_") and name != "TRIAGEM_DATA_DIR"]:
            del env[name]
        redis = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""]
        self.redis = Service(redis, [], cwd=folder)
        self.site = self._triagem("serve", "--port", self.port, "--workers", 0)
        self.workers = [self._triagem("worker", *queues) for queues in WORKERS]

    def _triagem(self, *args: object) -> Service:
        return Service(self.installation.command(*args), self.log, env=self.installation.env)

    def deadlocks(self) -> int:
        """Count those in PostgreSQL's log, which outlasts a restart and shows the ones that a retry hid."""
        return (self.postgres.folder / "log").read_text().count("deadlock detected")

    def is_idle(self) -> bool:
        return not self.installation.query("SELECT 1 FROM core_job WHERE state <> 'failed' LIMIT 1")

    def kill_workers(self) -> None:
        self._catch_a_job()
        for worker in self.workers:
            worker.process.kill()

    def kill_readers(self) -> None:
        self._catch_a_job()
        for pid in eventually(lambda: [child for worker in self.workers for child in worker.children()]):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def kill_site(self) -> None:
        self.site.process.kill()

    def empty_redis(self) -> None:
        with Redis("127.0.0.1", self.redis_port) as redis:
            redis.flushall()

    @contextmanager
    def without_redis(self) -> Iterator[None]:
        self.redis.stop()
        yield
        self.redis.start()

    @contextmanager
    def without_postgres(self) -> Iterator[None]:
        self._catch_a_job()
        self.postgres.stop()
        try:
            yield
        finally:
            self.postgres.start()

    def full_storage(self) -> AbstractContextManager[None]:
        return self._ballast() if self.mounted else self._no_file_may_grow()

    @contextmanager
    def _ballast(self) -> Iterator[None]:
        assert self.files.is_mount(), "Only the run's own small disk is ever filled."
        with tempfile.TemporaryFile(dir=self.files, buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(2**20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            yield

    @contextmanager
    def _no_file_may_grow(self) -> Iterator[None]:
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        processes = [service.process for service in (self.site, *self.workers)]
        for process in processes:
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        yield
        for process in processes:
            if process.poll() is None:
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)

    def _catch_a_job(self) -> None:
        """Wait a little for a job to be in a worker's hands."""
        deadline = time.monotonic() + 5
        held = "SELECT 1 FROM core_job WHERE state = 'running' AND lease_ends_at > now() + interval '29 s'"
        with psycopg.connect(self.postgres.url, autocommit=True) as database:
            while time.monotonic() < deadline and not database.execute(held).fetchone():
                time.sleep(0.005)


def comes_true(
    condition: Callable[[], object], pause: float = 0.01, seconds: float = RECOVERY_SECONDS
) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True


@contextmanager
def prepared_stack(may_mount: bool = True) -> Iterator[Stack]:
    """PostgreSQL and Redis run. The site and the workers are left to `serving`."""
    with ExitStack() as undo:
        folder, cluster = (Path(undo.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        files = folder / "data" / "files"
        files.mkdir(parents=True)
        mount = ["mount", "-t", "tmpfs", "-o", f"size={STORAGE_MB}m", "tmpfs", files]
        if may_mount and os.geteuid() == 0 and subprocess.run(mount, capture_output=True).returncode == 0:
            undo.callback(subprocess.run, ["umount", "--lazy", files], check=True)
        postgres = Postgres(cluster, durable=True)
        postgres.start()
        undo.callback(postgres.stop)
        stack = Stack(folder, postgres, files.is_mount())
        stack.installation.migrated()
        stack.redis.start()
        undo.callback(stack.redis.stop)
        yield stack


@contextmanager
def serving(stack: Stack) -> Iterator[None]:
    with ExitStack() as undo:
        for service in (stack.site, *stack.workers):
            service.start()
            undo.callback(service.stop)
        eventually(lambda: any("Triagem is running" in line for line in stack.log))
        yield
