"""Upload and review through the API while processes are killed, servers stop and the storage fills.

    python benchmarks/faults.py [--short] [--seed N] [--no-mount]

It needs Linux, PostgreSQL and Redis, starts its own on loopback, and exits with 1 if anything was lost,
doubled or left undone. docs/methods/faults.md has the method.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from random import Random
from typing import Any

import django
from django.conf import settings

from benchmarks.fault_run.checking import check_files, check_rows
from benchmarks.fault_run.clients import SENDERS, Clients, Ledger
from benchmarks.fault_run.stack import Stack, prepared_stack, serving
from documents.samples import TEMPLATES, make_sample
from tests.support import eventually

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
RECOVERY_SECONDS = 600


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
        _teach(stack, clients, paths[:-1])  # The last template is left to the reviewers.
        began = time.monotonic()
        for number, (name, seconds) in enumerate(plan.faults):
            print(f"{time.monotonic() - began:5.0f} s  {name}", file=sys.stderr)
            share = samples[number :: len(plan.faults)]
            before = round(len(share) * lots.uniform(0.6, 0.8))
            clients.offer(share[:before])
            # The fault comes in mid-burst, with requests in flight and jobs waiting. Then more is sent.
            _wait(lambda: clients.to_send.unfinished_tasks <= SENDERS)
            with (outage := FAULTS[name](stack)) or nullcontext():
                clients.offer(share[before:])
                time.sleep(seconds if outage else 0)
            _wait(lambda: not clients.to_send.unfinished_tasks)
        ended = time.monotonic()
        unfinished = "SELECT 1 FROM core_job WHERE state <> 'failed' LIMIT 1"
        if not _wait(lambda: not clients.unfinished and not stack.installation.query(unfinished), 0.5):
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
        "parts_left_by_kills": parts,
        "seconds_of_faults": round(ended - began),
        "seconds_to_recover": round(recovered - ended),
        "broken": check_rows(stack.installation, clients.ledger) | file_faults,
    }


def _teach(stack: Stack, clients: Clients, paths: list[str]) -> None:
    """A template with a field makes workers write to the storage, so a full one stops jobs too."""
    eventually(lambda: any("Triagem is running" in line for line in stack.log))
    for path in paths:
        sample = make_sample(path, 0)
        id = clients.upload(sample, reviewed=False)
        eventually(lambda id=id, path=path: clients.decide(id, path))
        field = {"name": "numero", "type": "text", "value": sample.values["numero"]}
        if (answer := clients.call(f"/documents/{id}/fields", field))[0] != 200:
            raise RuntimeError(f"A field could not be taught: {answer}")
    clients.ledger.answers.clear()


def _wait(condition: Callable[[], object], pause: float = 0.01) -> bool:
    deadline = time.monotonic() + RECOVERY_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--short", action="store_true", help="70 uploads, and each fault once")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-mount", action="store_true", help="limit file sizes instead of filling a tmpfs")
    parser.add_argument("--log", type=argparse.FileType("w"), help="keep what the site and the workers said")
    options = parser.parse_args()
    settings.configure()  # Django only encodes the clients' forms here.
    django.setup()
    with prepared_stack(not options.no_mount) as stack:
        try:
            _, report = run(stack, (short_plan if options.short else full_plan)(options.seed))
        finally:
            if options.log:
                options.log.writelines(stack.log)
    print(json.dumps(report, indent=1))
    return 1 if report["broken"] else 0


if __name__ == "__main__":
    sys.exit(main())
