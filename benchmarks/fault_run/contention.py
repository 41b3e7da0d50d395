"""Several people on one template while uploads arrive and workers run. Nothing is made to fail."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from benchmarks.fault_run.checking import check_deadlocks, check_files, check_survivors
from benchmarks.fault_run.clients import Clients, Ledger
from benchmarks.fault_run.people import ACTS, Answers, Person
from benchmarks.fault_run.stack import Stack, comes_true, serving
from benchmarks.running import say
from documents.samples import TEMPLATES, make_sample

PEOPLE, ROUNDS, FEW_ROUNDS = 4, 16, 3
FIRST_UPLOADS, ACTS_FOR_AN_UPLOAD = 12, 4
# A page answers 404 for a document or a template that somebody else has just taken away.
EXPECTED_ANSWERS = {"200", "202", "302", "404"}
MUST_HAPPEN = (
    *("class_corrected", "decision_undone", "class_merged", "class_divided", "class_renamed"),
    *("document_binned", "document_restored", "document_erased"),
)
SIGN_IN = f"""
from django.test import Client
from core.models import User
from core.tokens import issue_token
for number in range({PEOPLE}):
    client, user = Client(), User.objects.create_user(f"pessoa{{number}}", role="admin")
    client.force_login(user)
    print(client.session.session_key)
print(issue_token(user, label="uploads"))
"""
DUE = "SELECT queue, priority, id FROM core_job WHERE state = 'waiting' AND not_before <= now()"
PATIENCE_SECONDS = 180

Jobs = set[tuple[str, int, int]]


def contend(stack: Stack, rounds: int, seed: int = 0) -> tuple[Ledger, dict[str, Any]]:
    template, answers, done = next(iter(TEMPLATES)), Answers(), []
    acts = PEOPLE * rounds * len(ACTS)
    count = FIRST_UPLOADS + acts // ACTS_FOR_AN_UPLOAD
    samples = [make_sample(template, seed * 10**6 + number + 1) for number in range(count)]
    *sessions, token = stack.installation.run("shell", "-v0", "-c", SIGN_IN).stdout.split()
    with serving(stack), ExitStack() as undo:
        clients = Clients(stack.port, token)
        undo.callback(clients.ending.set)
        clients.teach(template)
        for sample in samples[:FIRST_UPLOADS]:
            clients.upload(sample, reviewed=False)
        comes_true(stack.is_idle, 0.5)
        threads = undo.enter_context(ThreadPoolExecutor(PEOPLE))
        undo.callback((enough := threading.Event()).set)
        people = [Person(stack, key, template, answers, seed * PEOPLE + n) for n, key in enumerate(sessions)]
        working = [threads.submit(person.work, rounds, done, enough) for person in people]
        halfway: Jobs = set()
        for number, sample in enumerate(samples[FIRST_UPLOADS:], 1):
            clients.to_send.put((sample, False))
            _until(working, done, number * ACTS_FOR_AN_UPLOAD)
            if not halfway and len(done) >= acts / 2:
                halfway = set(stack.installation.query(DUE))
            if number % 6 == 0:
                say(f"contention: {len(done)} of {acts} acts")
        say("reviewing until every priority has had a turn")
        comes_true(lambda: not starved(halfway, set(stack.installation.query(DUE))), 0.5, PATIENCE_SECONDS)
        passed_over = starved(halfway, set(stack.installation.query(DUE)))
        enough.set()
        for person in working:
            person.result()
        say("waiting for the remaining work")
        if not comes_true(lambda: not clients.unfinished and stack.is_idle(), 0.5):
            clients.ledger.surprises.append("The work was not finished in time.")
    answers.by_act["upload"] = clients.ledger.answers
    audited = dict(stack.installation.query("SELECT action, count(*) FROM core_auditentry GROUP BY 1"))
    found = {
        "errors": [
            f"{act} {answer}"
            for act, got in answers.by_act.items()
            for answer in got.keys() - EXPECTED_ANSWERS
        ],
        "jobs that raised or waited": [
            line for line in stack.log if ") raised " in line or ") waits: " in line
        ],
        "never happened": [action for action in MUST_HAPPEN if action not in audited],
        "starved": passed_over,
    }
    return clients.ledger, {
        "seed": seed,
        "uploads": len(clients.ledger.uploads),
        "answers": answers.by_act,
        "took_effect": {action: audited.get(action, 0) for action in MUST_HAPPEN},
        "deadlocks": stack.deadlocks(),
        "waiting_halfway": {"jobs": len(halfway), "priorities": len({job[:2] for job in halfway})},
        "broken": {name: examples[:5] for name, examples in found.items() if examples}
        | check_survivors(stack.installation, clients.ledger)
        | check_files(stack.installation)[0]
        | check_deadlocks(stack),
    }


def starved(earlier: Jobs, now: Jobs) -> list[str]:
    """The queues' priorities in which every job that waited earlier still does."""
    served = {job[:2] for job in earlier - now}
    return sorted(
        {f"{queue} {priority}" for queue, priority, _id in earlier if (queue, priority) not in served}
    )


def _until(people: list[Future[None]], done: list[str], count: int) -> None:
    """Wait for that many acts, so that uploads keep pace with the people on a machine of any speed."""
    while len(done) < count and not any(person.done() for person in people):
        time.sleep(0.02)
