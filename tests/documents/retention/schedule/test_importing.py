import datetime
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from core.errors import RefusedError
from core.tables import read_sheets
from documents.retention.models import Edition
from documents.retention.schedule.defaults import ensure_defaults
from documents.retention.schedule.editing import change_rule, create_rule
from documents.retention.schedule.exporting import export_rows
from documents.retention.schedule.hierarchy import parent_code
from documents.retention.schedule.importing import import_schedule, totals
from documents.retention.schedule.reading import read_schedule
from tests.core.workbooks import FORMATS, Number, Page, no_child, ods, xls, xlsx


def test_rows_become_a_tree(edition):
    assert list(edition.rules.values_list("full_path", "heading", "intermediate_months", "destination")) == [
        ("Frota", True, None, ""),
        ("Frota > Multas de trânsito", False, 96, "elimination"),
        ("Frota > Licenças", False, None, "permanent"),
    ]


@pytest.mark.parametrize(
    ("code", "parent"), [("310.12", "310.1"), ("311", "310"), ("310", ""), ("1.10", "1"), ("1.1.4", "1.1")]
)
def test_a_codes_parent(code, parent):
    assert parent_code(code, {"310", "310.1", "1", "1.1"}) == parent


@pytest.mark.parametrize(
    "terms", ["2 anos;muito;E", "2 anos;*;E", ";5 anos;E", "0 anos;;E", "2 anos;;Microfilmar"]
)
def test_a_doubtful_row_is_reported_and_left_to_complete(load, terms):
    edition, table = load(f"1;Good;1 ano;;E\n\n2;Doubtful;{terms}\n")
    assert [row.number for row in table.rows if row.problems] == [4]
    assert list(edition.rules.values_list("to_complete", "intermediate_months"))[1] in [
        (True, None),
        (True, 60),
    ]


def test_a_phase_under_an_unknown_header_is_not_dropped_silently(load):
    edition, table = load("1;A;1 ano;9 anos;E\n", header="Code;Title;Current;Depósito;Disposition\n")
    assert edition.rules.get().to_complete
    assert "Depósito" in table.rows[0].problems[0]


def test_a_merged_header_with_units(load):
    header = (
        "Tabela\nCódigo;Assunto;Prazos (anos);;Destinação;\n;;Corrente;Intermediário;Eliminação;Permanente\n"
    )
    rule = load("1;A;2;3;;X\n", header=header)[0].rules.get()
    assert (rule.current_months, rule.intermediate_months, rule.destination) == (24, 36, "permanent")


def test_a_code_given_twice_with_other_terms_is_left_to_complete(load):
    edition, table = load("1;A;1 ano;;E\n1;A;9 anos;;E\n")
    assert (edition.rules.get().to_complete, totals(table)["skipped"]) == (True, 1)


def test_a_table_without_a_header_is_refused(load):
    with pytest.raises(RefusedError, match="header row"):
        load("1;A;1 ano;;E\n", header="")


def test_a_stored_rule_is_replaced_only_on_request(load, edition):
    row = "110;Multas;9 anos;;E\n"
    assert totals(load(row)[1])["differs"] == 1
    assert edition.rules.get(code="110").current_months == 24
    load(row, update=True)
    assert edition.rules.get(code="110").changes.get().changes["current_months"] == [24, 108]


def test_a_supplement_goes_under_stored_rules(load, edition):
    load("110.1;Recursos;1 ano;;E\n")
    assert edition.rules.get(code="110.1").full_path == "Frota > Multas de trânsito > Recursos"


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_imports_unchanged(client, archivist, edition, format):
    change_rule(edition.rules.get(code="110"), {"notes": '=1+1\n"b"', "to_complete": True}, None)
    create_rule(edition, {"code": "111", "subject": "-Solta", "current_event": "Venda"}, None)
    client.force_login(archivist)
    for source in (edition, ensure_defaults()):
        data = client.get(reverse("schedule-export", args=[source.pk, format])).getvalue()
        table = read_schedule(read_sheets(data, f"export.{format}"))
        assert export_rows(import_schedule(table, f"Copy {source.pk}", None)) == export_rows(source)
        import_schedule(table, source.name, None)
        assert {row.outcome for row in table.rows} == {"unchanged"}


def test_the_page_stores_only_what_was_previewed(client, archivist):
    client.force_login(archivist)
    url, file = (
        reverse("schedule-import"),
        SimpleUploadedFile("New.csv", b"code,subject,retention\n1,A,1 year"),
    )
    preview = client.post(url, {"file": file}).context
    form = {"carried": preview["carried"], "confirm": preview["choices"]}
    client.post(url, form | {"edition": "Other"})
    assert not Edition.objects.filter(name__in=["New", "Other"]).exists()
    client.post(url, form | {"edition": "New"})
    assert Edition.objects.get(name="New").rules.get().current_months == 12


def test_a_dry_run_stores_nothing(db, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("core.commands.prepare_database", lambda: None)
    (tmp_path / "New.csv").write_text("code,subject,retention\n1,A,1 year")
    call_command("schedule", "import", str(tmp_path / "New.csv"), "--dry-run", "--json")
    assert json.loads(capsys.readouterr().out)["rows"][0]["current_months"] == 12
    assert not Edition.objects.filter(name="New").exists()


def real(shared_data, name):
    return read_schedule(read_sheets((shared_data / "schedules" / name).read_bytes(), name))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("portaria174-2024_sei.csv", (684, 363, 157)), ("res14-2001_supp.csv", (380, 299, 3))],
)
def test_real_tables_are_read(shared_data, name, expected):
    counts = totals(real(shared_data, name))
    assert (counts["added"], counts["usable"], counts["to_complete"]) == expected


def test_the_official_workbook_agrees_with_its_csv(db, shared_data):
    def rows(name):
        edition = import_schedule(real(shared_data, name), name, None)
        return [[" ".join(cell.split()) for cell in row] for row in export_rows(edition)]

    workbook = rows("DePara_Res14_Por174.xlsx")
    assert len(workbook) == 519
    assert workbook == rows("portaria174-2024_an.csv")


def test_a_footnote_is_left_out_and_reported(load):
    edition, table = load("1;A;1 ano;;E\nFonte: arquivo central\n")
    assert (edition.rules.count(), [row.number for row in table.rows if row.problems]) == (1, [3])


HEADER = ["Código", "Assunto", "Fase corrente", "Fase intermediária", "Destinação final"]


def read(*pages, save=xlsx):
    with no_child():
        return read_schedule(read_sheets(save(*pages), "schedule"))


def terms(table):
    """Each rule that can be used, by its code."""
    rules = (row.rule for row in table.kept if not (row.rule.to_complete or row.rule.heading))
    return {rule.code: (rule.current_months, rule.intermediate_months, rule.destination) for rule in rules}


@pytest.mark.parametrize("save", FORMATS)
def test_a_schedule_as_it_is_printed(save):
    rows = [
        ["Tabela de temporalidade", None, None, None, None],
        ["Código", "Assunto", "Prazos (anos)", None, "Destinação"],
        [None, None, "Corrente", "Intermediário", None],
        ["ATIVIDADES-MEIO: 5 anos", None, None, None, None],
        [Number(10, "000", "010"), "Até 5 anos", None, None, None],
        [Number(10.1, "000.0", "010.1"), "Atas", "2", Number(10, "00", "10"), "Eliminação"],
        ["010.2", "Pautas", Number(6, '0" meses"', "6 meses"), None, None],
    ]
    table = read(Page(rows, "A1:E1 A2:A3 B2:B3 C2:D2 E2:E3 A4:E4 B5:E5 D6:D7 E6:E7"), save=save)
    assert terms(table) == {"010.1": (24, 120, "elimination"), "010.2": (6, 120, "elimination")}
    assert (table.kept[0].rule.heading, table.kept[0].rule.current_months) == (True, None)
    assert [row.number for row in table.rows if row.problems] == [4]


@pytest.mark.parametrize(
    ("top", "merged"),
    [
        ([None, None, "Prazos (anos)", None, None], "C1:D1"),
        (["Classificação", None, "Prazos (anos)"], "A1:B1 C1:D1"),
    ],
)
def test_titles_merged_over_the_header(top, merged):
    table = read(Page([top, HEADER, ["1", "A", 2, 3, "E"]], merged))
    assert (terms(table), len(table.rows)) == ({"1": (24, 36, "elimination")}, 1)


@pytest.mark.parametrize(
    ("cells", "merged", "words"),
    [
        (["5 anos", None, "E"], "C2:D2", "merged with the cell to its left"),
        (["2 anos", "#REF!", "E"], "", "the error “#REF!”"),
        (["2 anos", "=C2", "E"], "", "no saved result"),
        (["2 anos", Number(9.4, '0 "anos"', ""), "E"], "", "the number 9.4"),
        (["2 anos", Number(10, ";;;", ""), "E"], "", "the number 10"),
        (["2 anos", '"', "E"], "", "a mark in place of a period"),
        (["2 anos", None, "E", "10 anos"], "", "holds a longer period"),
    ],
)
def test_a_period_that_may_be_misread_is_left_to_complete(cells, merged, words):
    table = read(Page([HEADER, ["1", "A", *cells]], merged))
    assert not terms(table)
    assert words in " ".join(table.rows[0].problems)


def test_a_mark_merged_over_both_destinations_is_neither():
    header = [*HEADER[:4], "Eliminação", "Guarda permanente"]
    assert not terms(read(Page([header, ["1", "A", "2 anos", None, "X"]], "E2:F2")))


def test_suspension_by_holds_is_yes_no_or_unsaid():
    rows = ([str(n), "A", "1 ano", None, "E", said] for n, said in enumerate(["Sim", "não", None, "talvez"]))
    table = read(Page([[*HEADER, "Prazo suspenso"], *rows]))
    assert [row.suspended for row in table.rows] == [True, False, None, None]
    assert list(terms(table)) == ["0", "1", "2"]


@pytest.mark.parametrize("name", ["merged-phase-a.xlsx", "number-mask-a.xlsx"])
def test_schedules_made_after_public_bug_reports(shared_data, name):
    table = read_schedule(read_sheets((shared_data / "tricky" / name).read_bytes(), name))
    months = {code: later for code, (_current, later, _destination) in terms(table).items()}
    assert months == dict.fromkeys(["010.1", "010.2", "010.3"], 120)


def test_a_code_merged_over_two_periods_is_left_to_complete():
    rows = [HEADER, ["1", "A", "2 anos", None, "E"], [None, None, "9 anos"]]
    assert not terms(read(Page(rows, "A2:A3 B2:B3 E2:E3")))


def test_a_hidden_column_yields_to_a_visible_one_unless_it_is_longer():
    rows = [["Prazo corrente antigo", *HEADER], ["1 ano", "1", "A", "5 anos", "3 anos", "E"]]
    rows.append(["9 anos", "2", "B", "5 anos", "3 anos", "E"])
    table = read(Page(rows, hidden_columns=[1, 5]))
    assert (terms(table), len(table.remarks)) == ({"1": (60, 36, "elimination")}, 1)


def test_the_visible_sheet_with_rules_is_read():
    old, new = ([HEADER, ["1", "A", period, None, "E"]] for period in ("1 ano", "9 anos"))
    table = read(Page(old, name="Antiga", hidden=True), Page([HEADER], name="Modelo"), Page(new))
    assert terms(table) == {"1": (108, None, "elimination")}


def test_codes_that_a_spreadsheet_changed_are_pointed_out():
    codes = ("010", 10.1, datetime.date(2024, 1, 1))
    table = read(Page([HEADER, *([code, "A", "1 ano", None, "E"] for code in codes)]))
    assert [(row.outcome, len(row.problems)) for row in table.rows] == [
        ("added", 0),
        ("added", 1),
        ("skipped", 1),
    ]


@pytest.mark.parametrize("save", [ods, xls])
def test_the_page_stores_merged_cells_as_it_previewed_them(client, archivist, save):
    rows = [
        HEADER,
        ["1", "A", "2 anos", "8 anos", "E"],
        ["2", "B", "1 ano", None, "E"],
        ["3", "C", "5 anos", None, "E"],
    ]
    client.force_login(archivist)
    url, file = reverse("schedule-import"), SimpleUploadedFile("New", save(Page(rows, "D2:D3 C4:D4")))
    preview = client.post(url, {"file": file}).context
    client.post(url, {"carried": preview["carried"], "confirm": preview["choices"], "edition": "New"})
    stored = Edition.objects.get(name="New").rules.values_list("intermediate_months", "to_complete")
    assert list(stored) == [(96, False), (96, False), (None, True)]
