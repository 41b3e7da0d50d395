"""The time of requests that record a read, as a ratio to the same requests without recording.

    python benchmarks/reads.py [--quick]

It fills a temporary SQLite installation with 50,000 documents and asks through Django's test client, by turns
with and without recording. The times are medians of elapsed time, so that they include the commits.
"""

import random
import statistics
import time
from contextlib import ExitStack
from unittest.mock import patch

from filling import fill

from benchmarks import running
from benchmarks.running import QUICK, few, progress, throwaway_installation

SIZE = 2000 if QUICK else 50_000
CALLERS = ("documents.readers.routes", "documents.api", "documents.search.views")


def compare(name, ask, arguments):
    times = {True: [], False: []}
    for number, argument in enumerate(progress(few(arguments, 60), name)):
        recording = bool(number % 2)
        with ExitStack() as stack:
            for module in () if recording else CALLERS:
                stack.enter_context(patch(f"{module}.record_read", lambda *args: None))
            started = time.perf_counter()
            assert ask(argument).status_code == 200
            times[recording].append(time.perf_counter() - started)
    without, recorded = (statistics.median(times[recording]) * 1000 for recording in (False, True))
    print(f"| {name} | {without:.1f} | {recorded:.1f} | {recorded / without:.2f} |")


def main():
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client

    from core.models import Role, User
    from core.tokens import issue_token
    from documents.models import Document
    from models_registry.classes import ensure_class

    running.say("filling the database")
    call_command("migrate", verbosity=0)
    with transaction.atomic():
        fill(range(SIZE), [ensure_class("insurer/policy").pk], random.Random(0))
    clients = [Client(headers={"host": "localhost"}) for _ in range(6)]
    for number, client in enumerate(clients):
        client.force_login(user := User.objects.create_user(f"user-{number}", role=Role.ADMIN))
    bearer = {"Authorization": f"Bearer {issue_token(user)}"}
    ids = list(Document.objects.filter(status="accepted").values_list("pk", flat=True)[:400])

    print("| request | ms without | ms with | ratio |\n| --- | --- | --- | --- |")
    compare(
        f"CSV of {SIZE:,} documents", lambda one: one.post("/selection/export.csv", {"all": "1"}), clients
    )
    for turn in ("first read", "repeat"):
        compare(f"page, {turn}", lambda pk: client.get(f"/documents/{pk}/"), ids)
        compare(f"API, {turn}", lambda pk: client.get(f"/api/v1/documents/{pk}", headers=bearer), ids)


if __name__ == "__main__":
    with throwaway_installation():
        main()
