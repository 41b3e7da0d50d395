import csv
import uuid

import pytest

from core.jobs import drain
from documents.models import Decision, Document
from documents.reports import examples, heatmap
from documents.review import correct_class, undo_decision
from models_registry.classes import ensure_class
from tests.factories import HOME, LIFE, POLICY, teach, upload, upload_bytes

PAGES = ["/matrix/", "/matrix/validated/", "/research/", "/activity/"]


def read(status="accepted", at="2025-03-01T12:00Z", suggested=None, read_ms=100, document=None):
    name = uuid.uuid4().hex
    document = document or Document.objects.create(sha256=name, size=1, filename=name, status=status)
    return document.predictions.create(
        version=1,
        status="review" if suggested else "unknown",
        template_class=ensure_class(suggested or "nearest"),
        confidence=0.5,
        read_ms=read_ms,
        match_ms=10,
        created_at=at,
    )


def decided(chosen, suggested, **fields):
    seen = read("confirmed", suggested=suggested)
    fields |= {"version": 2, "enrolled": False, "before": {}, "prediction": seen}
    return seen.document.decisions.create(template_class=ensure_class(chosen), **fields).document


def table(client, url, name, **query):
    data = client.get(url, {"table": name, "format": "csv", **query}).getvalue().decode()
    return list(csv.reader(data.splitlines()))[1:]


def behind(client, url="/matrix/cell/", **query):
    return set(client.get(url, query).context["page"])


@pytest.fixture
def decisions(db):
    decided("a/x", "b", standing=False)
    return [
        decided("a/x", "a/x", created_at="2025-03-02T02:00Z"),
        decided("a/x", "a/y"),
        decided("a/y", None),
        decided("b", "a/x"),
        decided("b", "b"),
    ]


@pytest.fixture
def base(db):
    return teach(POLICY, (1, 2, 3)), teach(HOME, (1, 2, 3)), teach(LIFE)


@pytest.mark.parametrize("url", PAGES)
def test_only_administrators_see_a_report(client, staff, url):
    assert 'class="empty"' in client.get(url).text
    client.force_login(staff)
    assert client.get(url).status_code == 403


def test_scores_of_standing_decisions_come_worst_first(client, decisions):
    assert table(client, "/matrix/", "scores") == [
        ["a / y", "1", "1", "0.0", "0.0", "0.0"],
        ["a / x", "2", "2", "0.5", "0.5", "0.5"],
        ["b", "2", "1", "1.0", "0.5", "0.666667"],
    ]


def test_unreadable_documents_and_undone_decisions_are_not_counted(client, admin):
    correct_class(upload(seed=0), "a", by=admin)
    correct_class(upload(seed=1), "b", by=admin)
    correct_class(upload_bytes(b"unreadable"), "a", by=admin)
    undo_decision(correct_class(upload(HOME), "b", by=admin), by=admin)
    assert sorted(table(client, "/matrix/", "cells")) == [["a", "No suggestion", "1"], ["b", "a", "1"]]


def test_a_level_rolls_up_cells_and_their_documents(client, decisions):
    a = ensure_class("a").pk
    assert table(client, "/matrix/", "confusions", level=1) == [["b", "a", "1"]]
    assert behind(client, level=1, row=a, column=a) == set(decisions[:2])
    assert behind(client, level=1, row=a, column="none") == {decisions[2]}


def test_a_branch_keeps_what_crosses_its_edge(client, decisions):
    a = ensure_class("a").pk
    assert table(client, "/matrix/", "scores", branch=a) == table(client, "/matrix/", "scores")[:2]
    assert behind(client, branch=a, row="outside", column=ensure_class("a/x").pk) == {decisions[3]}


def test_dates_are_local_days(client, decisions):
    assert table(client, "/matrix/", "cells", until="01/03/2025") == [["a / x", "a / x", "1"]]


def test_a_crowded_map_keeps_the_classes_with_most_mistakes(client, decisions, monkeypatch):
    monkeypatch.setattr(heatmap, "MOST_ROWS", 2)
    heat = client.get("/matrix/").context["heat"]
    assert ([row.path for row, _ in heat.rows], heat.left_out) == (["a/x", "a/y"], 1)


def test_a_snapshot_outlives_the_decisions(client, decisions):
    before = table(client, "/matrix/", "scores")
    run = client.post("/matrix/start/", follow=True).context["run"].pk
    Decision.objects.update(standing=False)
    b = ensure_class("b").pk
    assert table(client, "/matrix/", "scores", run=run) == before
    assert behind(client, run=run, row=b, column=b) == {decisions[4]}


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/matrix/?since=soon", 400),
        ("/matrix/?branch=99&level=0", 400),
        ("/activity/?since=2025-02-01&until=2025-01-01", 400),
        ("/matrix/?run=x", 404),
        ("/matrix/cell/?row=1", 404),
        ("/research/?format=csv&table=sweep", 404),
    ],
)
def test_a_bad_address_is_refused(client, url, status):
    assert client.get(url).status_code == status


def test_cross_validation_reports_single_examples_as_untestable(client, base):
    assert "Waiting" in client.post("/matrix/validated/start/", follow=True).text
    drain("train")
    page = client.get("/matrix/validated/").context
    assert (page["matrix"].agreed, page["untestable"]) == (6, [ensure_class(LIFE).full_name])
    home = ensure_class(HOME).pk
    assert behind(client, "/matrix/validated/cell/", row=home, column=home) == set(base[1])


def test_cross_validation_needs_examples_in_its_dates(client, base):
    page = client.post("/matrix/validated/start/", {"until": "2001-01-01"}, follow=True)
    assert ("Too few examples" in page.text, page.context["run"]) == (True, None)


def test_research_tests_every_method_on_the_same_sample(client, base, monkeypatch):
    monkeypatch.setattr(examples, "MOST_EXAMPLES", 4)
    client.post("/research/")
    drain("train")
    assert "a sample of 5 of the 7 examples" in client.get("/research/").text
    assert [row[0] for row in table(client, "/research/", "sweep")] == ["20", "25", "30", "40"]
    assert [row[-1] for row in table(client, "/research/", "comparison")] == ["10"] * 3
    assert sorted(row[1] for row in table(client, "/research/", "selectivity")) == ["1", "2", "2"]


def test_activity_counts_first_readings_by_local_hour(client):
    document = read().document
    read(document=document, read_ms=None)
    read(document=document, read_ms=9000)
    read("review", read_ms=300)
    read(at="2025-03-05T12:00Z")
    hours = table(client, "/activity/", "hours", until="2025-03-04")
    assert hours[9] == ["09:00", "2", "1", "0", "1", "0.5", "200.0", "10.0"]
    assert [row[1] for row in table(client, "/activity/", "dates")] == ["2", "0", "0", "0", "1"]


def test_a_long_period_is_counted_by_month(client):
    read(at="2025-02-01T01:00Z")
    read(at="2025-05-20T12:00Z")
    months = [row[:2] for row in table(client, "/activity/", "dates")]
    assert months == [[f"2025-0{n}", count] for n, count in enumerate("10001", 1)]
