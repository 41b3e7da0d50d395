import contextlib
import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.fields.extraction import (
    AmbiguousValueError,
    InvalidValueError,
    convention_of,
    parse_value,
)
from documents.fields.extraction.dates import centuries
from documents.fields.extraction.values import TYPES

seeded = settings(derandomize=True, max_examples=50, deadline=None, database=None)
PIECES = "12 1.234 ,56 x de mil mi R$ ( ) - * D ²⁰ março vinte e dias h"


@pytest.mark.parametrize(
    ("type", "printed", "value", "convention"),
    [
        ("text", " Ana\n de  Tal ", "Ana de Tal", ""),
        ("date", "25/12/2024", "2024-12-25", "br"),
        ("date", "12/25/24", "2024-12-25", "en"),
        ("date", "01/01/2024", "2024-01-01", ""),
        ("date", "01.02.2024", "2024-02-01", "br"),
        ("date", "2024/02/01", "2024-02-01", ""),
        ("date", "1º de Março de 2024", "2024-03-01", ""),
        ("date", "05-FEV-2024", "2024-02-05", ""),
        ("date", "3rd June 2024", "2024-06-03", ""),
        ("date", "Sept. 3, 2024", "2024-09-03", ""),
        ("money", "R$ 1.234,5", "1234.50", "br"),
        ("money", "-$1,234.56", "-1234.56", "en"),
        ("money", "(1.234,56)", "-1234.56", "br"),
        ("money", "1 725,00 €", "1725.00", "br"),
        ("money", "12", "12.00", ""),
        ("number", "0.125", "0.125", "en"),
        ("number", "7,38%", "7.38", "br"),
        ("cpf_cnpj", "529.982.247-25", "52998224725", ""),
        ("cpf_cnpj", "11.222.333/0001-81", "11222333000181", ""),
        ("cpf_cnpj", "12.abc.345/01de-35", "12ABC34501DE35", ""),
    ],
)
def test_a_spelling_gives_its_normal_form_and_the_convention_it_proves(type, printed, value, convention):
    assert (parse_value(type, printed), convention_of(type, printed)) == (value, convention)


@pytest.mark.parametrize(
    ("type", "printed", "br", "en"),
    [("date", "01/02/2024", "2024-02-01", "2024-01-02"), ("number", "1.234", "1234", "1.234")],
)
def test_only_a_convention_settles_what_reads_two_ways(type, printed, br, en):
    with pytest.raises(AmbiguousValueError):
        parse_value(type, printed)
    assert (parse_value(type, printed, "br"), parse_value(type, printed, "en")) == (br, en)


@pytest.mark.parametrize(
    ("type", "printed", "convention"),
    [
        ("text", " ", ""),
        ("date", "31/02/2024", ""),
        ("date", "12/25/2024", "br"),
        ("money", "1,234.56", "br"),
        ("money", "1,234", "br"),
        ("money", "12%", ""),
        ("number", "1.23.4", ""),
        ("cpf_cnpj", "111.111.111-11", ""),
    ],
)
def test_a_bad_value_is_invalid(type, printed, convention):
    with pytest.raises(InvalidValueError):
        parse_value(type, printed, convention)


@seeded
@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)))
def test_any_date_is_read_back(date):
    spellings = {"%d/%m/%Y": "br", "%m/%d/%Y": "en", "%d.%m.%Y": "", "%Y-%m-%d": "", "%B %d, %Y": ""}
    assert {parse_value("date", date.strftime(f), c) for f, c in spellings.items()} == {date.isoformat()}


@seeded
@given(st.integers(-(10**12), 10**12))
def test_any_amount_is_read_back_without_a_convention(cents):
    amount = Decimal(cents).scaleb(-2)
    english = f"{amount:,.2f}"
    brazilian = "R$ " + english.translate(str.maketrans(",.", ".,"))
    assert parse_value("money", english) == parse_value("money", brazilian) == f"{amount:.2f}"


@seeded
@given(
    st.text("0123456789", min_size=9, max_size=9) | st.text("0123456789ABCXYZ", min_size=12, max_size=12),
)
def test_only_the_official_check_digits_pass(body):
    number = body
    for _ in range(2):
        weights = (
            range(len(number) + 1, 1, -1) if len(body) == 9 else map(int, "6543298765432"[-len(number) :])
        )
        rest = sum((ord(char) - 48) * weight for char, weight in zip(number, weights, strict=True)) % 11
        number += str(0 if rest < 2 else 11 - rest)
    passed = []
    for digits in range(100):
        with contextlib.suppress(InvalidValueError):
            passed.append(parse_value("cpf_cnpj", f"{body}{digits:02}"))
    assert passed == ([number] if len(set(number)) > 1 else [])


@seeded
@given(st.sampled_from(TYPES), st.text("0123456789.,/- R$()marçº²", max_size=14))
def test_a_normal_form_is_its_own_normal_form(type, printed):
    try:
        value = parse_value(type, printed)
    except (InvalidValueError, AmbiguousValueError):
        return
    assert parse_value(type, value, "en") == value


@seeded
@given(st.integers(0, 10**7), st.sampled_from([("mil", 3), ("milhões", 6), ("mi", 6), ("bi", 9)]))
def test_a_word_for_thousands_multiplies_exactly(tenths, scale):
    printed = f"R$ {tenths // 10},{tenths % 10} {scale[0]}"
    assert parse_value("money", printed) == f"{tenths * 10 ** (scale[1] - 1)}.00"


@seeded
@given(st.integers(-89, 10))
def test_a_two_digit_year_is_sure_unless_it_may_be_an_old_birth(ahead):
    year = datetime.date.today().year + ahead
    expected = [year] if ahead >= -58 else [year, year + 100]
    assert centuries(f"14/07/{year % 100:02}", "br") == [f"{one}-07-14" for one in expected]


@seeded
@given(
    st.lists(st.sampled_from(PIECES.split()), max_size=8),
    st.sampled_from(["", " "]),
)
def test_any_jumble_of_pieces_is_read_or_refused(parts, between):
    for type in ("money", "number", "date"):
        with contextlib.suppress(InvalidValueError):
            value = parse_value(type, between.join(parts), "br")
            assert parse_value(type, value, "en") == value
