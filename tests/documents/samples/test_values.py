import datetime
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from documents.samples.values import invent_cpf, invent_values


@given(st.integers())
def test_a_cpf_has_valid_check_digits(seed):
    digits = [int(mark) for mark in invent_cpf(Random(seed)) if mark.isdigit()]

    for length in (9, 10):
        remainder = sum(digits[index] * (length + 1 - index) for index in range(length)) % 11
        assert digits[length] == (0 if remainder < 2 else 11 - remainder)


def test_the_total_is_the_net_premium_plus_tax_in_brazilian_notation():
    values = invent_values(Random(0), datetime.date(2024, 3, 1), 100_005)

    assert values["premio_liquido"] == "R$ 1.000,05"
    assert values["iof"] == "R$ 73,80"
    assert values["premio_total"] == "R$ 1.073,85"
