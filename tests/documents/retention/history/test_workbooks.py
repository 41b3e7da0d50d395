import io
import json

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from core.jobs import drain
from documents.models import Document
from models_registry.models import TrainingText
from tests.core.workbooks import Page, no_child, ods, xlsx

pytestmark = pytest.mark.django_db

HEADER = ["html", "ds_fase_corrente"]


@pytest.fixture(autouse=True)
def quickly():
    with no_child():
        yield


def imported(path, *options):
    call_command("retention", "import", str(path), "--json", *options, stdout=(output := io.StringIO()))
    return json.loads(output.getvalue())


def test_merged_labels_are_read_and_headings_and_errors_are_not(tmp_path):
    rows = [
        HEADER,
        ["Sinistros", None],
        ["aviso", "5 anos"],
        ["laudo", None],
        ["recibo", "#N/A"],
        ["ata", "=B3"],
    ]
    (path := tmp_path / "t").write_bytes(xlsx(Page(rows, "A2:B2 B3:B4")))
    report = imported(path)
    assert [(entry["code"], entry["added"]) for entry in report["by_rule"]] == [("5 anos", 2)]
    assert {one["cause"]: one["rows"] for one in report["skipped"]} == {
        "empty_text": [2],
        "faulty_cell": [5, 6],
    }


def test_the_report_names_the_other_sheet_which_can_be_chosen(tmp_path):
    pages = (Page([HEADER, [text, "5 anos"]], name=text) for text in ("aviso", "laudo"))
    (path := tmp_path / "t").write_bytes(xlsx(*pages))
    assert "the same columns: laudo" in imported(path)["remarks"][0]
    assert (imported(path, "--sheet", "laudo")["added"], TrainingText.objects.count()) == (1, 2)


def test_the_page_imports_the_sheet_that_it_showed(client, archivist):
    first = Page([["texto", "id"], ["aviso", "1"], ["ata", "2"], ["nota", "3"]], name="2023")
    second = Page([["texto", "id"], ["Sinistros", None], ["laudo", "4"]], "A2:B2", name="2024")
    client.force_login(archivist)
    file = ContentFile(ods(Page([["Capa"]]), first, second), "t.ods")
    url = client.post(reverse("history"), {"file": file, "kind": "backlog_import"}).url
    assert client.get(url).context["sheet"] == "2023"
    client.post(f"{url}?sheet=2024", {"text": "texto", "id": "id"})
    drain("train")
    assert list(Document.objects.values_list("external_id", flat=True)) == ["4"]
    assert "Only the sheet “2024” is read" in client.get(url).text


@pytest.mark.parametrize(
    "name",
    [
        "hidden-sheet-a.xlsx",
        "old-encoding-a.csv",
        "strict-workbook-a.xlsx",
        "empty-style-a.xlsx",
        "calc-workbook-a.ods",
    ],
)
def test_files_made_after_public_bug_reports(shared_data, name):
    assert imported(shared_data / "tricky" / name)["added"] == 3
    assert any("automóvel" in text for text in TrainingText.objects.values_list("text", flat=True))


def test_html_named_xls_is_refused_as_html(shared_data):
    with pytest.raises(CommandError, match="format HTML"):
        imported(shared_data / "tricky" / "html-workbook-a.xls")
