"""What shortening a rule costs with 85,000 records, as a ratio to 8,500: its requests and its jobs.

    python benchmarks/rule_change.py [RECORDS...] [--quick]

It posts the rule's page as an archivist would, on a new SQLite installation. The records are stored in bulk,
each with an event on one of 7,000 days, and half of them in dossiers of five.
"""

import datetime
import html
import random
import re
import time
import uuid

from benchmarks.running import ARGUMENTS, QUICK, progress, throwaway_installation

SIZES = (1000, 5000) if QUICK else (8500, 85_000)
BATCH, EVENT = 500, "Fim da vigência"


def add_records(rule, count):
    from django.db import transaction

    from core.jobs import drain
    from documents.models import Document
    from documents.retention.custody.models import Custody, Event
    from documents.retention.custody.scheduling import reschedule
    from documents.retention.models import Record

    lots = random.Random(0)
    for done in range(0, count, BATCH):
        documents = [Document(sha256=uuid.uuid4().hex, size=1) for _ in range(min(BATCH, count - done))]
        days = [datetime.date(2005, 1, 1) + datetime.timedelta(lots.randrange(7000)) for _ in documents]
        with transaction.atomic():
            Document.objects.bulk_create(documents)
            Record.objects.bulk_create(Record(document=one, rule=rule) for one in documents)
            Event.objects.bulk_create(
                Event(document=one, name=EVENT, date=day) for one, day in zip(documents, days, strict=True)
            )
            Custody.objects.bulk_create(
                Custody(document=one, dossier=f"{rule.pk}x{done + at // 10}" if at % 2 else "")
                for at, one in enumerate(documents)
            )
            reschedule([one.pk for one in documents])
    drain("read")


def measured(work):
    """Its result, and its CPU seconds."""
    started = time.process_time()
    return work(), time.process_time() - started


def shorten(client, rule):
    """The CPU seconds of each step, from 20 years to 5."""
    from core.jobs import drain

    url, seconds = f"/retention/schedule/rules/{rule.pk}/", {}
    form = {"code": rule.code, "subject": "A", "current_event": EVENT, "destination": "elimination"}
    form |= {"current": "5 anos", "reason": "Nova norma"}
    page, seconds["the preview's request"] = measured(lambda: client.post(url, form).text)
    _, seconds["counting, in the background"] = measured(lambda: drain("read"))
    if counting := re.search(r'hx-get="([^"]*/counts/[^"]*)"', page):
        page = client.get(counting[1]).text
    form["previewed"] = html.unescape(re.search(r'"previewed" value="([^"]*)"', page)[1])
    saved, seconds["saving's request"] = measured(lambda: client.post(url, form))
    assert saved.status_code == 302
    _, seconds["the dates, in the background"] = measured(lambda: drain("read"))
    return seconds, re.search(r"It concerns (\S+) records", page)[1]


def main(sizes):
    from django.test import Client

    from core.commands import prepare_database
    from core.models import Role, User
    from documents.retention.models import Edition
    from documents.retention.schedule.editing import create_rule

    prepare_database()
    client, costs = Client(headers={"host": "localhost", "accept-language": "en"}), []
    client.force_login(User.objects.create_user("ana", role=Role.ARCHIVIST))
    client.get("/retention/schedule/")
    terms = {"subject": "A", "current_months": 240, "current_event": EVENT, "destination": "elimination"}
    for size in progress(sizes, "sizes"):
        rule = create_rule(Edition.objects.get(), terms | {"code": str(size)}, None)
        add_records(rule, size)
        seconds, concerned = shorten(client, rule)
        costs.append(seconds)
        print(f"{concerned} records, in CPU seconds")
        for step, cost in seconds.items():
            ratio = f"  ({cost / costs[0][step]:.1f} times)" if len(costs) > 1 else ""
            print(f"  {step:<30}{cost:7.2f}{ratio}", flush=True)


if __name__ == "__main__":
    with throwaway_installation():
        main([int(size) for size in ARGUMENTS] or SIZES)
