"""The CPU time of every page with 100,000 documents, as a ratio to that with 10,000.

    python -m benchmarks.pages [--quick] [--keep DIR] [--only PATTERN] [--postgres] [--queries] [--downloads]

It visits every GET route as an administrator and as a user who is confined to one unit in ten, and fails if
a page takes more than twice as long in the larger archive. docs/methods/scale.md gives the method.
With --quick it compares 2,000 with 20,000, and fails only for a page that gives an error.
"""

import os
import re
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django

from benchmarks import running
from benchmarks.running import use_data_folder

MOST = 2
NOTICED_MS = 25  # A page that grows by less passes: on one of a few milliseconds, the ratio is mostly noise.


def options():
    parser = running.parser(__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the archives here, or reuse them")
    parser.add_argument("--only", default="", metavar="PATTERN", help="visit the pages whose names match")
    parser.add_argument("--repeats", type=int, default=3, help="requests, of which the fastest counts")
    parser.add_argument("--postgres", action="store_true", help="on a temporary PostgreSQL server")
    parser.add_argument("--queries", action="store_true", help="print the slowest queries of what grows")
    parser.add_argument("--downloads", action="store_true", help="read streamed downloads to their end")
    chosen = parser.parse_args()
    if chosen.keep and chosen.postgres:
        parser.error("--keep is for SQLite only")
    return chosen


def main(chosen):
    from benchmarks.page_walk import measuring, routes

    sizes = (2_000, 20_000) if chosen.quick else (10_000, 100_000)
    measuring.prepare(sizes)
    visits = [visit for visit in routes.visits() if re.search(chosen.only, visit.label)]
    print(f"| page | user | ms at {sizes[0]:,} | ms at {sizes[1]:,} | ratio | queries |\n{'| --- ' * 6}|")
    failed = []
    for visit in running.progress(visits, "pages"):
        for user in measuring.users_of(visit):
            costs = measuring.compare(visit, user, sizes, 1 if chosen.quick else chosen.repeats)
            small, large = costs
            ratio, label = large.ms / small.ms, f"{visit.label} | {user}"
            grows = ratio > MOST and large.ms - small.ms > NOTICED_MS
            note = large.fault or small.fault or ("streams" if large.streams else "GROWS" * grows)
            figures = f"{small.ms:.0f} | {large.ms:.0f} | {ratio:.2f} {note}".strip()
            print(f"| {label} | {figures} | {len(small.queries)}, {len(large.queries)} |", flush=True)
            if note == "GROWS" and chosen.queries:
                for ms, sql in sorted(large.queries, reverse=True)[:3]:
                    print(f"    {ms:.0f} ms: {sql}") if ms > large.ms / 10 else None
            if large.streams and chosen.downloads:
                print(f"    {measuring.download(visit, user, sizes[1])}", flush=True)
            if large.fault or small.fault or (note == "GROWS" and not chosen.quick):
                failed.append(label)
    for name, reason in routes.EXCUSED.items() if not chosen.only else ():
        print(f"Not visited: {name}, since {reason}.")
    return f"{len(failed)} failed: {'; '.join(failed)}" if failed else None


if __name__ == "__main__":
    chosen = options()
    with ExitStack() as stack:
        folder = chosen.keep or stack.enter_context(tempfile.TemporaryDirectory())
        use_data_folder(folder)
        if chosen.postgres:
            from tests.servers import postgres_server

            os.environ["DATABASE_URL"] = stack.enter_context(postgres_server()).url
        django.setup()
        sys.exit(main(chosen))
