"""Placing, growing and releasing a hold reach the periods that its days suspend."""

import datetime as dt

import pytest
from django.utils import timezone

from core.jobs import drain
from documents.deletion.erasing import erase_documents
from documents.fulltext.index import set_extra_text
from documents.hooks import Way
from documents.retention.custody import holds, scheduling
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import Effect, place_hold, release_effect, release_hold
from documents.retention.custody.terms import State
from tests.documents.retention.records import give_rule, make_record, make_rule, term

START, END = dt.date(2010, 3, 1), dt.date(2015, 3, 1)
PLACED, RELEASED = (dt.datetime(year, 6, 1, 15, tzinfo=dt.UTC) for year in (2011, 2014))
LATER_END = END + (RELEASED - PLACED) + dt.timedelta(1)


@pytest.fixture
def rule(db):
    return make_rule(suspended_by_holds=True)


@pytest.fixture
def release(monkeypatch):
    def on_the_day(hold):
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda: RELEASED)
            release_hold(hold, "Trânsito em julgado", by=None)

    return on_the_day


def dated(document, rule):
    give_rule(document, rule)
    record_event([document.pk], START, by=None)
    return document


def backdated(hold):
    hold.placed_at = PLACED
    hold.save()
    return hold


def test_documents_that_a_hold_takes_in_later_are_suspended_too(arrive, stand, rule, release):
    hold = backdated(stand("Zuleica"))
    arrival, corrected, free = (dated(arrive(text), rule) for text in ("Zuleica", "Nota", "Nota"))
    unsuspended = dated(arrive("Zuleica"), make_rule())
    set_extra_text(corrected, "Zuleica")
    assert [term(one).state for one in (arrival, corrected)] == [State.SUSPENDED] * 2
    assert release_effect(hold) == Effect(covered=3, freed=3, due=1, resumed=2, unprotected=0, outdated=0)
    release(hold)
    ends = [term(one).ends_on for one in (arrival, corrected, free, unsuspended)]
    assert ends == [LATER_END, LATER_END, END, END]


def test_a_job_computes_the_terms_that_a_large_hold_leaves(stand, rule, monkeypatch):
    documents = [make_record(rule) for _ in range(3)]
    record_event([one.pk for one in documents], timezone.localdate(), by=None)
    monkeypatch.setattr(holds, "TERMS_AT_ONCE", 1)
    stand()
    assert [term(one).state for one in documents].count(State.SUSPENDED) == 1
    drain(scheduling.CATCH_UP.queue)
    assert {term(one).state for one in documents} == {State.SUSPENDED}


def test_a_dossier_keeps_its_suspension_when_the_held_member_goes(rule, release, admin):
    held, mate = dated(make_record(), rule), dated(make_record(), rule)
    for one in (held, mate):
        set_dossier(one, "7", by=None)
    release(backdated(place_hold([held.pk], "Processo", by=None)))
    assert erase_documents([held.pk], Way.ERASURE, by=admin).gone == [held.pk]
    assert scheduling.terms_of([mate.pk])[mate.pk].ends_on == LATER_END
