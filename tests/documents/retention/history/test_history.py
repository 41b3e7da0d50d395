import csv
import datetime
import gzip
import io
import json

import openpyxl
import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from core.jobs import drain
from documents.models import Document
from documents.retention import uploads
from documents.retention.history import imports, jobs
from documents.retention.history.texts import read_texts
from documents.retention.models import Edition, Record, Rule
from documents.runs import Run
from models_registry.models import TrainingText

pytestmark = pytest.mark.django_db

HEADER = ("html", "ds_fase_corrente")


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode()


@pytest.fixture
def run(tmp_path):
    def run(table, *options):
        path, output = tmp_path / "table", io.StringIO()
        path.write_bytes(table if isinstance(table, bytes) else as_csv(table))
        call_command("retention", "import", str(path), "--json", *map(str, options), stdout=output)
        return json.loads(output.getvalue())

    return run


@pytest.fixture
def through_page(client, archivist):
    client.force_login(archivist)

    def send(rows, kind="history_import", **columns):
        url = client.post(reverse("history"), {"file": ContentFile(as_csv(rows), "t.csv"), "kind": kind}).url
        client.post(url, columns)
        drain("train")
        return client.get(url)

    return send


def codes(report):
    return {entry["code"]: entry["added"] for entry in report["by_rule"]}


def rule_in(edition, code):
    return Rule.objects.create(
        edition=Edition.objects.get_or_create(name=edition)[0], code=code, subject=code
    )


def tables_kept(storage_folder):
    return list(storage_folder.glob("imports/*"))


def test_method_bs_export_needs_no_options_and_is_redacted(run):
    html = (
        '<p>Menu</p><div id="conteudoDocumento"><style>p{}</style><div>Sr. Carlos Souza</div>nota 12</div>Fim'
    )
    run([("id", "html", "id_temporalidade", "ds_fase_corrente"), (1, html, 9, "2 anos")])
    text = TrainingText.objects.get()
    assert (text.text, Rule.objects.get(pk=text.label).code) == ("Sr. █\nnota __", "2 anos")


def test_wordings_of_one_period_merge(run):
    labels = [
        "5 anos a partir da data de baixa",
        "05 (cinco) ANOS",
        "Enquanto vigorar",
        "10 anos",
        "dez anos",
    ]
    report = run([HEADER, *((f"ata {n}", label) for n, label in enumerate(labels))])
    assert codes(report) == {"5 anos": 2, "10 anos": 2, "Enquanto vigora": 1}


def test_an_unknown_label_becomes_one_rule_to_complete(run):
    assert codes(run([HEADER, ("a", "Licitação  X"), ("b", "licitacao x")])) == {"Licitação X": 2}
    rule = Rule.objects.get(code="Licitação X")
    assert (rule.subject, rule.to_complete, rule.destination) == ("Licitação X", True, "")


def test_a_map_leads_to_codes(run, tmp_path):
    rule = rule_in("2024", "045.31")
    (path := tmp_path / "map.csv").write_text("Label;Code\nObras;045.31\n")
    run([HEADER, ("ponte", "obras")], "--label-map", path)
    assert TrainingText.objects.get().label == rule.pk


def test_a_code_in_two_editions_needs_an_edition(run):
    _, newer = rule_in("2001", "018"), rule_in("2024", "018")
    with pytest.raises(CommandError, match="several editions: 2001, 2024"):
        run([HEADER, ("ata", "018")])
    run([HEADER, ("ata", "018")], "--edition", "2024")
    assert TrainingText.objects.get().label == newer.pk


def test_the_same_table_as_a_workbook_adds_nothing(run):
    rows = [HEADER, ("ata\r\n1", "1 ano"), ("ata\r\n2", "1 ano")]
    assert run(rows)["added"] == 2
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    report = run(file.getvalue())
    assert (report["added"], report["already_there"], TrainingText.objects.count()) == (0, 2, 2)


def test_skipped_rows_are_reported_by_number_and_cause(run):
    rows = [("a", "1 ano", "31/12/2020"), ("<p></p>", "x", ""), ("b", "", ""), ("c", "y", "ontem"), "dzzz"]
    report = run([(*HEADER, "data"), *rows], "--date-column", "data")
    causes = {entry["cause"]: entry["rows"] for entry in report["skipped"]}
    assert causes == {"empty_text": [3], "no_label": [4], "invalid_date": [5], "extra_cells": [6]}
    assert (report["empty"], report["bad"], TrainingText.objects.get().date) == (
        1,
        3,
        datetime.date(2020, 12, 31),
    )
    assert not Rule.objects.filter(code__in="xyz").exists()


def test_dates_with_the_month_first_are_refused(run):
    with pytest.raises(CommandError, match="Row 3 has the month first"):
        run([(*HEADER, "d"), ("a", "x", "01/02/2020"), ("b", "x", "12/31/2020")], "--date-column", "d")


def test_texts_come_one_a_row(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(
        as_csv([("id", "Texto"), (1, "a < b 1"), (2, ""), (3, "x<br>y")])
    )
    assert read_texts(path, "texto") == ["a < b _", "", "x\ny"]


def test_removing_an_import_takes_back_only_its_texts(through_page, client, run, storage_folder):
    run([HEADER, ("ata", "1 ano")])
    page = through_page([HEADER, ("ata", "1 ano"), ("nota", "1 ano")], text="html", label="ds_fase_corrente")
    assert (page.context["result"]["added"], tables_kept(storage_folder)) == (1, [])
    client.post(reverse("history-remove", args=[page.context["run"].pk]))
    assert [text.text for text in TrainingText.objects.all()] == ["ata"]


def test_a_refused_import_says_why_and_deletes_its_table(through_page, storage_folder):
    page = through_page([HEADER, ("ata", "")], text="html", label="ds_fase_corrente")
    assert "No row can be used. No label (1): row 2." in page.text
    assert tables_kept(storage_folder) == []


@pytest.mark.parametrize(
    "table",
    [
        as_csv([HEADER] * 4),
        gzip.compress(as_csv([HEADER] * 4)),
        gzip.compress(b"a" * (20 * 2**20 + 1)),
    ],
    ids=["cells", "gzipped cells", "bytes"],
)
def test_the_page_sends_a_large_table_to_the_command(client, archivist, monkeypatch, table):
    monkeypatch.setattr(uploads, "MOST_CELLS", 6)
    client.force_login(archivist)
    page = client.post(reverse("history"), {"file": ContentFile(table, "t.csv"), "kind": imports.HISTORY})
    assert "import it with “triagem retention import”" in page.text
    assert not imports.all_imports().exists()


def test_punctuation_inside_a_text_counts_as_no_cell(through_page, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_CELLS", 4)
    rows = [HEADER, ('ata, "nota"; e\nofício\n' * 9, "1 ano")]
    assert through_page(rows, text="html", label="ds_fase_corrente").context["result"]["added"] == 1


def test_a_crashed_import_and_an_abandoned_draft_lose_their_tables(archivist, storage_folder):
    crashed, draft = (
        imports.receive_table(ContentFile(b"a", "t"), imports.HISTORY, by=archivist) for _ in "12"
    )
    jobs.IMPORT.on_failure(str(crashed.pk))
    assert len(tables_kept(storage_folder)) == 1
    Run.objects.filter(pk=draft.pk).update(created_at=timezone.now() - datetime.timedelta(days=2))
    imports.discard_old_drafts()
    assert tables_kept(storage_folder) == []


def test_backlog_rows_become_distinct_records_once(through_page):
    rows = [("id", "texto", "data", "setor"), *((n, "a < b\nférias", "01/02/2020", "RH") for n in (7, 8))]
    columns = {"text": "texto", "id": "id", "date": "data", "unit": "setor"}
    added = [through_page(rows, "backlog_import", **columns).context["result"]["added"] for _ in "12"]
    drain("read")
    document = Document.objects.get(external_id="8")
    assert (added, Record.objects.count()) == ([2, 0], 2)
    assert (document.date, document.unit) == (datetime.date(2020, 2, 1), "RH")
    assert document.shown_lines() == ["a < b", "férias"]
