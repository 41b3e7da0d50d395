"""What is added to the demo. It runs on the first release's code, so it uses that release's names."""

import io
import json
import zipfile
from pathlib import Path

from asking import FILE_NAME, PASSWORD, SENTENCE, answers, command
from django.apps import apps
from django.core.files.base import ContentFile
from documents.folders import learn_document

from core.accounts import create_user
from core.jobs import drain
from core.models import Job, Role
from core.tokens import issue_token
from documents.inflow.jobs import receive_zip
from documents.intake import Details, receive_document
from documents.models import Document
from documents.retention.history.imports import HISTORY, receive_table
from documents.retention.history.jobs import start_import
from documents.retention.samples import history_csv
from documents.samples import make_sample, text_pdf
from documents.webhooks.targets import add_target, pause_target

POLICY = "aurora/apolice-auto/v1"
NOTICE = ["Aviso de entrega de correspondência", "O malote chegou e aguarda retirada no térreo", SENTENCE]


def import_row(text, by):
    table = ContentFile(f"t,l\n{text},5 anos\n".encode(), f"{FILE_NAME}.csv")
    start_import(receive_table(table, HISTORY, by=by), {"columns": {"text": "t", "label": "l"}})


def fill():
    ana = create_user("ana", Role.ADMIN, PASSWORD, by=None)
    token = issue_token(ana)
    pause_target(add_target("http://127.0.0.1:8000/", ["document.classified"], by=ana), by=ana)
    learn_document(ContentFile(text_pdf(NOTICE), "aviso.pdf"), "interno/aviso", Details(), by=ana)
    Job.objects.filter(queue="train").delete()  # The demo's training, which would be a long one.
    import_row(SENTENCE, ana)
    drain("train", 1)
    command("retention", "train", "--small", "--json")
    drain("read")

    Path("uploads/rows.csv").write_bytes(history_csv(20, seed=2))
    ids = sorted(map(str, Document.objects.values_list("pk", flat=True)))
    expected = {"token": token, "answers": answers(".", token, ids)}

    # These stay queued.
    receive_document(ContentFile(make_sample(POLICY, 50).data, "na-fila.pdf"), by=ana)
    import_row("ata da reunião", ana)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(f"{FILE_NAME}.pdf", make_sample(POLICY, 51).data)
    receive_zip(ContentFile(packed.getvalue(), f"{FILE_NAME}.zip"), by=ana)

    expected["head"] = command("audit", "verify", "--json")[0]["head"]
    models = [model for model in apps.get_models() if model._meta.managed]
    expected["rows"] = {model._meta.db_table: model._base_manager.count() for model in models}
    Path("expected.json").write_text(json.dumps(expected, indent=1))
