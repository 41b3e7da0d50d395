import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.jobs import drain
from documents.fields import values
from documents.fields.doctypes import editing
from documents.fields.doctypes.models import Check, Member, Result
from documents.fields.doctypes.results import public_checks
from documents.fields.tables.models import Grid
from documents.models import Document
from documents.review import correct_class
from tests.documents.fields.doctypes.cases import V1, approve, caller, filed, give, seen_on, type_of
from tests.documents.fields.tables import statements
from tests.factories import upload_bytes

pytestmark = pytest.mark.django_db


def bill(net="100,00", tax="7,38", total="107,38"):
    return filed(V1, f"Prêmio líquido: {net}", f"IOF: {tax}" if tax else "Isento", f"Prêmio total: {total}")


@pytest.fixture
def first():
    document = bill()
    for name, printed in {"liquido": "100,00", "iof": "7,38", "total": "107,38"}.items():
        give(document, name, "money", printed)
    return document


@pytest.fixture
def check(first):
    return editing.save_check(type_of(V1), "total", add=["liquido", "iof"], by=None)


def outcome(document):
    return [(one["status"], one["difference"]) for one in public_checks(document)]


def waiting():
    return {row.document for row in values.DOUBTS["checks"]()}


def test_a_sum_is_exact_to_its_tolerance_and_an_unknown_figure_fails_nothing(check, client, staff):
    rounded, off, exempt = bill(total="107,39"), bill(total="107,40"), bill(tax="")
    assert [*outcome(rounded), *outcome(off), *outcome(exempt)] == [
        ("passed", "-0.01"),
        ("failed", "-0.02"),
        ("unknown", None),
    ]
    assert waiting() == {off}
    client.force_login(staff)
    page = client.get(f"/documents/{off.pk}/").text
    assert "off by 0.02" in page and "liquido + iof gives 107.38, but total is 107.40" in page
    correct_class(off, "acme/carta", by=None)
    assert (outcome(off), waiting()) == ([], set())


def test_an_approval_holds_until_a_figure_changes(check, client, staff):
    document = bill(total="110,00")
    client.force_login(staff)
    stale = seen_on(client, document)
    give(document, "total", "money", "111,00")
    approve(client, document, stale)
    assert waiting() == {document}
    approve(client, document, seen_on(client, document))
    assert (outcome(document), waiting()) == ([("accepted", "-3.62")], set())
    give(document, "iof", "money", "9,00")
    assert outcome(document) == [("failed", "-2.00")]
    give(document, "iof", "money", "11,00")
    assert outcome(document) == [("passed", "0.00")]


def test_earlier_documents_follow_a_check_of_the_api(first, client, staff):
    call, document = caller(client, staff), bill(total="108,00")
    route, terms = (
        f"/document-types/{type_of(V1).pk}/checks",
        {"total": "Líquido", "add": ["total"], "subtract": ["iof"]},
    )
    pk = call("post", route, **terms).json()["id"]
    expected = {"id": pk, "sum": "total − iof = liquido", "status": "failed", "difference": "0.62"}
    assert call("get", f"/documents/{document.pk}").json()["checks"] == [expected]
    assert call("post", route, **terms).json()["reason"] == "check_exists"
    member = Member.objects.get(name="iof")
    assert call("delete", f"/document-types/{member.document_type_id}/members/{member.pk}").status_code == 409
    assert call("put", f"{route}/{pk}", **terms, tolerance=0.62).json()["tolerance"] == "0.62"
    assert outcome(document) == [("passed", "0.62")]
    with CaptureQueriesContext(connection) as queries:
        assert all(item["checks"] for item in call("get", "/documents").json()["items"])
    assert sum('"doctypes_' in query["sql"] for query in queries) == 4
    call("delete", f"{route}/{pk}")
    assert outcome(document) == []


def test_rows_must_add_up_to_the_total():
    def statement(seed, total):
        pdf = statements.table_pdf(
            "Extrato", statements.HEADINGS, statements.lines(seed), closing=f"A receber: {total}"
        )
        correct_class(document := upload_bytes(pdf), "acme/extrato", by=None)
        drain("read")
        return document

    statements.give(first := statement(1, "3.304,50"))
    give(first, "total", "money", "3.304,50")
    editing.save_check(type_of("acme/extrato"), "total", table="comissoes", column="comissao", by=None)
    short = statement(2, "8.408,00")
    assert (outcome(first), outcome(short)) == ([("passed", "0.00")], [("failed", "-2103.50")])
    Grid.objects.filter(document=short).update(flag="invalid")
    values.index_values(short)
    assert outcome(short) == [("unknown", None)]


@pytest.mark.parametrize(
    "change",
    [
        {"total": "nome"},
        {"add": []},
        {"add": ["iof", "IOF"]},
        {"add": ["total"]},
        {"add": ["iof"] * 21},
        {"table": "linhas", "column": "valor"},
        *({"tolerance": text} for text in ("-1", "NaN", "1e3", "0.001", "", "10000")),
    ],
)
def test_a_bad_check_is_refused(client, staff, change):
    document_type = editing.save_type("Fatura", by=None)
    for name, type in {"iof": "money", "total": "money", "nome": "text"}.items():
        editing.save_member(document_type, name, type, required=True, by=None)
    terms = {"total": "total", "add": ["iof"]} | change
    answer = caller(client, staff)("post", f"/document-types/{document_type.pk}/checks", **terms)
    assert (answer.status_code, Check.objects.count()) == (422, 0)


def test_a_branch_counts_only_its_own_failures_and_changes_no_type(check, client, staff):
    ours, _theirs = bill(total="1,00"), bill(total="2,00")
    page = f"/document-types/{check.document_type_id}/"
    client.force_login(staff)
    assert "Fails in 2 documents" in client.get(page).text
    Document.objects.filter(pk=ours.pk).update(unit="Sul")
    staff.units.create(name="Sul")
    assert "Fails in 1 document<" in client.get(page).text
    answer = client.post(f"{page}checks/", {"check": check.pk, "remove": "1"}, follow=True)
    assert "This affects every unit" in answer.text and Result.objects.count() == 3
