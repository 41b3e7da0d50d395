"""Long-lived child processes, each lent to one thread at a time."""

import atexit
import math
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from documents.reading import limits, protocol
from documents.reading.result import Problem, UnreadableError

_IMPORT_ROOT = str(Path(__file__).resolve().parents[2])
_START_SECONDS = 60
_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each page's bitmaps back to the system, and have them cleared again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(16 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
}


class ReaderUnavailableError(RuntimeError):
    """No child process would start: a fault of the installation, not of the file."""


class Child:
    def __init__(self) -> None:
        paths = filter(None, [_IMPORT_ROOT, os.environ.get("PYTHONPATH")])
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "documents.reading.child", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A buffered pipe has a lock, which a fork could inherit in its held state.
            bufsize=0,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), **_SETTINGS},
            # Ctrl-C is for the parent, which may want to finish the file in hand.
            start_new_session=True,
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)
        self.served = 0
        self.timed_out = False
        self._deadline = self._looks_at = math.inf
        self._changed = threading.Condition()
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, header: dict[str, Any], body: bytes, seconds: float) -> tuple[dict[str, Any], bytes]:
        self._allow(seconds)
        try:
            protocol.send(self.requests, header, body)
            return protocol.receive(self.replies)
        finally:
            self._allow(math.inf)

    def _allow(self, seconds: float) -> None:
        with self._changed:
            self._deadline = time.monotonic() + seconds
            if self._deadline < self._looks_at:
                self._changed.notify()

    def _watch(self) -> None:
        """Kill the child at a request's deadline. Waking a thread for each request would cost more."""
        with self._changed:
            while (left := self._deadline - time.monotonic()) > 0:
                self._looks_at = self._deadline
                self._changed.wait(None if left == math.inf else left)
            self.timed_out = True
            self.process.kill()

    def close_pipes(self) -> None:
        self.requests.close()
        self.replies.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self._allow(0)  # So that its watcher ends.
        self.close_pipes()


class Pool:
    """Starts children when they are first needed, and replaces those that die, hang or grow old."""

    def __init__(self, size: int = limits.MAX_CHILDREN, requests: int = limits.REQUESTS_PER_CHILD) -> None:
        self._size = size
        self._requests = requests
        self._children: set[Child] = set()
        self._start_afresh()
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._start_afresh)

    def run(
        self, operation: str, data: bytes, arguments: dict[str, Any], seconds: float | None = None
    ) -> bytes:
        """Run one of `child.OPERATIONS` on a file. Raise UnreadableError if the file defeats it."""
        request = {"operation": operation, "arguments": arguments}
        with self._slots:
            # A child can die through no fault of the file, so a death earns one more try in a fresh child.
            for fresh in (False, True):
                child = self._start() if fresh else self._take()
                reusable = False
                try:
                    reply, body = child.ask(request, data, seconds or limits.TIME_LIMIT_SECONDS)
                    child.served += 1
                    reusable = reply["problem"] != Problem.TOO_COMPLEX and child.served < self._requests
                except (EOFError, OSError):
                    if child.timed_out:
                        break
                    continue
                finally:
                    self._release(child, reusable and not child.timed_out)
                if reply["problem"]:
                    raise UnreadableError(Problem(reply["problem"]))
                return body
        raise UnreadableError(Problem.TOO_COMPLEX)

    def start_early(self) -> None:
        """Start a child in the background, so that the first file need not wait for one."""

        def start() -> None:
            with suppress(ReaderUnavailableError):  # The first file meets the same error, and reports it.
                self._release(self._start(), reusable=True)

        threading.Thread(target=start, daemon=True).start()

    def close(self) -> None:
        """Stop the idle children. A busy one ends by itself when this process does."""
        while child := self._pop_idle():
            self._release(child, reusable=False)

    def _start_afresh(self) -> None:
        # After a fork these children still serve the original process.
        for child in self._children:
            child.close_pipes()
            child.process.returncode = 0
        self._children = set()
        self._idle: list[Child] = []
        self._lock = threading.Lock()
        self._slots = threading.BoundedSemaphore(self._size)

    def _pop_idle(self) -> Child | None:
        with self._lock:
            return self._idle.pop() if self._idle else None

    def _take(self) -> Child:
        while child := self._pop_idle():
            if child.process.poll() is None:
                return child
            self._release(child, reusable=False)
        return self._start()

    def _start(self) -> Child:
        """Start a child and wait for it, so that a broken installation is never blamed on a file."""
        for _ in range(2):
            try:
                child = Child()
            except OSError as error:
                raise ReaderUnavailableError("The PDF reader's process could not be started.") from error
            self._children.add(child)
            try:
                child.ask({}, b"", _START_SECONDS)
            except (EOFError, OSError):
                self._release(child, reusable=False)
            else:
                return child
        raise ReaderUnavailableError("The PDF reader's process ended as it started; see standard error.")

    def _release(self, child: Child, reusable: bool) -> None:
        if reusable:
            with self._lock:
                self._idle.append(child)
        else:
            child.stop()
            self._children.discard(child)
