import datetime
from decimal import Decimal
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from hypothesis import example, given
from hypothesis import strategies as st

from core.dates import parse_days
from core.errors import RefusedError
from documents.fields.columns.filtering import SIDES, read_bound
from documents.fields.models import Type, Value
from documents.fields.ranking import kind_of, rank_of
from documents.fields.writing import as_written

TODAY = datetime.date(2027, 1, 31)
AMOUNTS = st.one_of(st.decimals(-(10**30), 10**30, places=4), st.decimals(-12, 12, places=1))


@given(AMOUNTS, AMOUNTS)
@example(Decimal("-1.2"), Decimal("-1.25"))
@example(Decimal("10.00"), Decimal("10"))
@example(Decimal("-0.00"), Decimal("0"))
def test_keys_compare_as_their_numbers_do(one, other):
    first, second = rank_of("money", f"{one:f}"), rank_of("number", f"{other:f}")
    assert (first < second, first == second) == (one < other, one == other)


@given(st.decimals(-(10**12), 10**12, places=2), st.dates(datetime.date(1000, 1, 1)))
def test_a_value_as_the_list_shows_it_is_a_bound_that_finds_it(amount, day):
    for type, value in (("money", f"{amount:f}"), ("date", day.isoformat())):
        span, _ = read_bound("is", kind_of(type), as_written(type, value), TODAY)
        assert span.low == span.high == rank_of(type, value)


@given(st.sampled_from(SIDES), st.sampled_from(Type.values), st.text() | st.text("0123456789.,/-+ R$hojem"))
def test_any_text_is_a_bound_or_a_refusal(side, type, text):
    try:
        span, _ = read_bound(side, kind_of(type), text, TODAY)
    except RefusedError as refusal:
        assert refusal.code in ("invalid_bound", "invalid_date", "ambiguous_bound")
    else:
        assert span.low <= span.high


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("31/12/2026", "2026-12-31", None),
        ("1º de março de 2027", "2027-03-01", None),
        ("Hoje + 30 dias", "2027-03-02", None),
        ("today 30", "2027-03-02", None),
        ("-7", "2027-01-24", None),
        ("amanhã", "2027-02-01", None),
        ("hoje+1 mês", "2027-02-28", None),
        ("today-1y", "2026-01-31", None),
        ("Próximo mês", "2027-02-01", "2027-02-28"),
        ("last month", "2026-12-01", "2026-12-31"),
        ("2/2028", "2028-02-01", "2028-02-29"),
    ],
)
def test_days_as_people_type_them(typed, first, last):
    assert [str(day) for day in parse_days(typed, TODAY)] == [first, last or first]


@pytest.mark.parametrize("typed", ["30", "31/02/2027", "13/2027", "1/2/27", "hoje+", "hoje+99999 anos", ""])
def test_what_is_no_day_is_refused(typed):
    with pytest.raises(RefusedError, match="is not a date"):
        parse_days(typed, TODAY)


def test_keys_follow_every_way_of_writing_a_value(policy):
    document = policy("a", premio="1.00")
    rows = Value.objects.filter(document=document)

    def keys():
        return [(key, rank and bytes(rank)) for key, rank in rows.values_list("key", "rank")]

    rows.filter(value="1.00").update(value="2.00", name="PRÊMIO_2")
    assert keys() == [("premio_2", rank_of("money", "2"))]
    Value.objects.update_or_create(document=document, defaults={"value": ""})
    assert keys() == [("premio_2", None)]
    rows.delete()
    Value.objects.bulk_create([Value(document=document, name="Nome", type="text", value="Zé")])
    assert keys() == [("nome", rank_of("text", "ze"))]


def test_the_upgrade_fills_the_keys_of_earlier_values(policy, listed):
    policy("a", Prêmio="-5.00")
    Value.objects.update(key="", rank=None)
    migration = import_module("documents.fields.migrations.0006_keys")
    migration.fill_keys(apps, SimpleNamespace(connection=connection))
    assert listed("to.premio=-1") == ["a"]
