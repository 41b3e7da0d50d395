"""Triagem's speed and memory, each beside its yardstick in one run. Linux only; give it an idle machine.

    python -m benchmarks.speed DATA/layouts [PART...] [--quick] [--every N] [--against REV] [--postgres]

Each part drives a new installation through its commands and routes.
"""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from django.conf import settings

from benchmarks import running
from benchmarks.speed import corrections, memory, reviewers, starting, throughput, whole_way
from benchmarks.speed.lab import Lab
from tests.databases import SERVER_VARIABLE
from tests.servers import postgres_server

QUICK_EVERY = 64
PARTS = {
    "whole": whole_way.whole_way,
    "workers": throughput.workers,
    "pages": throughput.long_file,
    "correction": corrections.correction,
    "reviewers": reviewers.reviewers,
    "memory": memory.memory,
    "start": starting.starting,
    "idle": starting.idle,
}

if __name__ == "__main__":
    parser = running.parser(__doc__)
    parser.add_argument("folder", type=Path, help="one sub-folder of PDFs for each class")
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default, or the first"
    )
    parser.add_argument("--postgres", action="store_true", help="on a throwaway PostgreSQL, not SQLite")
    parser.add_argument("--every", type=int, metavar="N", help="upload only every Nth file")
    parser.add_argument("--against", default="409fd72", metavar="REV", help="the release to compare with")
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}")
    options.every = options.every or (QUICK_EVERY if options.quick else 1)
    settings.configure()  # For Django's multipart encoder.
    with ExitStack() as stack:
        if options.postgres:
            os.environ[SERVER_VARIABLE] = stack.enter_context(postgres_server()).url
        for name in options.parts or (["whole"] if options.quick else PARTS):
            print(f"\n{name}", flush=True)
            with tempfile.TemporaryDirectory(prefix="triagem-speed-") as folder:
                PARTS[name](Lab(Path(folder), options))
