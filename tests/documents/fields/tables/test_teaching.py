import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.jobs import drain
from core.models import AuditEntry, Job
from core.tokens import issue_token
from documents import api
from documents.fields.tables import jobs, reading, teaching
from documents.fields.tables.models import Table, TableRule
from documents.readers.models import Read
from documents.reading import ReaderUnavailableError, UnreadableError
from documents.reading.result import Problem
from documents.review import correct_class
from tests.documents.fields.tables.statements import COLUMNS, column, flags, give, lines, statement
from tests.factories import upload

pytestmark = pytest.mark.django_db


@pytest.fixture
def headers(staff):
    return {"Authorization": f"Bearer {issue_token(staff)}"}


@pytest.fixture
def post(client, headers):
    def send(document, **change):
        body = {"name": "comissoes", "columns": COLUMNS, "rows": lines(1, 2)} | change
        return client.post(
            f"/api/v1/documents/{document.pk}/tables", body, "application/json", headers=headers
        )

    return send


def test_two_rows_by_the_api_serve_earlier_and_later_documents(post, client, headers, monkeypatch):
    monkeypatch.setattr(jobs, "BATCH", 1)
    first, earlier = statement(1), statement(2, count=5, a_page=3)
    answer = post(first, columns=COLUMNS[:1:-1], rows=[row[:1:-1] for row in lines(1, 2)]).json()
    rows = [{"comissao": f"110{n}.50", "vencimento": f"2025-04-1{3 + n}"} for n in range(3)]
    assert (answer["tables"], answer["convention"]) == ({"comissoes": {"rows": rows, "flag": None}}, "br")
    assert Read.objects.filter(document_id=first.pk).exists()
    assert client.get(f"/api/v1/documents/{earlier.pk}", headers=headers).json()["tables"] == {}
    drain("read")
    assert column(earlier) == [f"210{n}.50" for n in range(5)]
    assert column(statement(3, count=1)) == ["3100.50"]
    assert "1.100,50" not in str([*TableRule.objects.values(), *AuditEntry.objects.values()])


def test_bad_lessons_are_refused_and_leave_nothing(post):
    document, row = statement(1), lines(1)[0]
    for change, reason in [
        ({"rows": lines(9, 1)}, "rows_not_found"),
        ({"rows": []}, "invalid_rows"),
        ({"rows": lines(1, 3)}, "invalid_rows"),
        ({"rows": [row[:3]]}, "invalid_rows"),
        ({"rows": [["", None, " ", ""]]}, "invalid_rows"),
        ({"rows": [[*row[:3], "muito"]]}, "invalid_value"),
        ({"rows": [["x" * 2001, *row[1:]]]}, "invalid_value"),
        ({"columns": []}, "invalid_columns"),
        ({"columns": [{"name": f"c{n}", "type": "text"} for n in range(41)]}, "invalid_columns"),
        ({"columns": [*COLUMNS[:3], {"name": "Apólice", "type": "money"}]}, "invalid_columns"),
        ({"columns": [*COLUMNS[:3], {"name": "x", "type": "colour"}]}, "invalid_type"),
        ({"name": "\x00"}, "invalid_name"),
        ({"convention": "fr"}, "invalid_convention"),
    ]:
        answer = post(document, **change)
        assert (answer.status_code, answer.json()["reason"]) == (422, reason), change
    assert (post(upload()).status_code, Table.objects.count()) == (409, 0)


def test_a_failing_reader_is_not_called_not_found(post, monkeypatch):
    document = statement(1)
    for error, expected in [
        (UnreadableError(Problem.TOO_COMPLEX), (422, "unreadable")),
        (ReaderUnavailableError(), (503, "unavailable")),
    ]:

        def fail(*_arguments, error=error, **_options):
            raise error

        monkeypatch.setattr(reading, "pages_words", fail)
        answer = post(document)
        assert (answer.status_code, answer.json()["reason"]) == expected


@pytest.mark.long
def test_a_long_document_gets_its_rows_in_a_job_and_a_longer_one_is_flagged(post, monkeypatch):
    monkeypatch.setattr(teaching, "SEARCHED_PAGES", 1)
    monkeypatch.setattr(reading, "MOST_PAGES", 2)
    monkeypatch.setattr(reading, "MOST_ROWS", 6)
    first = statement(1, count=6, a_page=3)
    assert post(first).json()["tables"] == {}
    drain("read")
    many_pages, many_rows = statement(2, count=5, a_page=2), statement(3, count=7)
    assert [(len(column(one)), flags(one)["comissoes"]) for one in (first, many_pages, many_rows)] == [
        (6, None),
        (4, "too_long"),
        (6, "too_long"),
    ]


def test_a_list_costs_no_query_a_document_and_ends_early_on_many_rows(client, headers, monkeypatch):
    def listed(query=""):
        with CaptureQueriesContext(connection) as queries:
            page = client.get(f"/api/v1/documents{query}", headers=headers).json()
        return page, sum("tables_grid" in query["sql"] for query in queries)

    give(statement(1))
    few = listed()[1]
    statement(2), statement(3)
    page, queries = listed()
    assert (queries, [len(item["tables"]["comissoes"]["rows"]) for item in page["items"]]) == (few, [3, 3, 3])
    assert Read.objects.count() == 3
    monkeypatch.setattr(api, "MOST_LISTED_ROWS", 7)
    page = listed()[0]
    rest = listed(f"?cursor={page['next']}")[0]
    assert [[item["file"] for item in one["items"]] for one in (page, rest)] == [
        ["3.pdf", "2.pdf"],
        ["1.pdf"],
    ]


@pytest.mark.long
def test_teaching_again_replaces_the_columns():
    first, second = statement(1), statement(2)
    give(first, picked=(0, 3))
    give(second, 2, picked=(0, 2, 3), name="Comissões")
    assert (column(first, "vencimento")[0], TableRule.objects.get().source) == ("2025-04-13", second)


@pytest.mark.long
def test_a_template_without_tables_gets_no_job():
    give(statement(1))
    correct_class(statement(2, "acme/other"), "acme/third", by=None)
    assert not Job.objects.filter(kind__contains="table").exists()
