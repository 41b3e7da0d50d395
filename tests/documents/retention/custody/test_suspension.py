import datetime as dt
from importlib import import_module
from unittest import mock

import pytest
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from core.jobs import drain
from core.models import Job
from documents.hooks import Way, obstacles
from documents.retention.custody.dates import add_months
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import place_hold, release_hold
from documents.retention.custody.listing import in_view
from documents.retention.custody.models import Hold
from documents.retention.custody.scheduling import reschedule
from documents.retention.custody.suspension import OPEN, Span
from documents.retention.custody.terms import Happening, State, term_under
from documents.retention.disposal.checking import reasons_to_spare
from documents.retention.disposal.drafts import draft_batch
from documents.retention.disposal.models import Spared
from documents.retention.models import Rule, RuleChange
from documents.retention.schedule.defaults import INSURANCE_CODE, ensure_defaults
from tests.documents.retention.records import END, make_record, make_rule, term

D, DAY = dt.date, dt.timedelta(1)
ACCOUNTS = "Aprovação das contas"
UPGRADE = "0007_suspend_the_insurance_rule"

days = st.dates(D(2019, 10, 1), D(2021, 6, 1))
closed = st.builds(lambda first, more: Span(first, first + more * DAY), days, st.integers(0, 300))
spans = st.lists(closed | closed | st.builds(Span, days, st.just(OPEN)), max_size=3)
names = st.sampled_from([END, "Transferência", ACCOUNTS])
events = st.lists(st.builds(Happening, names, days), min_size=1, max_size=4)


def rule(months=60, later=None, later_event="", suspended=True):
    phases = {"current_months": months, "intermediate_months": later, "intermediate_event": later_event}
    return Rule(**phases, current_event=END, destination="elimination", suspended_by_holds=suspended)


rules = st.builds(rule, st.integers(0, 14), st.none() | st.integers(1, 14), st.sampled_from(["", ACCOUNTS]))


def last_day(rule, events, held):
    return term_under(rule, events, None, held).ends_on or OPEN


@pytest.mark.parametrize(
    ("held", "ends_on"),
    [
        ([Span(D(2013, 1, 1), D(2015, 12, 31))], D(2018, 6, 29)),  # 1,095 days, and 2016 is a leap year.
        ([Span(D(2008, 1, 1), D(2009, 1, 1))], D(2015, 6, 30)),
        ([Span(D(2010, 6, 1), D(2010, 7, 10))], D(2015, 7, 10)),
        ([Span(D(2015, 6, 30), D(2015, 7, 9))], D(2015, 7, 10)),
        ([Span(D(2015, 7, 1))], D(2015, 6, 30)),
        ([Span(D(2011, 1, 1), D(2011, 1, 10)), Span(D(2015, 7, 5), D(2015, 7, 9))], D(2015, 7, 15)),
        ([Span(D(2015, 6, 30))], None),
    ],
)
def test_only_the_days_under_a_hold_while_the_period_runs_are_added(held, ends_on):
    ended = [Happening(END, D(2010, 6, 30))]
    assert term_under(rule(), ended, None, held).ends_on == ends_on
    assert term_under(rule(suspended=False), ended, None, held).ends_on == D(2015, 6, 30)


@given(days, st.integers(1, 14), st.lists(closed, max_size=4))
def test_a_period_lasts_its_days_outside_any_hold(start, months, held):
    end = last_day(rule(months), [Happening(END, start)], held)
    running = set(range(start.toordinal() + 1, end.toordinal() + 1))
    running = running.difference(*(range(span.first.toordinal(), span.last.toordinal() + 1) for span in held))
    spare = len(running) - (add_months(start, months) - start).days
    # One that starts under a hold, or just after, may get the days of a longer month.
    assert 0 <= spare <= (3 if any(span.first <= start for span in held) else 0)


@given(rules, events, spans, spans)
def test_another_hold_never_shortens_a_period(rule, events, held, more):
    assert last_day(rule, events, held + more) >= last_day(rule, events, held)


@given(rules, events, spans, events)
def test_another_event_never_shortens_a_suspended_period(rule, events, held, more):
    if (before := last_day(rule, events, held)) != OPEN:
        assert last_day(rule, events + more, held) >= before


@given(rules, events, closed, st.data())
def test_holds_that_overlap_count_each_day_once(rule, events, whole, data):
    one, other = sorted(data.draw(st.tuples(*[st.dates(*whole)] * 2)))
    overlapping = [Span(one, whole.last), Span(whole.first, other), Span(one, other)]
    assert term_under(rule, events, None, overlapping) == term_under(rule, events, None, [whole])


@pytest.fixture
def insurance(db):
    return ensure_defaults().rules.get(code=INSURANCE_CODE)


def policy(rule, ended):
    document = make_record(rule)
    record_event([document.pk], ended, END, by=None)
    return document


def noon(day):
    return dt.datetime.combine(day, dt.time(15), dt.UTC)


def sue(document, first, last):
    hold = place_hold([document.pk], "Ação judicial", by=None)
    Hold.objects.filter(pk=hold.pk).update(placed_at=noon(first))
    with mock.patch("django.utils.timezone.now", return_value=noon(last)):
        release_hold(hold, "Trânsito em julgado", by=None)


def test_a_three_year_lawsuit_adds_three_years_to_a_policy_and_its_dossier(insurance, client, archivist):
    sued, endorsement, other = (policy(rule, D(2016, 6, 30)) for rule in (insurance, insurance, make_rule()))
    set_dossier(sued, "77", by=None)
    set_dossier(endorsement, "77", by=None, beside=sued)
    for document in (sued, other):
        sue(document, D(2017, 7, 1), D(2020, 6, 30))
    assert term(sued).ends_on == term(endorsement).ends_on == D(2024, 6, 30)
    assert term(other).ends_on == D(2021, 6, 30)
    client.force_login(archivist)
    assert "Added by legal holds" in client.get(reverse("custody", args=[endorsement.pk])).text


def test_a_period_has_no_end_while_its_hold_stands(insurance):
    document = policy(insurance, dt.date.today())
    before = term(document).ends_on
    hold = place_hold([document.pk], "Ação judicial", by=None)
    assert (term(document).state, term(document).ends_on) == (State.SUSPENDED, None)
    release_hold(hold, "Engano", by=None)
    assert before <= term(document).ends_on <= before + 2 * DAY


@pytest.fixture
def released(insurance):
    """A policy whose lawsuit added nothing, as the first release left it."""
    Rule.objects.filter(pk=insurance.pk).update(suspended_by_holds=False)
    document = policy(insurance, D(2012, 6, 30))
    sue(document, D(2013, 1, 1), dt.date.today() - 30 * DAY)
    reschedule([document.pk])
    assert term(document).ends_on == D(2017, 6, 30)
    Job.objects.all().delete()
    return document


def migrate(direction):
    apps = MigrationLoader(None).project_state(("retention", UPGRADE)).apps
    getattr(import_module(f"documents.retention.migrations.{UPGRADE}"), direction)(apps, None)


def test_the_upgrade_suspends_the_shipped_rule_before_any_job_has_run(released, archivist):
    batch = draft_batch([released.pk], by=archivist)
    migrate("suspend")
    assert not in_view("due").exists()
    assert "must be kept until" in obstacles([released], Way.ERASURE)[released.pk]
    assert reasons_to_spare(batch, list(batch.listed())) == {released.pk: Spared.NOT_DUE}
    drain("read")
    assert term(released).ends_on > add_months(dt.date.today(), 48)
    migrate("forget")
    assert list(Job.objects.values_list("kind", flat=True)) == ["reschedule"]


def test_the_upgrade_leaves_an_edited_rule_alone(released, insurance):
    RuleChange.objects.create(rule=insurance, changes={"notes": ["", "Conforme o jurídico."]})
    migrate("suspend")
    assert not Rule.objects.filter(suspended_by_holds=True).exists()
    assert list(in_view("due")) == [released]
