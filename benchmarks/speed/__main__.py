"""Triagem's speed and memory, each beside its yardstick in one run. Linux only; give it an idle machine.

    python -m benchmarks.speed DATA/layouts [PART...] [--postgres]

Each part drives a new installation through its commands and routes.
"""

import argparse
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from django.conf import settings

from benchmarks.speed import corrections, memory, reviewers, throughput
from benchmarks.speed.lab import Lab
from tests.databases import SERVER_VARIABLE
from tests.servers import postgres_server

PARTS = {
    "workers": throughput.workers,
    "pages": throughput.long_file,
    "correction": corrections.correction,
    "reviewers": reviewers.reviewers,
    "memory": memory.memory,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="one sub-folder of PDFs for each class")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--postgres", action="store_true", help="on a throwaway PostgreSQL, not SQLite")
    options = parser.parse_args()
    settings.configure()  # For Django's multipart encoder.
    with ExitStack() as stack:
        if options.postgres:
            os.environ[SERVER_VARIABLE] = stack.enter_context(postgres_server()).url
        for name in options.parts or PARTS:
            print(f"\n{name}", flush=True)
            with tempfile.TemporaryDirectory(prefix="triagem-speed-") as folder:
                PARTS[name](Lab(Path(folder), options.folder))
