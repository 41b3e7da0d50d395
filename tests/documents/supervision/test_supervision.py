from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.units import confine_user, unit_named
from documents.bundles.splitting import dismiss_bundle
from documents.fields.desk.oversight import set_oversight
from documents.fields.models import Field, Value
from documents.fields.tables.models import Grid, Table
from documents.handover.models import Standing, Verdict
from documents.models import Document
from documents.review import correct_class, undo_decision
from documents.supervision.figures import Overview, count_work
from models_registry.classes import ensure_class
from models_registry.models import BaseState
from tests.documents.fields.desk.clerk import Clerk, give, receipt
from tests.factories import HOME, POLICY, bare_document, teach, upload

pytestmark = pytest.mark.django_db


def accepted(path="Aurora/Apólice", days=0, **fields):
    arrived = timezone.now() - timedelta(days=days)
    usual = {"status": "accepted", "template_class": ensure_class(path)}
    return bare_document("a.pdf", uploaded_at=arrived, **usual | fields)


def total(viewer):
    return Overview(count_work.count(viewer, {})).total


@pytest.fixture
def web(client, staff):
    client.force_login(staff, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({}, "nobody"),
        ({"bundle_starts": []}, "nobody"),
        ({"status": "confirmed"}, "helped"),
        ({"unlocked": True}, "helped"),
        ({"status": "review"}, "waiting"),
        ({"status": "unreadable", "reason": "password_needed"}, "waiting"),
        ({"bundle_starts": [1, 3]}, "waiting"),
        ({"status": "queued"}, "open"),
        ({"kind": "eml", "status": "queued"}, None),
        ({"retention_only": True, "status": "retention_only"}, None),
        ({"binned_at": timezone.now()}, None),
    ],
)
def test_a_document_s_outcome(staff, fields, outcome):
    accepted(**fields)
    assert dict(total(staff).outcomes) == ({outcome: 1} if outcome else {})


@pytest.mark.parametrize(("part", "result"), [(Field, Value), (Table, Grid)])
def test_values_and_tables_are_included(staff, part, result):
    document, more = accepted(), {"columns": []} if part is Table else {}
    assert total(staff).without_values == 1
    part.objects.create(template_class=document.template_class, name="x", **more)
    assert total(staff).share is None
    result.objects.create(document=document, name="x", **more)
    assert (total(staff).share, total(staff).without_values) == (1, 0)
    result.objects.update(flag="missing")
    assert (total(staff).outcomes["waiting"], total(staff).piles["needs_values"].count) == (1, 1)
    for origin in ("confirmed", "corrected", "taught"):
        result.objects.update(flag="", origin=origin)
        assert total(staff).outcomes == {"helped": 1}


def test_splitting_and_keeping_whole_are_a_person_s_work(staff):
    accepted(parent=accepted(retention_only=True, bundle_starts=[1, 2]))
    dismiss_bundle(accepted(bundle_starts=[1, 2]), by=staff)
    accepted()
    assert (total(staff).outcomes, total(staff).backlog.count) == ({"helped": 2, "nobody": 1}, 0)


def test_a_likely_duplicate_waits_until_a_person_has_answered(staff):
    first, second = accepted(), accepted()
    Standing.objects.create(document=second, state="duplicate", original=first)
    assert (total(staff).outcomes, total(staff).piles["duplicate"].count) == ({"nobody": 1, "waiting": 1}, 1)
    Verdict.objects.create(document=second, other=first, is_copy=False)
    Standing.objects.update(state="ready")
    assert total(staff).outcomes == {"nobody": 1, "helped": 1}


def test_spot_checks_of_templates_measure_errors_and_do_not_count_against_the_share(web, staff):
    teach(seeds=range(3))
    BaseState.objects.update(spot_check_share=1)
    right, wrong, _unanswered = (upload(seed=seed) for seed in (7, 8, 9))
    assert (total(staff).outcomes, total(staff).piles["needs_template"].count) == (
        {"helped": 3, "open": 3},
        3,
    )
    assert "Not measured yet" in web.get("/supervision/").text
    correct_class(right, POLICY, by=staff)
    decision = correct_class(wrong, HOME, by=staff)
    assert (total(staff).outcomes["helped"], total(staff).outcomes["nobody"]) == (4, 1)
    assert (
        "1 of 2 spot checks. With 95% certainty, the true rate is between 9.5% and 90.5%"
        in web.get("/supervision/").text
    )
    undo_decision(decision, by=staff)
    assert (total(staff).template_errors.wrong, total(staff).template_errors.count) == (0, 1)


def test_spot_checks_of_values_do_the_same(client, staff):
    set_oversight(0.9, 1, by=None)
    clerk, (first, right, wrong) = Clerk(client, staff), [receipt(n) for n in (1, 2, 3)]
    Document.objects.update(status="accepted")
    give(first, "100,00")
    assert (total(staff).outcomes, total(staff).value_errors.count) == ({"helped": 1, "nobody": 2}, 0)
    clerk.save(wrong, "307,38", alone="on")
    for document in (right, wrong):
        clerk.approve(document)
    found = total(staff)
    assert (found.outcomes, found.value_errors.wrong, found.value_errors.count) == (
        {"helped": 2, "nobody": 1},
        1,
        2,
    )


@pytest.fixture
def archive():
    accepted(unit="Recife")
    accepted("Aurora/Endosso/v2", unit="Recife", status="review", days=3)
    accepted("Boreal/Apólice", unit="Natal", status="confirmed", bundle_starts=[1, 2], days=10)
    accepted("Boreal/Apólice", unit="Natal", status="unknown", days=400)
    accepted(template_class=None, status="unreadable", reason="password_needed")


def summary(rows):
    return {row.name: (row.documents, row.share, row.backlog.count) for row in rows}


def test_figures_by_insurer_and_unit_and_a_backlog_of_any_age(web, archive):
    overview = web.get("/supervision/").context["overview"]
    assert summary(overview.insurers) == {
        "Aurora": (2, 0.5, 1),
        "Boreal": (1, 0, 1),
        "Not identified": (1, 0, 2),
    }
    assert summary(overview.units) == {"Recife": (2, 0.5, 1), "Natal": (1, 0, 2), "Without a unit": (1, 0, 1)}
    assert overview.total.backlog.by_age == [1, 1, 1, 1]
    assert web.get("/supervision/?since=&until=").context["overview"].total.documents == 5


def test_each_waiting_count_leads_to_as_many_documents(web, archive):
    context = web.get("/supervision/").context
    rows = [context["total"], *(row for table in context["tables"] for row in table[2])]
    links = [
        (pile.count, address) for row in rows for _, pile, address in row["piles"] if pile.count and address
    ]
    assert len(links) == 9
    for count, address in links:
        page = web.get(address).text
        assert sum(str(pk) in page for pk in Document.objects.values_list("pk", flat=True)) == count, address


def test_a_units_link_leaves_out_the_units_whose_names_contain_its_own(web):
    own, other = (accepted(unit=unit_named(name, by=None).name) for name in ("Matriz", "Matriz Sul"))
    rows = web.get("/supervision/").context["tables"][1][2]
    page = web.get(next(row["address"] for row in rows if row["figures"].name == "Matriz")).text
    assert str(own.pk) in page
    assert str(other.pk) not in page
    assert "Unit: Matriz" in page
    assert str(other.pk) in web.get("/documents/?unit=Matriz").text


def test_the_id_of_another_unit_does_not_show_its_name(web, staff):
    confine_user(staff, [unit_named("Recife", by=None)], by=None)
    page = web.get("/documents/", {"unit_id": unit_named("Natal", by=None).pk}).text
    assert "No unit has that id." in page
    assert "Natal" not in page


def test_a_locked_record_waits_in_the_backlog_as_it_does_in_the_inbox(web, staff):
    accepted(template_class=None, retention_only=True, status="retention_only", reason="password_needed")
    assert total(staff).piles["needs_password"].count == 1
    assert len(web.get("/inbox/?kind=locked").context["rows"]) == 1


def test_staff_see_only_their_units(web, staff, archive):
    confine_user(staff, [unit_named("Recife", by=None)], by=None)
    page = web.get("/supervision/?since=")
    assert summary([page.context["overview"].total]) == {"": (2, 0.5, 1)}
    assert not any(word in page.text for word in ("Natal", "Boreal"))


def test_the_work_is_bounded(web, archive):
    with CaptureQueriesContext(connection) as few:
        web.get("/supervision/")
    queries = len(few)
    for number in range(6):
        accepted(f"Seguradora {number}/Apólice", unit=f"Filial {number}", status="review")
    with patch("documents.supervision.figures.MOST_DOCUMENTS", 7), CaptureQueriesContext(connection) as many:
        page = web.get("/supervision/")
    found = page.context["overview"].total
    assert (len(many), found.documents, found.piles["needs_template"].count) == (queries, 7, 7)
    assert "Choose a shorter period" in page.text


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("", "No document arrived in this period"),
        ("?since=0001-01-01&until=9999-12-31", "Supervision"),
        ("?since=2026-02-01&until=2026-01-01", "The last day comes before the first."),
        ("?since=ontem", 'role="alert">From:'),
    ],
)
def test_an_empty_or_mistaken_period_is_explained(web, query, words):
    assert words in web.get(f"/supervision/{query}").text
