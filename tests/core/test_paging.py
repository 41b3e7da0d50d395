import pytest
from django.db import connection
from django.template.loader import render_to_string

from core import paging
from core.cursors import every_row
from core.models import Job
from documents.models import Document


@pytest.fixture
def rows(db, monkeypatch):
    monkeypatch.setattr(paging, "AHEAD", 4)
    Job.objects.bulk_create(Job(kind="k", subject=str(n // 3), priority=n) for n in range(9))
    return Job.objects.order_by("pk").values_list("priority", flat=True)


@pytest.mark.parametrize(
    ("asked", "shown", "total"),
    [
        (None, [0, 1], "4+"),
        ("x", [0, 1], "4+"),
        ("3", [4, 5], "8+"),
        ("4", [6, 7], "9"),
        ("9" * 30, [8], "9"),
    ],
)
def test_a_page_counts_only_a_little_ahead_and_says_so(rows, rf, asked, shown, total):
    page = paging.bounded_page(rows, 2, asked)
    assert (list(page), page.has_next()) == (shown, shown != [8])
    html = render_to_string("_pagination.html", {"page": page}, rf.get("/"))
    assert f"of {total}<" in html
    assert ("Last" in html) == (asked == "4")


def test_every_row_passes_over_no_tie(rows):
    assert [job.priority for job in every_row(Job.objects.all(), ["subject", "pk"], 2)] == list(range(9))


def test_sqlite_finds_a_few_ids_by_their_key_and_not_through_their_unit_or_state(db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL keeps statistics of its own.")
    some = Document.objects.filter(pk__in=[f"{n:032x}" for n in range(50)])
    plan = some.filter(unit__in=["Norte"], standing__state="ready").explain()
    assert "(id=?" in plan and "(unit=?" not in plan and "(state=?" not in plan
