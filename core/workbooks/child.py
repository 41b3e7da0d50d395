"""The child process: a workbook on standard input, JSON on standard output."""

import contextlib
import importlib
import json
import sys
from typing import Any

from core.workbooks.grid import Allowance, UnreadError

MEMORY_HEADROOM_BYTES = 256 * 2**20
MEMORY_A_CHARACTER = 12


def answer(kind: str, data: bytes, allowance: Allowance) -> dict[str, Any]:
    """Read the workbook with the module named `kind`. Gives its `sheets`, or a `problem`."""
    reader = importlib.import_module(f"core.workbooks.{kind}")
    try:
        return {"sheets": [grid.finish() for grid in reader.read(data, allowance)]}
    except UnreadError as error:
        return {"problem": error.args}
    except MemoryError:
        return {"problem": ["too_large"]}
    except KeyboardInterrupt:
        raise
    except BaseException:  # Whatever the ZIP and XML parsers raise, and Rust's panics.
        return {"problem": ["damaged"]}


def main(kind: str, seconds: str, *limits: str) -> None:
    allowance = Allowance(*map(int, limits))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would load it, and its threads.
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows, or a lower limit already.
        import resource

        memory = MEMORY_HEADROOM_BYTES + MEMORY_A_CHARACTER * allowance.characters
        for name, most in (("CORE", 0), ("CPU", int(seconds)), ("AS", memory)):
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))
    sys.stdout.write(json.dumps(answer(kind, sys.stdin.buffer.read(), allowance)))


if __name__ == "__main__":
    main(*sys.argv[1:])
