"""ZIPs and imports keep their file names out of the registry."""

import pytest
from django.core.files.base import ContentFile

from core.jobs import drain
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.inflow.jobs import receive_zip
from documents.models import Document
from documents.retention.history.imports import BACKLOG, HISTORY, receive_table, remove_import, run_import
from documents.retention.history.jobs import start_import
from documents.runs import Run
from models_registry.models import Evaluation
from tests.documents.deletion.traces import receipt, run_jobs, scan, zipped

NAME = "plinquevaro"
COLUMNS = {"text": "t", "label": "l"}
TABLE = b"t,l\nata da diretoria,5 anos\nnota fiscal,5 anos\n"


def holders():
    return scan({"name": NAME.encode()})["name"]


def send_table(kind, columns, by, data=TABLE):
    run = receive_table(ContentFile(data, f"{NAME}.csv"), kind, by=by)
    start_import(run, {"columns": columns})
    return run


def test_a_name_in_file_names_is_in_no_table_of_the_registry(admin):
    entries = {f"recibos/{NAME}.pdf": receipt(), f"recibos/{NAME}-2.pdf": receipt(), f"{NAME}.exe": b"MZ"}
    entries["manifest.csv"] = f"path,unit\n{NAME}-missing.pdf,RH\n".encode()
    for teach in (False, True):
        receive_zip(ContentFile(zipped(entries), f"{NAME}.zip"), by=admin, teach=teach)
    receive_table(ContentFile(TABLE, f"{NAME}.csv"), HISTORY, by=admin)
    send_table(HISTORY, COLUMNS, admin)
    send_table(BACKLOG, {"text": "t"}, admin)
    send_table(HISTORY, {"text": NAME, "label": "l"}, admin)  # Its refusal quotes the column.
    before = holders()
    drain("train")
    run_jobs()
    states = ["done", "waiting", "waiting", "done", "done", "failed"]
    assert [run.state for run in Run.objects.order_by("pk")] == states
    for places in (before, holders()):
        assert "documents_run" in places
        assert not [place for place in places if place.startswith("models_registry")]


def test_an_import_described_by_the_registrys_class_is_kept_outside_it(admin):
    run = Evaluation(kind=HISTORY, options={"file": f"{NAME}.csv", "columns": COLUMNS})
    run_import(run, TABLE, lambda share: None)
    assert (Run.objects.get().pk, run.result["added"], Evaluation.objects.count()) == (run.pk, 2, 0)
    assert remove_import(run, by=admin) == Run.objects.get().result["removed"] == 2


@pytest.mark.django_db(transaction=True)
def test_a_backlogs_file_name_goes_with_its_last_document(admin):
    send_table(BACKLOG, {"text": "t"}, admin)
    drain("train")
    run_jobs()
    first, second = Document.objects.values_list("pk", flat=True)
    erase_documents([first], Way.ERASURE, by=admin)
    assert "documents_run" in holders()
    erase_documents([second], Way.ERASURE, by=admin)
    run_jobs()
    assert scan({"name": NAME.encode()}) == {}
