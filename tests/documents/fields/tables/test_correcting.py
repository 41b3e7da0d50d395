import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import RefusedError
from core.jobs import KINDS, claim_next, drain
from core.models import AuditEntry
from documents.fields.tables import correcting, jobs, reading
from documents.fields.tables.cells import parse_cell, written_cell
from documents.fields.tables.grids import flagged_grids
from documents.fields.tables.models import Cell, Grid
from documents.fields.tables.naming import table_named
from documents.listing import find_documents
from documents.review import correct_class, undo_decision
from tests.documents.fields.tables.statements import COLUMNS, column, flags, give, lines, statement

pytestmark = pytest.mark.django_db


@pytest.fixture
def edit(client, staff):
    def send(document, action, **values):
        grid = Grid.objects.get(document=document)
        client.force_login(staff)
        values = {"grid": grid.pk, "version": grid.version, "action": action} | values
        return client.post(f"/documents/{document.pk}/tables/edit/", values)

    return send


def test_rows_are_edited_added_removed_and_searchable(edit):
    give(document := statement(1))
    assert edit(document, "cell", row=0, column=3, cell="7654,3").json()["cells"][3] == ["7.654,30", ""]
    edit(document, "insert", row=1, cell=["Estorno", "", "1/5/2025", "-3"])
    edit(document, "remove", row=2)
    assert (column(document), column(document, "ramo")[1]) == (["7654.30", "-3.00", "1102.50"], None)
    assert list(find_documents({"q": "estorno 2025-05-01"})) == [document]
    assert "Estorno" not in str([*AuditEntry.objects.values()])


def test_bad_and_stale_edits_change_nothing(edit, monkeypatch):
    monkeypatch.setattr(correcting, "MOST_ROWS", 3)
    give(document := statement(1))
    before = Grid.objects.values().get()
    for action, values, reason in [
        ("cell", {"row": 0, "column": 2, "cell": "31/02/2025"}, "invalid_value"),
        ("cell", {"row": 3, "column": 0, "cell": "x"}, "no_cell"),
        ("cell", {"row": 0, "column": "-1", "cell": "x"}, "no_cell"),
        ("remove", {"row": "9" * 5000}, "no_cell"),
        ("insert", {"row": 0, "cell": ["x"]}, "invalid_rows"),
        ("insert", {"row": 0, "cell": ["x", "", "", ""]}, "too_many_rows"),
        ("remove", {"row": 0, "version": before["version"] - 1}, "stale_version"),
        ("sort", {}, "invalid_request"),
    ]:
        assert edit(document, action, **values).json()["reason"] == reason
    assert Grid.objects.values().get() == before


def test_a_persons_rows_outlive_lessons_and_templates_and_gain_new_columns(edit, staff):
    first, second = statement(1), statement(2)
    give(first, picked=(0, 3))
    edit(second, "cell", row=0, column=1, cell="1,00")
    edit(second, "insert", row=3, cell=["AP-9", "2,00"])
    assert give(second, 2, picked=(0, 2, 3)).kept
    amounts = ["1.00", "2101.50", "2102.50", "2.00"]
    assert column(second, "vencimento") == ["2025-04-13", "2025-04-14", "2025-04-15", None]
    assert (column(second), flags(second)) == (amounts, {"comissoes": "invalid"})
    decisions = [correct_class(one, "other/extrato", by=staff) for one in (first, second)]
    assert (flags(first), column(second)) == ({}, amounts)
    for decision in decisions:
        undo_decision(decision, by=staff)
    drain("read")
    assert (len(column(first)), column(second)) == (3, amounts)
    edit(second, "discard")
    drain("read")
    assert column(second) == ["2100.50", "2101.50", "2102.50"]


def test_an_edit_made_during_extraction_is_kept(edit, monkeypatch):
    table = give(document := statement(1)).table
    jobs.extract_again(table)
    jobs.EXTRACT.enqueue(document.pk)
    read = jobs._read

    def interrupted(document):
        readings = read(document)
        assert readings
        edit(document, "remove", row=0)
        return readings

    monkeypatch.setattr(jobs, "_read", interrupted)
    claim = claim_next("read")
    KINDS[claim.job.kind].run(claim)
    assert column(document) == ["1101.50", "1102.50"]


def test_a_doubtful_cell_and_a_missing_table_need_answers_before_approval(edit, staff):
    give(statement(1))
    rows = lines(2)
    rows[1][2] = "31/02/2025"
    doubtful, bare = statement(2, rows=rows), statement(3, rows=[])
    assert [(grid.document, grid.flag) for grid in flagged_grids()] == [
        (doubtful, "invalid"),
        (bare, "missing"),
    ]
    for document, words in ((doubtful, "Row 2 of"), (bare, "needs an answer")):
        with pytest.raises(RefusedError, match=words):
            correcting.approve_tables(document, staff)
    edit(doubtful, "cell", row=1, column=2, cell="28/02/2025")
    edit(bare, "confirm")
    assert (flagged_grids().count(), column(bare)) == (0, [])


@pytest.mark.long
def test_borrowed_rules_propose_rows_and_an_approval_makes_them_the_templates_own(staff, monkeypatch):
    lender = give(statement(1)).table
    monkeypatch.setattr(reading, "BORROWED", [lambda _table: [lender]])
    first, second = statement(2, "zeta/extrato"), statement(3, "zeta/extrato")
    jobs.extract_again(table := table_named(first.template_class, "comissoes", COLUMNS))
    drain("read")
    assert (column(first)[0], flags(second)) == ("2100.50", {"comissoes": "proposed"})
    correcting.approve_tables(first, staff)
    drain("read")
    assert (table.rules.get().source, flags(second), column(second)[0]) == (
        first,
        {"comissoes": None},
        "3100.50",
    )


@given(
    st.sampled_from(["br", "en"]),
    st.tuples(st.just("money"), st.decimals(-(10**12), 10**12, places=2).filter(bool).map(str))
    | st.tuples(st.just("number"), st.decimals(-(10**9), 10**9, places=3).filter(bool).map(str))
    | st.tuples(st.just("date"), st.dates(datetime.date(1901, 1, 1), datetime.date(2099, 1, 1)).map(str)),
)
def test_a_shown_cell_reads_back_as_its_value(convention, typed):
    type, value = typed
    shown = written_cell(type, Cell(value), convention)
    assert parse_cell({"name": "x", "type": type}, shown, convention).value == value
