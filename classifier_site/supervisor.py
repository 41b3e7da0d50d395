"""Keeps the workers and the folder watcher of `serve` running."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from core.operations.heartbeats import beating
from core.workers import poll

logger = logging.getLogger(__name__)

GRACE_SECONDS = 5


@contextmanager
def supervised(commands: Sequence[Sequence[str]]) -> Iterator[None]:
    """Run one process for each `triagem` command, and start it again if it ends."""
    stop = threading.Event()
    keepers = [threading.Thread(target=_keep, args=[arguments, stop]) for arguments in commands]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()


@contextmanager
def working_in_a_thread(queues: Sequence[str]) -> Iterator[None]:
    """Run these queues' jobs inside this process."""
    if not queues:
        yield
        return
    stop = threading.Event()
    worker = threading.Thread(target=poll, args=[queues, stop], daemon=True)
    with beating(queues):
        worker.start()
        try:
            yield
        finally:
            stop.set()
            worker.join(GRACE_SECONDS)


def _keep(arguments: Sequence[str], stop: threading.Event) -> None:
    # -P keeps the current folder, which may hold anything, off the import path.
    command = [sys.executable, "-P", "-m", "classifier_site", *arguments, "--supervised"]
    while not stop.is_set():
        with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as worker:
            while not stop.wait(1) and worker.poll() is None:
                pass
            if not stop.is_set():
                logger.warning(
                    "`%s` ended with status %s; starting it again", " ".join(arguments), worker.returncode
                )
            worker.terminate()
            try:
                worker.wait(GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()  # Its job's lease runs out, and the job is taken up again.
