import datetime
import io
from decimal import Decimal

import pytest
from django.http import Http404
from django.utils import translation
from openpyxl import load_workbook

from core.exports import Money, table_response


def content(rows, format):
    response = table_response("t", ["a"], rows, format)
    data = response.getvalue()
    response.file_to_stream.close()
    return data


def test_brazilian_csv_has_a_mark_semicolons_and_decimal_commas():
    with translation.override("pt-br"):
        assert content([["ação", -1.5, None]], "csv").decode() == '\ufeff"a"\r\n"ação";"-1,5";""\r\n'


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1"])
def test_csv_text_is_never_a_formula(text):
    assert content([[text]], "csv").decode().endswith(f'"\'{text}"\r\n')


def test_xlsx_keeps_types_and_makes_no_formula():
    noon = datetime.datetime(2025, 1, 2, 15, tzinfo=datetime.UTC)
    cells = load_workbook(io.BytesIO(content([["=1+1", "#N/A", "a\x00b", 0.5, noon]], "xlsx"))).active[2]
    assert [cell.value for cell in cells] == ["=1+1", "#N/A", "a b", 0.5, datetime.datetime(2025, 1, 2, 12)]
    assert [cell.data_type for cell in cells] == list("sssnd")


def test_money_has_two_decimals_and_no_figure_is_rounded():
    row = [Money("30"), Money("-1.5"), Money("0.1250"), Decimal("1E-7"), Decimal("5312024000123456")]
    with translation.override("pt-br"):
        line = content([row], "csv").decode().split()[1]
    assert line == '"30,00";"-1,50";"0,125";"0,0000001";"5312024000123456"'
    cells = load_workbook(io.BytesIO(content([row], "xlsx"))).active[2]
    assert [cell.value for cell in cells] == [30, -1.5, 0.125, 1e-7, "5312024000123456"]
    assert [cell.number_format for cell in cells[:3]] == ["#,##0.00", "#,##0.00", "#,##0.000"]


def test_an_unknown_format_is_not_found():
    with pytest.raises(Http404):
        content([], "pdf")
