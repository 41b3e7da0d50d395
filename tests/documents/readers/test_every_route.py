"""Every route, present and future, records the document whose content it gives out."""

import io
import re
import zipfile
from copy import deepcopy

from django.db import transaction

from classifier_site.api import api
from documents.fields.teaching import teach_field
from documents.readers.models import Read
from documents.readers.routes import ACTS
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.review import correct_class
from documents.samples import text_pdf
from tests.documents.fields.tables.statements import type_table
from tests.documents.retention.dossiers.cases import LONG_AGO
from tests.documents.retention.records import END, give_rule, make_rule
from tests.factories import upload_bytes
from tests.test_routes import GUARDED

NIL = "00000000-0000-4000-8000-000000000000"
NAME, VALUE = "Quintiliana Bezerra", "ZQXW-4410"
LINES = [
    "Companhia Exemplo de Seguros",
    "Certificado individual de seguro de vida em grupo",
    "As condições gerais deste contrato estão à disposição do segurado em todas as nossas agências.",
    "O pagamento do prêmio é mensal, e a cobertura vale em todo o território nacional.",
    f"Segurado: {NAME}",
    f"Contrato: {VALUE}",
]
# They answer about one document, and give none of its content.
NOT_READS = {
    "thumbnail": "too small to read",
    "ready": "polling",
    "readiness": "the names of fields and files",
    "message-rows": "file names",
    "bundle-undo": "file names",
    "dossier": "a list of file names and periods",
}
EXPORTS = {"selection-export", "field-export", "table-export", "due-export", "dossiers-export"}


def addresses(route, document):
    url = route.url.replace(NIL, str(document.pk)).replace("/documents/999", f"/documents/{document.pk}")
    url = url.replace("/classes/999", f"/classes/{document.template_class_id}")
    formats = ("csv", "zip") if url.endswith(".999") else ("",)
    urls = [re.sub(r"(?<=\.)999$", format, url).replace("/999/", "/1/") for format in formats]
    query = {"due-export": "?view=all", "table-export": "?name=itens", "table-rows": "?name=itens"}
    return [one + query.get(route.name, "") for one in urls]


def body_of(response):
    body = b"".join(response.streaming_content) if response.streaming else response.content
    if zipfile.is_zipfile(io.BytesIO(body)):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            return b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return body


def test_whatever_gives_out_content_is_recorded_and_nothing_else(browser, bearer):
    document = upload_bytes(text_pdf(LINES), "certificado-77.pdf")
    correct_class(document, "exemplo/certificado", by=None)
    document.refresh_from_db()
    teach_field(document, "contrato", "text", VALUE, by=None)
    type_table(document, "itens", VALUE, None)
    give_rule(document, make_rule(destination="permanent"))
    set_dossier(document, "77", by=None)
    record_event([document.pk], LONG_AGO, END, by=None)

    giving, recorded, cookies = set(), set(), browser.cookies
    for route in GUARDED:
        methods = {"GET", "POST"} if "export" in route.url else {"GET"}
        for url, method in ((u, m) for u in addresses(route, document) for m in methods & {*route.methods}):
            browser.cookies = deepcopy(cookies)
            with transaction.atomic():
                send = browser.post if method == "POST" else browser.get
                data = {"all": "1"} if method == "POST" else None
                response = send(url, data, headers=bearer if route.is_api else {})
                body = body_of(response)
                marks = [NAME, VALUE] + [document.filename] * response.has_header("Content-Disposition")
                about_it = str(document.pk) in url and route.name not in NOT_READS
                if response.status_code == 200 and (about_it or any(mark.encode() in body for mark in marks)):
                    giving.add((route.name, url))
                if Read.objects.filter(document_id=document.pk).exists():
                    recorded.add((route.name, url))
                transaction.set_rollback(True)

    assert giving == recorded
    assert {name for name, _ in recorded} >= {
        *EXPORTS,
        "record",
        "page",
        "api:list_documents",
        "api:get_file",
    }
    assert sum(url.partition("?")[0].endswith(".zip") for _, url in recorded) == 2


def test_a_route_that_changes_a_document_and_answers_with_its_data_is_recorded():
    schema = api.get_openapi_schema()
    shapes = schema["components"]["schemas"]
    revealing = [
        f"/{name}'" for name in shapes if {"fields", "events"} & {*shapes[name].get("properties", ())}
    ]
    operations = {
        operation["operationId"]
        for methods in schema["paths"].values()
        for method, operation in methods.items()
        if method != "get" and any(name in str(operation["responses"]) for name in revealing)
    }
    known = [name.removeprefix("api:") for name in ACTS if name.startswith("api:")]

    # Whoever uploads a file has its content already.
    assert {one for one in operations if not one.endswith(tuple(known))} == {"documents_api_upload_document"}
    assert set(ACTS) <= {route.name for route in GUARDED}
