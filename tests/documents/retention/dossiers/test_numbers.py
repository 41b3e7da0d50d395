"""Which dossier a number names, and what staff's acts can do to that."""

import datetime as dt

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from core.jobs import drain
from documents.bin import bin_documents
from documents.fields.models import Origin
from documents.hooks import Way
from documents.models import Decision
from documents.retention.custody import membership, scheduling
from documents.retention.custody.dossiers import follow_number, set_dossier
from documents.retention.custody.models import Custody, Event
from documents.retention.protection.answering import Matter, answer_questions
from documents.retention.protection.models import Cause, Question
from documents.taxonomy.editing import merge_class, move_class, rename_class
from models_registry.classes import ensure_class
from tests.documents.retention.dossiers.cases import (
    LONG_AGO,
    file_under,
    filed,
    give_value,
    is_asked,
    kept,
    together,
)
from tests.documents.retention.records import make_rule, term

FAR = dt.date(2190, 1, 1)


@pytest.fixture
def extended(rule):
    """A policy that ended long ago, and the endorsement that keeps it."""
    return filed("aurora/apolice", "77-1", rule, ended=LONG_AGO), filed(
        "aurora/endosso", "77-1", rule, ended=FAR
    )


def test_a_number_is_one_case_for_each_issuer(rule):
    policy = filed("aurora/apolice", "77-1", rule, ended=LONG_AGO)
    in_force = filed("boreal/apolice", "77-1", rule)
    endorsement, claim = filed("aurora/endosso", "77.1", rule), filed("aurora/sinistro/v2", "771", rule)
    assert together(policy, endorsement, claim)
    assert term(claim).is_due
    assert not together(policy, in_force)
    assert "no due date" in kept(in_force, Way.DISPOSAL)


def test_a_typed_number_is_scoped_too_and_a_courts_is_not(rule):
    ours, theirs = filed("aurora/apolice", ""), filed("boreal/apolice", "")
    for document in (ours, theirs):
        set_dossier(document, "77-1", by=None)
    assert not together(ours, theirs)
    lawsuit = "0001234-56.2024.8.26.0100"
    assert together(filed("aurora/citacao", lawsuit), filed("boreal/citacao", lawsuit))


def test_an_event_sent_by_a_shared_number_needs_its_issuer(rule, api):
    ours, theirs = (filed(f"{name}/apolice", "77-1", rule, external_id="77") for name in ("aurora", "boreal"))

    def send(**address):
        return api("/retention/events", {"events": [{"date": "2001-03-04", **address}]}).json()

    for address in ({"dossier": "771"}, {"external_id": "77"}):
        assert (send(**address)["reason"], "aurora, boreal" in send(**address)["message"]) == (
            "ambiguous_dossier",
            True,
        )
    assert send(dossier="771", issuer="cerrado")["reason"] == "no_issuer"
    assert send(dossier="771", issuer="Aurora") == {"recorded": 1}
    assert (term(ours).is_due, term(theirs).ends_on) == (True, None)


def test_binning_a_policy_does_not_send_its_events_to_a_namesake(rule, api, staff):
    ours, _theirs = filed("aurora/apolice", "77-1"), filed("boreal/apolice", "77-1", rule)
    bin_documents([ours.pk], by=staff)
    answer = api("/retention/events", {"events": [{"date": "2001-03-04", "dossier": "771"}]})
    assert (answer.json()["reason"], Event.objects.count()) == ("ambiguous_dossier", 0)


@pytest.mark.parametrize("origin", [Origin.CORRECTED, Origin.RULE])
def test_a_changed_number_is_a_question_until_it_is_changed_back(extended, origin):
    policy, endorsement = extended
    give_value(endorsement, "numero", "99", origin)
    assert (is_asked(endorsement), together(*extended)) == (True, True)
    assert "2195" in kept(policy)
    give_value(endorsement, "numero", "77-1", origin)
    assert not is_asked(endorsement)


@pytest.mark.parametrize("accept", [True, False])
def test_another_issuers_template_is_a_question_for_an_archivist(extended, rule, archivist, accept):
    policy, endorsement = extended
    file_under(endorsement, "boreal/endosso")
    assert "2195" in kept(policy)
    matter = Matter(Cause.NUMBER, rule, None)
    answer_questions(matter, Question.objects.all(), accept=accept, reason="Conferido", by=archivist)
    give_value(endorsement, "numero", "77-1")
    assert (is_asked(endorsement), together(*extended), term(policy).is_due) == (False, not accept, accept)


def test_staff_cannot_give_a_record_the_date_of_another_dossier(rule):
    filed("aurora/apolice", "77-1", rule, ended=LONG_AGO)
    renumbered, numbered = filed("aurora/apolice", "88", rule), filed("aurora/apolice", "", rule)
    for document in (renumbered, numbered):
        give_value(document, "numero", "77-1", Origin.CORRECTED)
    refiled = filed("aurora/apolice", "", rule)
    made = {"version": 1, "enrolled": False, "before": {"status": "accepted"}}
    Decision.objects.create(document=refiled, template_class=refiled.template_class, **made)
    give_value(refiled, "numero", "77-1")
    for document in (renumbered, numbered, refiled):
        assert (is_asked(document), term(document).ends_on) == (True, None)


def test_a_correction_that_costs_nothing_just_moves(db):
    first, second, other = (filed("aurora/apolice", number) for number in ("77-1", "77-1", "99"))
    give_value(second, "numero", "99", Origin.CORRECTED)
    assert (together(second, other), together(first, second), is_asked(second)) == (True, False, False)


@pytest.mark.parametrize("change", ["rename", "move", "merge"])
def test_a_dossier_outlasts_changes_to_its_issuers_template(extended, rule, staff, change):
    node = ensure_class("aurora")
    if change == "rename":
        rename_class(node, "alvorada", by=staff)
    else:
        (move_class if change == "move" else merge_class)(node, ensure_class("alvorada"), by=staff)
    drain("read")
    later = filed("alvorada/aurora/sinistro" if change == "move" else "alvorada/sinistro", "77-1", rule)
    assert together(*extended, later)
    assert not any(map(is_asked, extended))


def test_issuers_put_below_one_heading_do_not_share_their_events(rule, staff):
    ended, in_force = filed("aurora/apolice", "7", rule, ended=LONG_AGO), filed("boreal/apolice", "7", rule)
    for name in ("aurora", "boreal"):
        move_class(ensure_class(name), ensure_class("seguros"), by=staff)
    drain("read")
    assert (together(ended, in_force), term(in_force).ends_on) == (False, None)


@pytest.mark.parametrize("act", ["earlier date", "another template", "no template"])
def test_staff_cannot_drop_a_proposal_that_puts_a_date_off(rule, act):
    policy, endorsement = (
        filed("aurora/apolice", "7", rule, ended=LONG_AGO),
        filed("aurora/endosso", "7", rule),
    )
    give_value(endorsement, "fim", FAR)
    if act == "earlier date":
        give_value(endorsement, "fim", dt.date(2000, 1, 1), Origin.CORRECTED)
    elif act == "another template":
        file_under(endorsement, "aurora/boleto")
    else:
        endorsement.status = "review"
        give_value(endorsement, "outro", "x")
    assert "no due date" in kept(policy)


def test_filling_a_dossier_costs_each_record_the_same(rule, monkeypatch):
    monkeypatch.setattr(membership, "AT_ONCE", 2)
    first, read = filed("aurora/apolice", "7", rule, ended=LONG_AGO), []
    documents = [filed("aurora/boleto", "", rule) for _ in range(7)] + [
        filed("aurora/sinistro", "", make_rule(120))
    ]
    cases_of = scheduling.cases_of
    monkeypatch.setattr(scheduling, "cases_of", lambda members: read.append(1) or cases_of(members))
    queries = []
    for document in documents:
        with CaptureQueriesContext(connection) as run, transaction.atomic():
            follow_number(document, "7")
        queries.append(len(run))
    assert queries[-1] == queries[3] <= 20
    assert len(read) == 1  # While it was small.
    assert scheduling.terms_of([first.pk])[first.pk].ends_on == dt.date(2011, 3, 4)
    drain("read")
    assert len(read) == 3
    assert set(Custody.objects.values_list("ends_on", "outdated")) == {(dt.date(2011, 3, 4), False)}
