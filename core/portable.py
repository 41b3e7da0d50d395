"""The few things that must be done differently on Windows."""

import io
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

WINDOWS = sys.platform == "win32"
BUSY_FILE_SECONDS = 5

# Options of `subprocess.Popen` for a child that Ctrl-C must not reach.
APART: dict[str, Any] = {"process_group": 0}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def lower_priority(steps: int) -> None:
    """Leave the processor to other processes first. Windows has no `nice`, and nothing changes there."""
    if not WINDOWS:
        os.nice(steps)


def stop_self() -> None:
    """Run this process's handler of SIGTERM, from any thread."""
    if WINDOWS:
        signal.raise_signal(signal.SIGTERM)  # `os.kill` would end the process without it.
    else:
        os.kill(os.getpid(), signal.SIGTERM)  # Unlike `raise_signal`, it interrupts the main thread's wait.


def take_standard_input() -> int:
    """Move standard input to a descriptor of its own, for a thread to wait on.

    On Windows, whatever touches a pipe waits for the read that is under way, and loading a library or
    starting a child touches standard input.
    """
    taken, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return taken


def use_utf8() -> None:
    """Make the standard streams UTF-8 on Windows, whose local code page lacks the mark of a redaction."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if WINDOWS and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def once_closed(change: Callable[[], T]) -> T:
    """Run `change`, which replaces, moves or deletes a file. On Windows, retry while someone has it open."""
    deadline = time.monotonic() + BUSY_FILE_SECONDS
    while True:
        try:
            return change()
        except PermissionError:
            if not WINDOWS or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
