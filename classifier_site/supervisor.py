"""Keeps the worker processes of `serve` running."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

logger = logging.getLogger(__name__)

GRACE_SECONDS = 5


@contextmanager
def supervised_workers(queues: Sequence[str]) -> Iterator[None]:
    """Run one process for each entry of `queues`, and start it again if it ends."""
    stop = threading.Event()
    keepers = [threading.Thread(target=_keep, args=[queue, stop]) for queue in queues]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()


def _keep(queue: str, stop: threading.Event) -> None:
    # -P keeps the current folder, which may hold anything, off the import path.
    command = [sys.executable, "-P", "-m", "classifier_site", "worker", queue, "--supervised"]
    while not stop.is_set():
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while not stop.wait(1) and worker.poll() is None:
                pass
            if not stop.is_set():
                logger.warning("A %s worker ended with status %s; starting another", queue, worker.returncode)
            worker.terminate()
            try:
                worker.wait(GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()  # Its job's lease runs out, and the job is taken up again.
