"""The CPU time and queries of a hold on everything, with 5,000 and with 50,000 documents.

    python benchmarks/holds.py [SIZE ...] [--quick]

It fills a temporary SQLite installation in bulk, and posts each form through Django's test client. Every
document is a record in a dossier of five.
"""

import datetime
import random
import time

from filling import fill

from benchmarks.running import ARGUMENTS, QUICK, progress, throwaway_installation


def add_records(rule):
    from documents.models import Document
    from documents.retention.custody.models import Custody, Event
    from documents.retention.models import Record

    ids, day = list(Document.objects.filter(record=None).values_list("pk", flat=True)), datetime.date.today()
    Record.objects.bulk_create(Record(document_id=pk, rule=rule) for pk in ids)
    Custody.objects.bulk_create(Custody(pk, dossier=ids[n - n % 5].hex) for n, pk in enumerate(ids))
    Event.objects.bulk_create(Event(document_id=pk, name=rule.current_event, date=day) for pk in ids[::5])


def measure(request, address, form):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        started = time.process_time()
        assert request(address, form).status_code in (200, 302), address
    return f"{(time.process_time() - started) * 1000:.0f} | {len(queries)}"


def main(sizes):
    from django.core.management import call_command
    from django.test import Client
    from django.urls import reverse

    from core.models import Role, User
    from documents.retention.custody.models import Hold
    from documents.retention.models import Edition, Rule

    call_command("migrate", verbosity=0)
    client, lots, filled = Client(headers={"host": "localhost"}), random.Random(0), 0
    client.force_login(User.objects.create_user("benchmark", role=Role.ADMIN))
    client.get(reverse("holds"))  # The first request loads every view.
    terms = {"current_months": 60, "current_event": "Fim", "destination": "elimination"}
    rule = Rule.objects.create(edition=Edition.objects.create(name="Benchmark"), code="1", **terms)
    print("| documents | rule | placing, ms | queries | releasing, ms | queries |\n" + "| --- " * 6 + "|")
    for size in progress(sizes, "sizes"):
        fill(range(filled, filled := size), [None], lots)
        add_records(rule)
        for suspended in (False, True):
            rule.suspended_by_holds = suspended
            rule.save()
            form = {"all": "1", "action": "hold", "reason": "Auditoria"}
            placing = measure(client.post, reverse("selection-retention"), form)
            hold = Hold.objects.get(released_at=None)
            assert hold.held.count() == size
            releasing = measure(client.post, reverse("hold-release", args=[hold.pk]), form)
            print(f"| {size:,} | {'suspended' if suspended else 'plain'} | {placing} | {releasing} |")


if __name__ == "__main__":
    with throwaway_installation():
        main([int(size) for size in ARGUMENTS] or ([500, 5000] if QUICK else [5000, 50_000]))
