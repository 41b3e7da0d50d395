"""The child process: runs operations under a memory limit until its parent goes away."""

import contextlib
import gc
import importlib
import mmap
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from documents.reading import bundles, mail, operations, pages, properties, protocol, recognition, words
from documents.reading.limits import IMAGE_HEADROOM_BYTES, MEMORY_HEADROOM_BYTES
from documents.reading.result import Problem, UnreadableError

try:
    import resource
except ImportError:  # Windows
    resource = None  # type: ignore[assignment]

OPERATIONS = {
    name: operation
    for module in (operations, bundles, mail, pages, properties, recognition, words)
    for name, operation in module.OPERATIONS.items()
}
_LARGE_MODULES = {
    "words": "documents.reading.overlays",
    "scanned_words": "documents.reading.scanned",
    "image_pdf": "documents.reading.images",
}


def serve(parent: int) -> None:
    requests = os.fdopen(os.dup(0), "rb", buffering=0)
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    _silence_libraries()
    # On Windows a launcher may stand between the two processes; there the closed pipe ends the child.
    if os.name == "posix":
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    _set_limit("RLIMIT_CORE", 0)  # A core dump would hold the document and its password.
    size_at_start = _address_space()
    gc.freeze()
    gc.set_threshold(20_000)  # A page makes thousands of objects that soon go.

    with contextlib.suppress(EOFError, BrokenPipeError):
        protocol.receive(requests)
        protocol.send(replies, {})
        while True:
            request, data = protocol.receive(requests)
            if size_at_start:
                size_at_start += _load(request["operation"])
                headroom = (
                    IMAGE_HEADROOM_BYTES if request["operation"] == "image_pdf" else MEMORY_HEADROOM_BYTES
                )
                # The file, PDFium's copy of a stream and a reply of the same size come on top.
                _set_limit("RLIMIT_AS", size_at_start + headroom + 3 * len(data))
            problem, body = _answer(request, data)
            protocol.send(replies, {"problem": problem}, body)
            del request, data, body


def _load(operation: str) -> int:
    """Import the large libraries that an operation needs, and give the memory that they took."""
    if operation not in _LARGE_MODULES:
        return 0
    before = _address_space() or 0
    importlib.import_module(_LARGE_MODULES[operation])
    return (_address_space() or 0) - before


def _answer(request: dict[str, Any], data: bytes) -> tuple[Problem | None, bytes]:
    try:
        return None, OPERATIONS[request["operation"]](data, **request["arguments"])
    except UnreadableError as error:
        return error.problem, b""
    except (MemoryError, RecursionError):
        return Problem.TOO_COMPLEX, b""
    except Exception:
        return Problem.DAMAGED, b""


def _silence_libraries() -> None:
    """Their messages can quote the document, and would corrupt the replies or reach the logs."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)


def _end_with(parent: int) -> None:
    """An idle child sees its pipe close; this ends one that is busy inside PDFium."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _address_space() -> int | None:
    try:
        return int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    except OSError:
        return None


def _set_limit(name: str, value: int) -> None:
    if resource is not None:
        kind = getattr(resource, name)
        # Refused when the system's own limit is already lower.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (value, resource.getrlimit(kind)[1]))


if __name__ == "__main__":
    serve(int(sys.argv[1]))
