import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.dates import parse_date
from core.errors import RefusedError


@given(
    st.dates(datetime.date(1000, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%Y-%m-%dT23:59Z"]),
)
def test_a_written_date_reads_back(date, form):
    assert parse_date(date.strftime(form)) == date


@pytest.mark.parametrize("text", ["31/02/2024", "12/31/2024", "01/02/24", "ontem", "2024"])
def test_what_is_no_full_date_is_refused(text):
    with pytest.raises(RefusedError, match="is not a date"):
        parse_date(text)


def test_a_blank_is_no_date():
    assert parse_date("  ") is None
