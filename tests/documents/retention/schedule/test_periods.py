import csv
import datetime
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.retention.custody.dates import add_months
from documents.retention.schedule.periods import (
    PeriodError,
    clean_event,
    describe_months,
    describe_period,
    parse_period,
    parse_phase,
)

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "months", "event"),
    [
        ("8 anos", 96, ""),
        ("Vinte e três anos", 276, ""),
        ("twenty-five years", 300, ""),
        ("1 ano e 6 meses", 18, ""),
        ("um ano e meio", 18, ""),
        ("2,5 anos", 30, ""),
        ("4 semanas", 1, ""),
        ("30 dias", 2, ""),
        ("45 dias", 2, ""),
        ("180 dias", 6, ""),
        ("1 ano e 30 dias", 14, ""),
        ("135 anos", 1620, ""),
        ("8 (OITO) ANSO DA RESCISÃO", 96, "Rescisão"),
        ("5 anos a partir da data de baixa", 60, "Data de baixa"),
        ("6 months after payment", 6, "Payment"),
        ("Vigência + 2 anos", 24, "Fim da vigência"),
        ("Enquanto vigora", None, "Fim da vigência"),
        ("Até a entrega das chaves", None, "Entrega das chaves"),
        *[(nothing, None, "") for nothing in ("", " ", "*", "**", "-", "–", "n/a")],
    ],
)
def test_a_period_is_read(text, months, event):
    assert parse_period(text) == (months, event)


@pytest.mark.parametrize(
    "text",
    [
        "5",
        "-5 anos",
        "5 a 10 anos",
        "5 anos ou 10 anos",
        "5 (seis) anos",
        "1.500 dias",
        "10 dias úteis",
        "2024 anos",
        "cinco e dez anos",
        "até 5 anos",
        "até 5 anoz",
        "Indeterminado",
        "Permanente",
    ],
)
def test_a_doubtful_period_is_refused_by_name(text):
    with pytest.raises(PeriodError) as refusal:
        parse_period(text)
    assert text in refusal.value.message


def test_a_bare_number_takes_its_columns_unit():
    assert parse_phase("5", "", "anos") == (60, "")


def test_two_events_are_both_kept():
    assert parse_phase("2 anos após a venda", "Auditoria") == (24, "Venda; Auditoria")


def test_periods_are_described_in_words():
    phases = [(18, ""), (12, "Venda"), (None, "Venda"), (None, "Fim da vigência"), (None, "")]
    expected = ["18 months", "1 year from “Venda”", "Until “Venda”", "While in force", ""]
    assert [describe_period(*phase) for phase in phases] == expected


@seeded
@given(st.integers(0, 1800))
def test_described_months_read_back(months):
    assert parse_period(describe_months(months)) == (months, "")


@seeded
@given(st.integers(1, 36000))
def test_days_round_up(days):
    assert 0 <= parse_period(f"{days} dias").months * 30 - days < 32


def test_days_never_end_early_from_any_day():
    starts = [datetime.date(2022, 1, 1) + datetime.timedelta(n) for n in range(3 * 365)]
    for days in (*range(1, 125), 150, 180, 360, 365, 366):
        months = parse_period(f"{days} dias").months
        assert min((add_months(start, months) - start).days for start in starts) >= days


@seeded
@given(
    st.lists(st.sampled_from(["5", "dez", "anos", "até", "a", "e", "*", "(", "+", " "]) | st.text(max_size=3))
)
def test_any_text_is_read_or_refused_and_never_zero(parts):
    text = " ".join(parts).replace("0", "")
    with suppress(PeriodError):
        months, event = parse_period(text)
        assert months is None or 0 < months <= 1800
        assert clean_event(event) == event


def test_real_spellings_are_read_unless_they_name_no_period(shared_data):
    with (shared_data / "schedules/period_spellings.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if "trigger" not in row["phase"]]
    refused = set()
    for row in rows:
        try:
            assert parse_period(row["spelling"]).months != 0
        except PeriodError:
            refused.add(row["spelling"].split()[0])
    assert refused == {"Guarda", "Indeterminado", "Para", "Ver"}
