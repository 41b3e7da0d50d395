"""Keeps the workers and the folder watcher of `serve` running, and passes wake-ups on to the workers."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, cast

from core.operations.heartbeats import beating
from core.portable import APART
from core.wakeups import alarm
from core.workers import poll

logger = logging.getLogger(__name__)

GRACE_SECONDS = 240  # For the jobs in hand. The longest scan fits; a training does not.
NOTICE_AFTER_SECONDS = 3


@contextmanager
def supervised(commands: Sequence[Sequence[str]], stop: threading.Event | None = None) -> Iterator[None]:
    """Run one process for each `triagem` command, and start it again if it ends, until `stop`."""
    stop = stop or threading.Event()
    running: set[subprocess.Popen[bytes]] = set()
    keepers = [threading.Thread(target=_keep, args=[one, stop, running], daemon=True) for one in commands]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        try:
            _finish(keepers, stop)
        finally:
            for process in running.copy():
                process.kill()  # Its job's lease runs out, and the job is taken up again.


@contextmanager
def working_in_a_thread(queues: Sequence[str], stop: threading.Event | None = None) -> Iterator[None]:
    """Run these queues' jobs inside this process, until `stop`."""
    if not queues:
        yield
        return
    stop = stop or threading.Event()
    worker = threading.Thread(target=poll, args=[queues, stop], daemon=True)
    with beating(queues):
        worker.start()
        try:
            yield
        finally:
            _finish([worker], stop)


def _finish(threads: Sequence[threading.Thread], stop: threading.Event) -> None:
    """Set `stop`, and wait for the threads, unless a second signal is already ending the process."""
    stop.set()
    if isinstance(leaving := sys.exception(), SystemExit) and leaving.code:
        return
    started = time.monotonic()
    for seconds in (NOTICE_AFTER_SECONDS, GRACE_SECONDS):
        for thread in threads:
            thread.join(max(0, started + seconds - time.monotonic()))
        if seconds < GRACE_SECONDS and any(thread.is_alive() for thread in threads):
            logger.warning(
                "Finishing the jobs in hand, for up to %s s. Ctrl-C stops them now.", GRACE_SECONDS
            )


def _keep(arguments: Sequence[str], stop: threading.Event, running: set[subprocess.Popen[bytes]]) -> None:
    """Run one command, and start it again whenever it ends, until `stop`.

    `serve` talks to it through its standard input: a byte wakes it, and closing the pipe stops it.
    """
    # -P keeps the current folder, which may hold anything, off the import path.
    command = [sys.executable, "-P", "-m", "classifier_site", *arguments, "--supervised"]
    with alarm(arguments[1:] if arguments[0] == "worker" else [], stop) as woken:
        while not stop.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **APART) as process:
                running.add(process)
                while not stop.is_set() and process.poll() is None:
                    if woken.wait(1):
                        woken.clear()
                        with suppress(OSError):
                            cast(IO[bytes], process.stdin).write(b".")
            running.remove(process)
            if not stop.is_set():
                name = " ".join(arguments)
                logger.warning("`%s` ended with status %s; starting it again", name, process.returncode)
                stop.wait(1)
