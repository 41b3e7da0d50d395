"""Train in a process of its own, so that TensorFlow can hang or run out of memory and harm nothing."""

import base64
import contextlib
import importlib.util
import json
import os
import platform
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

from core.portable import APART

TIME_LIMIT_SECONDS = 12 * 3600
MEMORY_BYTES = 4 * 2**30
MEMORY_BYTES_A_CHARACTER = 50
TICK_SECONDS = 1.0
OUT_OF_MEMORY_STATUS = 86

# TensorFlow has no build for a later Python or another machine. The markers of the `lstm` extra say the same.
NEWEST_PYTHON = (3, 14)
MACHINES = {("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("win32", "AMD64")}

Epoch = dict[str, Any]


class Problem(StrEnum):
    NO_TENSORFLOW = "no_tensorflow"
    TOO_LITTLE_DATA = "too_little_data"
    TIME = "time"
    MEMORY = "memory"
    KILLED = "killed"
    ERROR = "error"


class TrainingError(Exception):
    """`detail` is at most an exception's type and place: its message could quote a text."""

    def __init__(self, problem: Problem, detail: str = "") -> None:
        super().__init__(problem, detail)
        self.problem, self.detail = problem, detail


def has_tensorflow() -> bool:
    return importlib.util.find_spec("tensorflow") is not None


def is_tensorflow_made_for_machine() -> bool:
    return (sys.platform, platform.machine()) in MACHINES


def is_tensorflow_made_for_python() -> bool:
    return sys.version_info[:2] <= NEWEST_PYTHON


def train_apart(
    texts: Sequence[str],
    labels: Sequence[int],
    settings: dict[str, Any],
    on_epoch: Callable[[Epoch], None],
    on_tick: Callable[[], None],
) -> bytes:
    """The trained model's bytes. An exception from either callback ends the process."""
    memory = MEMORY_BYTES + MEMORY_BYTES_A_CHARACTER * sum(map(len, texts))
    request = {"texts": texts, "labels": labels, "settings": settings, "memory": memory}
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
    child = _spawn()
    threading.Thread(target=_converse, args=(child, request, replies), daemon=True).start()
    try:
        while time.monotonic() < deadline:
            on_tick()
            try:
                reply = replies.get(timeout=TICK_SECONDS)
            except queue.Empty:
                continue
            if reply is None:
                status = child.wait()
                problem = Problem.MEMORY if status == OUT_OF_MEMORY_STATUS else Problem.KILLED
                raise TrainingError(problem, f"exit status {status}")
            if "problem" in reply:
                raise TrainingError(Problem(reply["problem"]), reply["detail"])
            if "model" in reply:
                return base64.b64decode(reply["model"])
            on_epoch(reply["epoch"])
        raise TrainingError(Problem.TIME)
    finally:
        child.kill()
        child.wait()


def _spawn() -> subprocess.Popen[bytes]:
    """A new interpreter, as TensorFlow can hang after a fork. -P keeps the current folder off its path."""
    path = [str(Path(__file__).resolve().parent.parent), os.environ.get("PYTHONPATH")]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "models_registry.training_child"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A library's message can quote a text.
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, path))},
        **APART,  # Ctrl-C is for the parent, which ends the child.
    )


def _converse(
    child: subprocess.Popen[bytes], request: dict[str, Any], replies: queue.SimpleQueue[dict[str, Any] | None]
) -> None:
    """The child's input stays open to the end: its closing is how the child learns that its parent died."""
    assert child.stdin and child.stdout
    try:
        with contextlib.suppress(OSError, ValueError), child.stdout, child.stdin:
            child.stdin.write(json.dumps(request).encode() + b"\n")
            child.stdin.flush()
            for line in child.stdout:
                replies.put(json.loads(line))
    finally:
        replies.put(None)
