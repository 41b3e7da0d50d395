"""The training process. It takes one JSON line, and answers with a line an epoch and then the model."""

import base64
import contextlib
import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.portable import WINDOWS, take_standard_input
from models_registry.text.dataset import TooLittleDataError
from models_registry.text.settings import Settings
from models_registry.training_process import OUT_OF_MEMORY_STATUS, Problem

NICENESS = 15
WATCH_SECONDS = 0.2


def serve() -> None:
    replies = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # Whatever a library prints must not be taken for a reply.
    request = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_parent, args=[take_standard_input()], daemon=True).start()
    if not WINDOWS:
        _give_way(request["memory"])

    def reply(**message: object) -> None:
        print(json.dumps(message), file=replies, flush=True)

    try:
        reply(model=base64.b64encode(_train(request, lambda epoch: reply(epoch=epoch))).decode())
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        detail = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        reply(problem=_problem(error), detail=detail)


def _train(request: dict[str, Any], on_epoch: Callable[[dict], None]) -> bytes:
    from models_registry.text.training import train  # TensorFlow loads under the limits.

    return train(request["texts"], request["labels"], Settings(**request["settings"]), on_epoch).to_bytes()


def _problem(error: Exception) -> Problem:
    if isinstance(error, MemoryError) or type(error).__name__ == "ResourceExhaustedError":
        return Problem.MEMORY
    if isinstance(error, ImportError):
        return Problem.NO_TENSORFLOW
    return Problem.TOO_LITTLE_DATA if isinstance(error, TooLittleDataError) else Problem.ERROR


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def _give_way(memory: int) -> None:
    """Leave the processor to classification, and be the first to go when the machine runs out of memory."""
    import resource  # Windows has none.

    def watch() -> None:
        # TensorFlow reserves far more address space than it uses, so RLIMIT_AS would be no measure.
        unit = 1 if sys.platform == "darwin" else 1024
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit <= memory:
            time.sleep(WATCH_SECONDS)
        os._exit(OUT_OF_MEMORY_STATUS)

    os.nice(NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold the texts.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    serve()
