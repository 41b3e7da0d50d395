"""The CPU time of the templates page and of a customer's page, as the templates and the archive grow tenfold.

    python benchmarks/finding.py

It fills a temporary SQLite installation in bulk. Each insurer has 50 templates, with an example and eight
fields each. One CNPJ is a value of every document, another is in every text, and one CPF is on 20 documents.
"""

import os
import statistics
import tempfile
import time

import django

SIZES, REPEATS = ((200, 10_000), (2000, 100_000)), 7
CPF, VALUE, MENTION = "16899535009", "11222333000181", "00000000000191"
NAMES = ("numero", "cpf", "cnpj_seguradora", "segurado", "inicio", "fim", "iof", "premio")


def add_templates(numbers):
    from documents.fields.doctypes.models import DocumentType, Typing
    from documents.fields.models import Field, Rule
    from models_registry.classes import ensure_class

    types = {name: "cpf_cnpj" if name.startswith(("cpf", "cnpj")) else "text" for name in NAMES}
    policy, new = DocumentType.objects.get_or_create(key="apolice", name="Apólice")
    for name in NAMES if new else ():
        policy.members.create(name=name, type=types[name])
    nodes = [ensure_class(f"Seguradora {n // 50:02d} / Apólice {n % 50 // 2} / v{n % 2}") for n in numbers]
    Typing.objects.bulk_create(Typing(template_class=node, document_type=policy) for node in nodes)
    fields = (Field(template_class=node, name=name, type=types[name]) for node in nodes for name in NAMES)
    taught = [field for field in Field.objects.bulk_create(fields) if field.pk % 50]
    Rule.objects.bulk_create(Rule(field=field, content={}) for field in taught)
    return nodes


def add_documents(numbers, nodes):
    from documents.fields.models import Field, Value
    from documents.models import Document, SearchEntry
    from models_registry.models import Example

    fields = {row[:2]: row[2] for row in Field.objects.values_list("template_class", "name", "pk")}
    documents, entries, values = [], [], []
    for number in numbers:
        node = nodes[number % len(nodes)]
        document = Document(size=1, filename="a.pdf", page_count=1, status="accepted", template_class=node)
        own = {"numero": str(500_000 + number), "cnpj_seguradora": VALUE} | (
            {"cpf": CPF} if number < 20 else {}
        )
        documents.append(document)
        entries.append(SearchEntry(document=document, words=f" {' '.join(own.values())} {MENTION} "))
        for name, value in own.items():
            kind, field = "text" if name == "numero" else "cpf_cnpj", fields[node.pk, name]
            values.append(Value(document=document, field_id=field, name=name, type=kind, value=value))
    examples = [
        Example(document_id=one.pk, template_class=one.template_class, summary={})
        for one in documents[: len(nodes)]
    ]
    for rows in (documents, entries, values, examples):
        type(rows[0]).objects.bulk_create(rows, batch_size=2000)


def measure(request):
    from django.db import connection, reset_queries
    from django.test.utils import CaptureQueriesContext

    times = []
    for _ in range(REPEATS + 1):
        reset_queries()
        with CaptureQueriesContext(connection) as queries:
            started = time.process_time()
            assert request().status_code == 200
            times.append(time.process_time() - started)
    return statistics.median(times[1:]) * 1000, len(queries)


def main():
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client

    from core.models import Role, User

    call_command("migrate", verbosity=0)
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_user("benchmark", role=Role.ADMIN))
    pages = {
        "templates": lambda: client.get("/classes/"),
        "templates, a search": lambda: client.get("/classes/?q=apolice v1"),
        "templates that lack fields": lambda: client.get("/classes/?fields=missing"),
        "a customer with 20 documents": lambda: client.post("/customers/", {"number": CPF}, follow=True),
        "a value of every document": lambda: client.post("/customers/", {"number": VALUE}, follow=True),
        "a mention in every document": lambda: client.post("/customers/", {"number": MENTION}),
    }
    results, nodes, filled = [], [], 0
    for templates, documents in SIZES:
        with transaction.atomic():
            nodes += add_templates(range(len(nodes), templates))
            add_documents(range(filled, documents), nodes)
        filled = documents
        results.append({name: measure(request) for name, request in pages.items()})
    print("| page | ms, small | ms, large | ratio | queries |\n| --- | --- | --- | --- | --- |")
    for name, (small, few) in results[0].items():
        large, many = results[1][name]
        print(f"| {name} | {small:.0f} | {large:.0f} | {large / small:.2f} | {few}, {many} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TRIAGEM_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="classifier_site.settings")
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        django.setup()
        main()
