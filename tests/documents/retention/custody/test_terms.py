import datetime as dt
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.tables import read_sheets
from documents.retention.custody.dates import add_months, today
from documents.retention.custody.terms import Happening, State, Term, longest, overridden, term_under
from documents.retention.models import Rule
from documents.retention.schedule.defaults import INSURANCE_CODE, ensure_defaults
from documents.retention.schedule.reading import read_schedule

D = dt.date
days = st.dates(D(1800, 1, 1), D(2200, 12, 31))
months = st.integers(0, 1800)


def rule(current=60, event="Fim da vigência", later=None, later_event="", **more):
    phases = {"current_months": current, "current_event": event}
    phases |= {"intermediate_months": later, "intermediate_event": later_event}
    return Rule(**{"destination": "elimination", **phases, **more})


def under(rule, *events, own=None):
    return term_under(rule, [Happening(*event) for event in events], own)


@pytest.mark.parametrize(
    ("start", "count", "end"),
    [
        (D(2020, 2, 29), 60, D(2025, 3, 1)),
        (D(2020, 2, 29), 48, D(2024, 2, 29)),
        (D(2021, 1, 31), 1, D(2021, 3, 1)),
        (D(2021, 10, 31), 1, D(2021, 12, 1)),
        (D(2021, 12, 31), 12, D(2022, 12, 31)),
        (D(9990, 1, 1), 1200, D.max),
    ],
)
def test_a_day_that_the_month_lacks_moves_on(start, count, end):
    assert add_months(start, count) == end


@given(days, months)
def test_the_end_is_the_first_day_on_which_the_months_are_whole(start, count):
    def whole_months(day):
        return (day.year - start.year) * 12 + day.month - start.month - (day.day < start.day)

    end = add_months(start, count)
    assert whole_months(end) == count
    assert whole_months(end - dt.timedelta(1)) < count


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Sao_Paulo", "Etc/GMT+12"])
def test_a_record_falls_due_at_one_moment_in_every_time_zone(settings, zone):
    settings.TIME_ZONE = zone
    term = under(rule(), ("Fim da vigência", D(2020, 6, 30)))
    for hour, due in ((11, False), (12, True)):
        with mock.patch(
            "django.utils.timezone.now", return_value=dt.datetime(2025, 7, 1, hour, tzinfo=dt.UTC)
        ):
            assert term.is_due is due


def test_without_its_event_a_record_has_no_date():
    for events in ([], [("Fim da vigência do convênio", D(2001, 1, 1))], [("Arquivamento", D(2001, 1, 1))]):
        term = under(rule(), *events, own=D(2000, 1, 1))
        assert term == Term(State.EVENT, destination="elimination", awaited="Fim da vigência")
    assert under(rule(event=""), own=D(2000, 1, 1)).ends_on is None


def test_the_latest_event_counts_and_none_counts_before_the_document():
    events = [("FIM DA VIGENCIA", D(2010, 5, 1)), ("Pagamento do sinistro", D(2012, 7, 9))]
    assert under(rule(), *events).ends_on == D(2017, 7, 9)
    assert under(rule(), *events, own=D(2013, 1, 2)).ends_on == D(2018, 1, 2)


def test_the_insurance_rule_starts_from_any_event_that_it_names(db):
    insurance = ensure_defaults().rules.get(code=INSURANCE_CODE)
    assert under(insurance, ("Fim da vigência", D(2019, 3, 4))).ends_on == D(2024, 3, 4)
    assert under(insurance, ("Extinção das obrigações", D(2019, 3, 4))).ends_on == D(2024, 3, 4)
    assert under(insurance, ("Arquivamento", D(2019, 3, 4))).ends_on is None


def test_the_intermediate_phase_follows_the_current_one_or_a_later_transfer():
    two_phases, filed = rule(24, "Arquivamento", 96, "Transferência"), ("Arquivamento", D(2000, 1, 1))
    assert under(two_phases, filed) == Term(State.DATED, D(2002, 1, 1), D(2010, 1, 1), "elimination")
    assert under(two_phases, filed, ("Transferência", D(2001, 1, 1))).ends_on == D(2010, 1, 1)
    assert under(two_phases, filed, ("Transferência", D(2005, 1, 1))).ends_on == D(2013, 1, 1)


def test_an_intermediate_phase_can_await_an_event_of_its_own():
    accounts, filed = rule(24, "", 60, "Aprovação das contas"), ("Arquivamento", D(2000, 1, 1))
    waiting = under(accounts, filed)
    assert (waiting.ends_on, waiting.awaited, waiting.phase) == (None, "Aprovação das contas", "intermediate")
    assert under(accounts, filed, ("Aprovação das contas", D(2004, 1, 1))).ends_on == D(2009, 1, 1)


def test_a_rule_to_complete_never_ends_even_with_an_override():
    term = under(rule(to_complete=True), ("Fim da vigência", D(2000, 1, 1)))
    assert (term.state, term.current_ends_on, term.ends_on) == (State.INCOMPLETE, D(2005, 1, 1), None)
    assert overridden(term, D(2001, 1, 1), False, unchanged=True).ends_on is None


def test_phases_follow_the_calendar():
    day, step = today(), dt.timedelta(1)
    phases = [
        Term(State.DATED, current, end, destination)
        for current, end, destination in (
            (day, day + step, "elimination"),
            (day - step, day, "elimination"),
            (day - step, day - step, "elimination"),
            (day - step, day - step, "permanent"),
        )
    ]
    assert [term.phase for term in phases] == ["current", "intermediate", "due", "permanent"]
    assert [term.next_date for term in phases[:2]] == [day, day]


def test_a_dossier_takes_the_longest_term_and_any_doubt():
    short = Term(State.DATED, D(2001, 1, 1), D(2002, 1, 1), "elimination")
    kept = Term(State.DATED, D(2000, 1, 1), D(2003, 1, 1), "permanent")
    assert longest([short, kept]) == Term(State.DATED, D(2001, 1, 1), D(2003, 1, 1), "permanent")
    assert longest([short, Term()]) == Term(State.DOSSIER, destination="elimination")


names = st.sampled_from(["Fim da vigência", "Arquivamento", "Transferência", "Quitação"])


@given(months, names, st.none() | months, names, st.lists(st.tuples(names, days), max_size=4), names, days)
def test_another_event_never_brings_a_date_forward(current, event, later, later_event, events, name, day):
    chosen = rule(current, event, later, later_event)
    if before := under(chosen, *events).ends_on:
        assert under(chosen, *events, (name, day)).ends_on >= before


def test_every_complete_federal_rule_gets_a_date_from_its_starting_event(shared_data):
    file = shared_data / "schedules" / "portaria174-2024_an.csv"
    rules = [row.rule for row in read_schedule(read_sheets(file.read_bytes(), file.name)).kept]
    complete = [rule for rule in rules if not rule.heading and not rule.to_complete]
    assert len(complete) > 300
    for each in complete:
        years, rest = divmod((each.current_months or 0) + (each.intermediate_months or 0), 12)
        assert under(each).ends_on is None
        assert under(each, (each.current_event, D(2000, 1, 1))).ends_on == D(2000 + years, 1 + rest, 1), each
