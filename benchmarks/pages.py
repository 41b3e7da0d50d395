"""The CPU time of the main pages with 100,000 documents, as a ratio to that with 10,000.

    python benchmarks/pages.py [--confined]

It fills a temporary SQLite installation in bulk and requests each page through Django's test client. One
document in twenty waits for a person, so the review queue grows with the collection. With --confined, the
user sees three of the twenty units.
"""

import datetime
import os
import random
import statistics
import sys
import tempfile
import time
import uuid

import django

SIZES, CLASSES, REPEATS = (10_000, 100_000), 200, 7
SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
VOCABULARY = ["".join(random.Random(n).choices(SYLLABLES, k=3)) for n in range(6000)]
STATUSES = ["accepted"] * 85 + ["confirmed"] * 10 + ["review"] * 3 + ["unknown", "unreadable"]
START = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)


def cpf(number):
    return f"{number * 7919 % 10**9:09d}{number % 97:02d}"


def fill(numbers, classes, lots):
    from documents.fulltext.words import indexed_words
    from documents.models import Coverage, Document, Passage, SearchEntry

    documents, entries, passages = [], [], []
    for number in numbers:
        status, digits = lots.choice(STATUSES), cpf(number)
        document = Document(
            id=uuid.UUID(int=lots.getrandbits(128)),
            sha256=f"{number:064x}",
            size=1,
            filename=f"{number}.pdf",
            unit=f"Unidade {number % 20:02d}",
            date=START.date() - datetime.timedelta(days=lots.randrange(3000)),
            uploaded_at=START + datetime.timedelta(minutes=number),
            page_count=1,
            status=status,
            reason="damaged" if status == "unreadable" else "confirmed",
            template_class_id=lots.choice(classes),
            base_revision=2**40,
            bundle_starts=[],
        )
        text = f"Apólice de seguro\nCPF {digits[:3]}.{digits[3:6]}.{digits[6:9]}-{digits[9:]}\n"
        text += " ".join(VOCABULARY[int(len(VOCABULARY) ** lots.random()) - 1] for _ in range(40))
        words = indexed_words(text)
        documents.append(document)
        entries.append(SearchEntry(number + 1, document.pk, Coverage.COMPLETE, words=words))
        passages.append(Passage(entry_id=number + 1, page=1, text=text, words=words))
    for rows in (documents, entries, passages):
        type(rows[0]).objects.bulk_create(rows)


def addresses(size, top_class):
    from documents.models import Document

    middle, digits = Document.objects.get(sha256=f"{size // 2:064x}").pk, cpf(77)
    return {
        "home": "/",
        "list": "/documents/",
        "list, halfway down": f"/documents/?after={middle}",
        "list by status": "/documents/?status=waiting",
        "list by template": f"/documents/?template={top_class}",
        "list by unit": "/documents/?unit=07",
        "list by date": "/documents/?date_from=2018-01-01&date_to=2022-12-31",
        "list by day of upload": "/documents/?uploaded_from=2024-01-02&uploaded_to=2024-01-05",
        "search, one CPF": f"/documents/?q={digits[:3]}.{digits[3:6]}.{digits[6:9]}-{digits[9:]}",
        "search, a word in all": "/documents/?q=apolice",
        "search, halfway down": f"/documents/?q=apolice&after={middle}",
        "search, a phrase in all": '/documents/?q="apolice de seguro"',
        "search, a prefix in all": "/documents/?q=segur*",
        "search, rare and common": f"/documents/?q=apolice {digits}",
        "search and status": "/documents/?q=apolice&status=confirmed",
        "next review": "/review/",
    }


def measure(client, address):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from documents.models import Document

    times = []
    for _ in range(REPEATS + 1):
        # A reviewer who already holds a document is given it again, without a look at the queue.
        Document.objects.filter(claimed_by__isnull=False).update(claimed_by=None, claimed_until=None)
        with CaptureQueriesContext(connection) as queries:
            started = time.process_time()
            response = client.get(address, follow=True)
            times.append(time.process_time() - started)
        assert response.status_code == 200 and ".pdf" in response.text, address
    return statistics.median(times[1:]) * 1000, len(queries)


def main():
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client

    from core.models import Role, User
    from core.units import confine_user, unit_named
    from models_registry.classes import ensure_class

    call_command("migrate", verbosity=0)
    classes = [ensure_class(f"insurer-{n % 20}/type-{n}").pk for n in range(CLASSES)]
    client, lots = Client(headers={"host": "localhost"}), random.Random(0)
    user = User.objects.create_user("benchmark", role=Role.ADMIN)
    if "--confined" in sys.argv:  # Those of the documents that the addresses name.
        confine_user(user, [unit_named(f"Unidade {n:02d}", by=None) for n in (0, 7, 17)], by=None)
    client.force_login(user)
    results, filled = [], 0
    for size in SIZES:
        with transaction.atomic():
            for start in range(filled, size, 5000):
                fill(range(start, start + 5000), classes, lots)
        filled = size
        pages = addresses(size, ensure_class("insurer-3").pk)
        results.append({name: measure(client, address) for name, address in pages.items()})
    print("| page | ms at 10,000 | ms at 100,000 | ratio | queries |\n| --- | --- | --- | --- | --- |")
    for name, (small, few) in results[0].items():
        large, many = results[1][name]
        queries = few if few == many else f"{few}, {many}"
        print(f"| {name} | {small:.0f} | {large:.0f} | {large / small:.2f} | {queries} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TRIAGEM_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="classifier_site.settings")
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        django.setup()
        main()
