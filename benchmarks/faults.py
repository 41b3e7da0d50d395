"""Work through the API while processes are killed, servers stop and the storage fills; then let several
people correct, merge, divide and erase on one template at once.

    python -m benchmarks.faults [--quick] [--only faults|contention] [--seed N] [--no-mount]

It needs Linux, PostgreSQL and Redis, starts its own on loopback, and exits with 1 if anything was lost,
doubled or left undone, or if people got in each other's way. docs/methods/faults.md has the method.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

import django
from django.conf import settings

from benchmarks.fault_run.checking import check_deadlocks, check_files, check_rows
from benchmarks.fault_run.clients import SENDERS, Clients, Ledger
from benchmarks.fault_run.contention import FEW_ROUNDS, ROUNDS, contend
from benchmarks.fault_run.stack import Stack, comes_true, prepared_stack, serving
from benchmarks.running import parser, say
from documents.samples import TEMPLATES, make_sample

# Each strikes at once, or gives an outage that lasts for a `with` block.
FAULTS: dict[str, Callable[[Stack], AbstractContextManager[None] | None]] = {
    "kill workers": Stack.kill_workers,
    "restart PostgreSQL": Stack.without_postgres,
    "kill readers": Stack.kill_readers,
    "empty Redis": Stack.empty_redis,
    "fill storage": Stack.full_storage,
    "kill site": Stack.kill_site,
    "stop Redis": Stack.without_redis,
}
SHORT, LONG = 3, 35  # Seconds. A long outage outlasts a job's three attempts and its lease.


@dataclass(frozen=True)
class Plan:
    seed: int
    uploads: int
    templates: int
    faults: list[tuple[str, int]]


def short_plan(seed: int = 0) -> Plan:
    """Workers die first, so that their leases run out during the other faults."""
    return Plan(seed, 70, 3, [(name, SHORT) for name in FAULTS])


def full_plan(seed: int = 0) -> Plan:
    faults = [(name, seconds) for name in FAULTS for seconds in (SHORT, SHORT, LONG)]
    Random(seed).shuffle(faults)
    return Plan(seed, 1000, len(TEMPLATES), faults)


def run(stack: Stack, plan: Plan) -> tuple[Ledger, dict[str, Any]]:
    lots, paths = Random(plan.seed), list(TEMPLATES)[: plan.templates]
    samples = [make_sample(lots.choice(paths), plan.seed * 10**6 + n + 1) for n in range(plan.uploads)]
    token = stack.installation.run("token", "faults", "--role", "admin").stdout.strip()
    with serving(stack), ExitStack() as undo:
        clients = Clients(stack.port, token)
        undo.callback(clients.ending.set)
        for path in paths[:-1]:  # The last template is left to the reviewers.
            clients.teach(path)
        began = time.monotonic()
        for number, (name, seconds) in enumerate(plan.faults):
            say(f"fault {number + 1} of {len(plan.faults)}: {name}")
            share = samples[number :: len(plan.faults)]
            before = round(len(share) * lots.uniform(0.6, 0.8))
            clients.offer(share[:before])
            # The fault comes in mid-burst, with requests in flight and jobs waiting. Then more is sent.
            comes_true(lambda: clients.to_send.unfinished_tasks <= SENDERS)
            with (outage := FAULTS[name](stack)) or nullcontext():
                clients.offer(share[before:])
                time.sleep(seconds if outage else 0)
            comes_true(lambda: not clients.to_send.unfinished_tasks)
        ended = time.monotonic()
        say("waiting for the remaining work")
        if not comes_true(lambda: not clients.unfinished and stack.is_idle(), 0.5):
            clients.ledger.surprises.append("The work was not finished in time.")
        recovered = time.monotonic()
    file_faults, parts = check_files(stack.installation)
    return clients.ledger, {
        "seed": plan.seed,
        "faults": Counter(name for name, _ in plan.faults),
        "storage": "tmpfs" if stack.mounted else "RLIMIT_FSIZE",
        "uploads": len(clients.ledger.uploads),
        "decisions": len(clients.ledger.decisions),
        "answers": clients.ledger.answers,
        "jobs_that_waited": Counter(line.split()[-1] for line in stack.log if ") waits: " in line),
        "restarts": {"site": stack.site.starts - 1, "workers": sum(w.starts - 1 for w in stack.workers)},
        "deadlocks": stack.deadlocks(),
        "parts_left_by_kills": parts,
        "seconds_of_faults": round(ended - began),
        "seconds_to_recover": round(recovered - ended),
        "broken": check_rows(stack.installation, clients.ledger) | file_faults | check_deadlocks(stack),
    }


def main() -> int:
    arguments = parser(__doc__)
    arguments.add_argument("--short", action="store_true", dest="quick", help="the same as --quick")
    arguments.add_argument("--only", choices=("faults", "contention"), help="run one of the two parts")
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--no-mount", action="store_true", help="limit file sizes, and fill no tmpfs")
    arguments.add_argument("--log", type=argparse.FileType("w"), help="keep what the site and workers said")
    options = arguments.parse_args()
    settings.configure()  # Django only encodes the clients' forms here.
    django.setup()
    parts = {
        "faults": partial(run, plan=(short_plan if options.quick else full_plan)(options.seed)),
        "contention": partial(contend, rounds=FEW_ROUNDS if options.quick else ROUNDS, seed=options.seed),
    }
    reports = {}
    for name in [options.only] if options.only else parts:
        say(f"{name}: starting the servers")
        with prepared_stack(not options.no_mount) as stack:
            try:
                _, reports[name] = parts[name](stack)
            finally:
                if options.log:
                    options.log.writelines(stack.log)
    print(json.dumps(reports, indent=1))
    return 1 if any(report["broken"] for report in reports.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
