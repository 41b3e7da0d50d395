import datetime as dt

import pytest

from core.errors import ConflictError, RefusedError
from core.jobs import drain
from documents.bin import bin_documents
from documents.deletion.erasing import erase_documents
from documents.fields.teaching import teach_field
from documents.hooks import Way
from documents.models import Document
from documents.retention.custody import scheduling
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import (
    accept_proposals,
    file_on_own_dates,
    record_event,
    withdraw_event,
)
from documents.retention.custody.field_uses import use_fields
from documents.retention.custody.holds import place_hold, release_hold
from documents.retention.custody.impact import impact_of
from documents.retention.custody.models import Custody, Event, Hold
from documents.retention.custody.overrides import override_period, remove_override
from documents.retention.decisions import approve_class_rule, undo_retention, withdraw_class_rule
from documents.retention.protection.discarding import discard_records
from documents.retention.schedule.editing import as_changed, change_rule
from documents.retention.schedule.editions import move_records, set_equivalence
from documents.samples import make_sample
from models_registry.classes import ensure_class
from tests.documents.retention.records import END, give_rule, make_record, make_rule, term
from tests.factories import POLICY, teach, upload

pytestmark = pytest.mark.django_db
D = dt.date
LONG_AGO = D(2001, 3, 4)


def due_record(rule=None):
    document = make_record(rule or make_rule())
    record_event([document.pk], LONG_AGO, by=None)
    return document


def join(*documents, number="12.345-6"):
    for document in documents:
        set_dossier(document, number, by=None)


def kept(document, way):
    return erase_documents([document.pk], way, by=None).kept.get(document.pk, "")


def test_an_event_gives_the_date_once_and_withdrawing_it_takes_the_date_away():
    document = make_record(make_rule())
    assert [record_event([document.pk], LONG_AGO, by=None) for _ in range(2)] == [1, 0]
    assert term(document).ends_on == D(2006, 3, 4)
    withdraw_event(Event.objects.get(), by=None)
    assert (term(document).ends_on, term(document).awaited) == (None, END)


@pytest.mark.parametrize(
    ("date", "name"),
    [(None, END), (D(20, 1, 1), END), (LONG_AGO, ""), (LONG_AGO, "?"), (LONG_AGO, "a" * 501)],
)
def test_a_bad_event_is_refused_for_the_whole_selection(date, name):
    with pytest.raises(RefusedError):
        record_event([make_record(make_rule()).pk, make_record().pk], date, name, by=None)
    assert not Event.objects.exists()


def test_a_documents_own_date_serves_only_for_filing():
    filing = make_rule(event="Arquivamento")
    documents = [
        make_record(filing, date=LONG_AGO),
        make_record(filing),
        make_record(make_rule(), date=LONG_AGO),
    ]
    assert file_on_own_dates([d.pk for d in documents], by=None) == 1
    assert [term(d).ends_on for d in documents] == [D(2006, 3, 4), None, None]


def test_the_date_follows_the_rule_through_decisions_changes_and_editions(archivist, monkeypatch):
    monkeypatch.setattr(scheduling, "AT_ONCE", 1)
    rule = make_rule()
    document, other = due_record(rule), due_record(rule)
    batch = give_rule(document, make_rule(120))
    assert term(document).ends_on == D(2011, 3, 4)
    undo_retention(batch, by=None)
    change_rule(rule, {"current_months": 72}, None)
    drain("read")
    assert term(document).ends_on == term(other).ends_on == D(2007, 3, 4)
    new = make_rule(12, edition="Next")
    set_equivalence(rule, new, archivist)
    move_records(rule.edition, new.edition, archivist)
    drain("read")
    assert term(document).ends_on == term(other).ends_on == D(2002, 3, 4)


def test_a_preview_counts_the_dossier_too_and_stores_nothing():
    century = make_rule(1200)
    document, mate, waiting = due_record(century), make_record(make_rule()), make_record(century)
    join(document, mate)
    impact = impact_of({century.pk: as_changed(century, {"current_months": 12})})
    assert (impact.records, impact.counts) == (3, {"newly_due": 2, "earlier": 2})
    assert term(mate).ends_on == D(2101, 3, 4)
    assert term(waiting).ends_on is None


def test_an_override_needs_a_reason_and_only_lengthens_under_another_rule():
    document = due_record(make_rule(1200))
    with pytest.raises(RefusedError):
        override_period(document, D(2002, 1, 1), " ", by=None)
    override_period(document, D(2002, 1, 1), "Cópia", by=None)
    assert term(document).is_due
    give_rule(document, make_rule(1212))
    assert term(document).ends_on == D(2102, 3, 4)
    override_period(document, None, "Valor histórico", by=None, permanent=True)
    assert term(document).destination == "permanent"
    remove_override(document, by=None)
    assert term(document).destination == "elimination"


def test_an_override_does_not_cut_short_what_a_later_event_gives():
    document = due_record()
    override_period(document, D(2010, 1, 1), "Garantia", by=None)
    record_event([document.pk], D(2020, 1, 1), by=None)
    assert term(document).ends_on == D(2025, 1, 1)


def test_a_dossier_shares_events_and_the_longest_period_however_its_number_is_written():
    policy, slip = due_record(make_rule(120)), make_record(make_rule(12))
    join(policy, number="AB 12.345/6")
    join(slip, number="ab123456")
    assert term(slip).ends_on == D(2011, 3, 4)
    join(newcomer := make_record(), number="AB-123456")
    assert (term(policy).state, term(newcomer).state) == ("dossier", "no_rule")
    assert "dossier" in kept(newcomer, Way.ERASURE)
    bin_documents([newcomer.pk], by=None)
    assert not term(policy).is_due
    discard_records([newcomer.pk], "Engano", by=None)
    assert term(policy).is_due
    join(policy, number="")
    assert term(slip).ends_on is None


@pytest.mark.parametrize("number", ["s/n", "000.000", "1" * 201])
def test_a_placeholder_is_no_dossier(number):
    with pytest.raises(RefusedError):
        join(make_record(), number=number)


def test_a_hold_blocks_every_way_for_the_whole_dossier_until_it_is_released():
    held, mate, loose = due_record(), due_record(), make_record()
    hold = place_hold([held.pk, loose.pk], "Processo", by=None)
    join(held, mate)
    for document in (held, mate, loose):
        assert {kept(document, way) for way in (Way.ERASURE, Way.DISPOSAL)} == {"It is under a legal hold."}
        bin_documents([document.pk], by=None)
    assert Document.objects.count() == 3
    with pytest.raises(ConflictError):
        join(mate, number="")
    release_hold(hold, "Encerrado", by=None)
    assert [kept(document, Way.ERASURE) for document in (held, mate, loose)] == ["", "", ""]
    assert not Hold.objects.exists()


def test_a_dossier_keeps_its_events_when_a_record_goes():
    policy, slip = due_record(), make_record(make_rule())
    join(policy, slip)
    assert kept(policy, Way.DISPOSAL) == kept(slip, Way.DISPOSAL) == ""


def test_deleting_does_not_trust_the_stored_date():
    document = due_record(make_rule(1200))
    Custody.objects.update(ends_on=LONG_AGO)
    assert "2101" in kept(document, Way.DISPOSAL)


def test_only_an_erasure_takes_a_document_without_a_rule():
    document = make_record()
    assert "no due date" in kept(document, Way.DISPOSAL)
    assert kept(document, Way.ERASURE) == ""


def test_a_templates_rule_lets_a_document_into_the_bin_and_guards_it_there():
    approve_class_rule(ensure_class(POLICY), make_rule(), by=None)
    (covered,), confirmed = teach(), due_record()
    bin_documents([covered.pk, confirmed.pk], by=None)
    assert list(Document.objects.all()) == [confirmed]
    assert "no due date" in kept(covered, Way.ERASURE)


def test_fields_propose_the_event_and_form_the_dossier():
    first, *_ = teach(seeds=(1, 2, 3))
    for name, kind in (("fim_vigencia", "date"), ("numero", "text")):
        teach_field(first, name, kind, make_sample(POLICY, 1).values[name], by=None, convention="br")
    approve_class_rule(ensure_class("aurora"), make_rule(12), by=None)
    use_fields(ensure_class("aurora"), event_field="fim_vigencia", dossier_field="numero", by=None)
    document, printed = upload(POLICY, 4), make_sample(POLICY, 4).values
    end = dt.datetime.strptime(printed["fim_vigencia"], "%d/%m/%Y").date()
    assert Event.objects.filter(state="proposed").count() == 4
    assert (document.custody.dossier_number, term(document).ends_on) == (printed["numero"], None)

    record_event([document.pk], LONG_AGO, by=None)
    assert (term(document).state, term(document).ends_on) == ("proposal", None)
    assert accept_proposals([document.pk], by=None) == 1
    assert term(document).ends_on == end.replace(year=end.year + 1)

    withdraw_event(first.events.get(), by=None)
    use_fields(ensure_class("aurora"), event_field="fim_vigencia", by=None)
    drain("read")
    assert [event.state for event in first.events.all()] == ["withdrawn"]
    with pytest.raises(RefusedError):
        use_fields(ensure_class("aurora"), event_field="numero", by=None)


@pytest.mark.parametrize("recorded", [[], [D(2190, 1, 1)]])
def test_a_proposed_event_suspends_an_override_made_while_the_record_waited(recorded):
    document = make_record(make_rule())
    override_period(document, D(2002, 1, 1), "Cópia", by=None)
    for day in recorded:
        record_event([document.pk], day, by=None)
    Event.objects.create(document=document, name=END, date=D(2191, 1, 1), state=Event.State.PROPOSED)
    assert "no due date" in kept(document, Way.DISPOSAL)


@pytest.mark.parametrize(("until", "reason"), [(None, "for ever"), (D(2190, 1, 1), "2190")])
def test_an_override_guards_a_record_that_has_lost_its_templates_rule(until, reason):
    approval = approve_class_rule(ensure_class(POLICY), make_rule(), by=None)
    (document,) = teach()
    override_period(document, until, "Valor histórico", by=None, permanent=until is None)
    withdraw_class_rule(approval, by=None)
    assert reason in kept(document, Way.ERASURE)
    remove_override(document, by=None)
    assert "question" in kept(document, Way.ERASURE)


def test_two_phases_from_one_event_add_up():
    document = due_record(make_rule(24, intermediate_months=60, intermediate_event=END))
    assert term(document).ends_on == D(2008, 3, 4)
