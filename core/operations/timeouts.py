"""Time limits for calls and connections that have none of their own."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")


def within(seconds: float, call: Callable[[], T]) -> T:
    """Wait so many seconds for a call, then raise TimeoutError. The call is left to end in its thread."""
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(call).result(seconds)
    finally:
        pool.shutdown(wait=False)


@contextmanager
def cut_at(deadline: float, line: socket.socket) -> Iterator[None]:
    """Shut the socket down at `deadline`, a monotonic time. Its own timeout starts again with every byte."""
    with line.dup() as handle:  # TLS takes the original over.

        def cut() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
