"""The CPU time of lists by values with 100,000 documents, as a ratio to that with 10,000.

    python benchmarks/lists.py [--postgres]

It fills a temporary installation in bulk, and gives nine documents in ten a customer, a
number, an end date and a total. One value in fifty is flagged, and the policies end over eight years.
"""

import datetime
import os
import random
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import django
from pages import CLASSES, SIZES, START, STATUSES, VOCABULARY

FIELDS = {"segurado": "text", "numero": "text", "fim_vigencia": "date", "premio_total": "money"}
REPEATS = 5
SOON = "from.@end=today&to.@end=today+30&sort=@end"
INSERT = """
    INSERT INTO fields_value (document_id, name, "key", type, value, "rank", flag,
        revision, printed, confidence, origin, found, candidates, teaches, trials)
    VALUES (%s, %s, %s, %s, %s, %s, %s, 0, '', 1, 'rule', true, '[]', true, '{}')
"""


def add_templates():
    """Five document types across the insurers."""
    from documents.fields.doctypes.models import DocumentType, Typing
    from documents.fields.models import Field
    from models_registry.classes import ensure_class

    types = [DocumentType.objects.create(name=f"type {n}", key=f"type-{n}") for n in range(5)]
    nodes = [ensure_class(f"insurer-{n // 10}/type-{n % 5}/v{n % 10}") for n in range(CLASSES)]
    for number, node in enumerate(nodes):
        Typing.objects.create(template_class=node, document_type=types[number % 5], path=node.path)
    for name, type in FIELDS.items():
        Field.objects.bulk_create(Field(template_class=node, name=name, type=type) for node in nodes)
        for one in types:
            one.members.create(name=name, type=type)
    return [node.pk for node in nodes]


def add_documents(numbers, classes, lots):
    from documents.models import Coverage, Document, SearchEntry

    documents = Document.objects.bulk_create(
        Document(
            id=uuid.UUID(int=lots.getrandbits(128)),
            size=1,
            filename=f"{number}.pdf",
            unit=f"Unidade {number % 20:02d}",
            uploaded_at=START + datetime.timedelta(minutes=number),
            status=lots.choice(STATUSES),
            template_class_id=lots.choice(classes),
        )
        for number in numbers
    )
    indexed = {"coverage": Coverage.COMPLETE, "words": " apolice "}
    SearchEntry.objects.bulk_create(SearchEntry(document=one, **indexed) for one in documents)
    return [one.pk for one in documents if lots.random() < 0.9]


def add_values(ids, lots):
    from django.db import connection

    from documents.fields.ranking import rank_of

    rows, today = [], datetime.date.today()
    for pk in ids:
        texts = (
            " ".join(lots.sample(VOCABULARY, 3)).title(),
            str(lots.getrandbits(36)),
            str(today + datetime.timedelta(lots.randrange(-7 * 365, 365))),
            f"{lots.uniform(-100, 9000):.2f}",
        )
        for (name, type), text in zip(FIELDS.items(), texts, strict=True):
            flag = "doubtful" if lots.random() < 0.02 else ""
            rows.append((pk.hex, name, name, type, text, rank_of(type, text), flag))
    connection.cursor().executemany(INSERT, rows)


def addresses(client):
    middle = client.get("/documents/?sort=@total&from.@total=4500").context["page"].edges[1]
    lists = {
        "list": "",
        "ending in 30 days": SOON,
        "the same, in one unit": f"{SOON}&unit=07",
        "its values in doubt": f"{SOON}&doubtful=1",
        "two ranges": f"{SOON}&from.premio_total=5000",
        "a range that most fit": "from.@total=100",
        "sorted by customer": "sort=@customer",
        "sorted by total, halfway down": f"sort=@total&after={middle}",
        "one type, sorted by end date": "type=type-2&sort=-fim_vigencia",
        "a word in all, sorted": "q=apolice&sort=@end",
    }
    return {name: f"/documents/?{query}" for name, query in lists.items()}


def clock():
    """The CPU time of this process and, on Linux, of the PostgreSQL process that serves it."""
    from django.db import connection

    if connection.vendor == "sqlite":
        return time.process_time()
    connection.ensure_connection()
    served = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text()
    return time.process_time() + int(served.split()[0]) / 1e9


def measure(client, address):
    times = []
    for _ in range(REPEATS):
        started = clock()
        response = client.get(address)
        times.append(clock() - started)
        assert response.status_code == 200 and ".pdf" in response.text, address
    return min(times) * 1000


def main():
    from django.core.management import call_command
    from django.db import connection, transaction
    from django.test import Client
    from django.test.utils import setup_test_environment

    from core.models import Role, User

    call_command("migrate", verbosity=0)
    setup_test_environment()
    classes, client, lots = add_templates(), Client(), random.Random(0)
    client.force_login(User.objects.create_user("benchmark", role=Role.ADMIN))
    results, filled = [], 0
    for size in SIZES:
        if connection.vendor == "sqlite":
            connection.cursor().execute("PRAGMA cache_size=-300000")  # Until the connection is closed below.
        for start in range(filled, size, 10_000):
            with transaction.atomic():
                add_values(add_documents(range(start, start + 10_000), classes, lots), lots)
        filled = size
        if connection.vendor == "postgresql":
            connection.cursor().execute("VACUUM ANALYZE")  # As its autovacuum soon would.
        connection.close()
        results.append({name: measure(client, address) for name, address in addresses(client).items()})
    print("| list | ms at 10,000 | ms at 100,000 | ratio |\n| --- | --- | --- | --- |")
    for name, small in results[0].items():
        print(f"| {name} | {small:.0f} | {results[1][name]:.0f} | {results[1][name] / small:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.environ.update(TRIAGEM_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="classifier_site.settings")
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        if "--postgres" in sys.argv:
            sys.path.append(str(Path(__file__).parent.parent))
            from tests.servers import postgres_server

            os.environ["DATABASE_URL"] = stack.enter_context(postgres_server()).url
        django.setup()
        main()
