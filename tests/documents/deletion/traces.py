"""Planting words in every part of a document, and looking for them afterwards.

The scan reads SQLite's files too, so a test that uses it needs `django_db(transaction=True)`.
"""

import datetime
import io
import subprocess
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.test import Client
from django.urls import reverse
from reportlab.pdfgen.canvas import Canvas

from core.jobs import drain
from documents.fields.teaching import teach_field
from documents.inflow.jobs import receive_zip
from documents.intake import Details
from documents.models import Document
from documents.retention.custody.events import record_event
from documents.retention.decisions import confirm_retention
from documents.retention.models import Edition, Rule
from documents.review import correct_class
from tests.documents.fields.tables.statements import type_table
from tests.support import program

CLASS = "acme/recibo"
WORDS = {
    "text": "zimbrolada",
    "late_page": "quorvelhado",
    "metadata": "xandrufego",
    "file_name": "plinquevaro",
    "source_path": "wuldracimo",
    "zip_name": "krevonduxa",
    "external_id": "jaspuvelto",
    "added_term": "yorbequilo",
    "field_value": "fruxandelo",
    "table_cell": "brunxavelo",
    "reason": "glavortume",
}


@dataclass
class Planted:
    document: Document
    data: bytes
    rule: Rule

    def traces(self):
        """The places that hold each planted word, the file's bytes or its digest."""
        needles = {name: word.encode() for name, word in WORDS.items()}
        return scan({**needles, "bytes": self.data, "digest": self.document.sha256.encode()})


def receipt(remark="comum", holder="outro", last="fim", author="", password=None):
    file = io.BytesIO()
    canvas = Canvas(file, encrypt=password)
    canvas.setAuthor(author)
    lines = [
        "Recibo de pagamento do seguro de transporte de cargas",
        "Declaramos que recebemos a quantia referente ao contrato abaixo descrito",
        f"Categoria: {holder}",
        f"mercadoria {remark} entregue",
        "O pagamento quita a parcela e mantém a cobertura durante toda a vigência",
        "Guarde este comprovante junto da apólice para qualquer consulta futura",
        "Dúvidas podem ser tratadas com a central de atendimento nos dias úteis",
    ]
    for number, line in enumerate(lines):
        canvas.drawString(50, 780 - 24 * number, line)
    for text in [*["condições gerais"] * 10, last]:
        canvas.showPage()
        canvas.drawString(50, 700, text)
    canvas.save()
    return file.getvalue()


def zipped(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return file.getvalue()


def run_jobs():
    while drain("read") + drain("ocr"):
        pass


def plant(admin):
    """A document that has been through everything, and whose period of one year ended long ago."""
    data = receipt(WORDS["text"], WORDS["field_value"], WORDS["late_page"], WORDS["metadata"])
    path = f"{WORDS['source_path']}/{WORDS['file_name']}"
    archive = ContentFile(zipped({f"{path}.pdf": data, f"{path}-2.pdf": data}), f"{WORDS['zip_name']}.zip")
    receive_zip(archive, by=admin, defaults=Details(external_id=WORDS["external_id"]))
    run_jobs()
    document = Document.objects.get(external_id=WORDS["external_id"])
    correct_class(document, CLASS, by=admin, redact=[WORDS["added_term"]])
    client = Client()
    client.force_login(admin)
    for route, *page in (("document",), ("thumbnail",), ("page", 1), ("highlights", 1)):
        assert client.get(reverse(route, args=[document.pk, *page])).status_code == 200
    assert teach_field(document, "categoria", "text", WORDS["field_value"], by=admin).learned
    type_table(document, "itens", WORDS["table_cell"], admin)
    run_jobs()
    rule = Rule.objects.create(
        edition=Edition.objects.create(name="Traces"),
        code="1",
        subject="Recibos",
        full_path="Recibos",
        current_months=12,
        intermediate_months=0,
        destination="elimination",
    )
    confirm_retention(document.record, rule, by=admin, reason=WORDS["reason"])
    record_event([document.pk], datetime.date(2001, 1, 1), by=admin)
    run_jobs()
    return Planted(document, data, rule)


def scan(needles):
    """For each needle that is found, whatever its case, the tables and files that hold it."""
    found = {}
    for place, content in (*_tables(), *_database_files(), *_stored_files()):
        lowered = content.lower()
        for name, needle in needles.items():
            if needle.lower() in lowered:
                found.setdefault(name, set()).add(place)
    return found


def _tables():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            cells = (cell for row in cursor.fetchall() for cell in row)
            yield (
                table,
                b"\n".join(bytes(c) if isinstance(c, bytes | memoryview) else str(c).encode() for c in cells),
            )


def _database_files():
    """Read by another process: closing a file here would drop this process's locks on it."""
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        for path in database.parent.glob(f"{database.name}*"):
            yield "sqlite", subprocess.run([program("cat"), path], capture_output=True, check=True).stdout


def _stored_files():
    root = Path(default_storage.location)
    for path in root.rglob("*"):
        place = path.relative_to(root).parts[0]
        yield place, path.name.encode()
        if path.is_file():
            yield place, path.read_bytes()
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:  # Models are ZIPs too.
                yield from ((place, archive.read(name)) for name in archive.namelist())
