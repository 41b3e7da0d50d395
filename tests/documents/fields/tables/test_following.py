"""Tables follow what happens to templates and documents, and leave in exports."""

import csv
import datetime
import io
import json

import pytest
from openpyxl import load_workbook

from core import exports
from core.jobs import drain
from documents.deletion.erasing import erase_documents
from documents.fields.tables import correcting
from documents.fields.tables.models import Grid, Table, TableRule
from documents.hooks import REDACTED_STORES, Way
from documents.listing import find_documents
from documents.models import Document
from documents.readers.models import Act, Read
from documents.taxonomy.dividing import divide_class
from documents.taxonomy.editing import merge_class, rename_class
from documents.webhooks.models import Event, WebhookDelivery, WebhookTarget
from models_registry.classes import ensure_class
from tests.documents.fields.tables.statements import column, flags, give, lines, statement
from tests.units.branches import Branch, signed_in

pytestmark = pytest.mark.django_db


@pytest.mark.long
def test_tables_follow_a_rename_a_merge_and_a_division(staff):
    first, there = statement(1), statement(2, "zeta/extrato")
    give(first)
    give(there, 2, picked=(0, 3))
    rename_class(first.template_class, "recibo", by=staff)
    merge_class(first.template_class, there.template_class, by=staff)
    drain("read")
    both = {"comissoes": None, "comissoes_2": None}
    assert (flags(first), flags(there), column(there, "ramo", "comissoes_2")[0]) == (both, both, "Automóvel")
    divide_class(there.template_class, [("v2", [str(there.pk)])], by=staff)
    assert flags(statement(3, "zeta/extrato/v2")) == flags(there) == both


def test_removing_a_rule_and_then_the_table(client, staff):
    table = give(document := statement(1)).table
    assert list(find_documents({"q": "2025-04-14"})) == [document]
    client.force_login(staff)
    client.post(f"/tables/rules/{table.rules.get().pk}/remove/")
    drain("read")
    assert (flags(document), column(document)) == ({"comissoes": "missing"}, [])
    give(document)
    client.post(f"/tables/{table.pk}/remove/")
    drain("read")
    assert (flags(document), list(find_documents({"q": "2025-04-14"}))) == ({}, [])


def test_erasure_takes_the_rows_and_the_rules_own_wording(admin):
    first, second = (
        statement(1, headings=("Apólice", "Ramo Zanzibar", "Vencimento", "Comissão")),
        statement(2),
    )
    give(first)
    assert "zanzibar" in json.dumps(TableRule.objects.get().content)
    erase_documents([first.pk], Way.ERASURE, by=admin)
    rule = TableRule.objects.get()
    assert ("zanzibar" in json.dumps(rule.content), rule.source, Grid.objects.get().document) == (
        False,
        second,
        second,
    )
    assert column(statement(3))[0] == "3100.50"
    erase_documents([*Document.objects.values_list("pk", flat=True)], Way.ERASURE, by=admin)
    assert (TableRule.objects.count(), Grid.objects.count()) == (0, 0)


def test_extracted_rows_are_announced_once():
    document = statement(1)
    WebhookTarget.objects.create(url="https://receiver.example/", events=[Event.VALUES])
    give(document)
    assert [delivery.document for delivery in WebhookDelivery.objects.all()] == [document]


def test_exports_have_a_sheet_and_a_csv_for_each_table(client, archivist):
    rows = lines(2, 2)
    rows[1][0:3] = "=1+1", "Vida", "31/02/2025"
    give(statement(1, count=2), name="a/b: [c]?")
    statement(2, rows=rows)
    client.force_login(archivist)
    address = f"/classes/{ensure_class('acme').pk}/"
    book = load_workbook(io.BytesIO(client.get(address + "fields/export/?format=xlsx").getvalue()))
    assert book.sheetnames == ["Triagem", "a b c"]
    lines_ = [row[4:] for row in book["a b c"].values]
    assert lines_[0] == ("Row", "Page", "apolice", "ramo", "vencimento", "comissao", "To review")
    assert lines_[1] == (1, 1, "AP-1000", "Automóvel", datetime.datetime(2025, 4, 13), 1100.5, None)
    assert (lines_[4], book["a b c"]["G5"].data_type) == (
        (2, 1, "=1+1", "Vida", None, 2101.5, "vencimento"),
        "s",
    )
    Read.objects.all().delete()
    text = client.get(address + "tables/export/", {"name": "a/b: [c]?"}).getvalue().decode("utf-8-sig")
    assert [row["apolice"] for row in csv.DictReader(io.StringIO(text))] == [
        "AP-1000",
        "AP-1001",
        "AP-2000",
        "'=1+1",
    ]
    assert Read.objects.filter(act=Act.EXPORTED).count() == 2


def test_sheets_get_titles_that_excel_takes_and_overflow_into_more(monkeypatch):
    monkeypatch.setattr(exports, "SHEET_ROWS", 2)
    more = [exports.Sheet(name, ["n"], []) for name in ("triagem", "History", "'?'", "x" * 60, "X" * 59)]
    with exports.table_file(["n"], [[1], [2], [3]], "xlsx", more) as file:
        book = load_workbook(file)
    assert book.sheetnames[:5] == ["Triagem", "Triagem (2)", "triagem (3)", "History (2)", "Triagem (4)"]
    assert book.sheetnames[5:] == ["x" * 31, "X" * 27 + " (2)"]
    assert list(book["Triagem (2)"].values) == [("n",), (3,)]


def test_another_units_rows_are_not_shown_counted_exported_or_removed(staff):
    north, south = Branch.open("znorte"), Branch.open("zsul")
    table = give(theirs := statement(1)).table
    Document.objects.update(unit=south.user.unit_names[0])
    with correcting.editing(theirs, *Grid.objects.values_list("pk", "version").get()) as grid:
        correcting.remove_row(grid, 0, by=staff)
    client, address = signed_in(north.user), f"/classes/{table.template_class_id}/"
    assert client.get(f"/documents/{theirs.pk}/tables/rows/?name=comissoes").status_code == 404
    assert b"AP-1" not in client.get(address + "tables/export/?name=comissoes").getvalue()
    assert [
        b'<td class="num">1</td>' in one.get(address).content for one in (client, signed_in(south.user))
    ] == [False, True]
    client.post(f"/tables/{table.pk}/remove/")
    assert Table.objects.exists()


@pytest.mark.long
def test_a_rule_loses_a_word_that_redaction_now_masks(monkeypatch):
    give(statement(1, headings=("Apólice", "Ramo Zanzibar", "Vencimento", "Comissão")))
    rule = TableRule.objects.get()
    assert "zanzibar" in json.dumps(rule.content)
    monkeypatch.setattr(
        "documents.fields.forgetting.redact_text", lambda text: text.replace("Zanzibar", "[NOME]")
    )
    REDACTED_STORES["table_rules"].redo(rule.pk)
    assert "zanzibar" not in json.dumps(TableRule.objects.get().content)
    assert column(statement(2))[0] == "2100.50"
