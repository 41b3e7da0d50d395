import datetime
import io
import zipfile
from decimal import Decimal

import pytest
from django.http import Http404
from django.utils import translation
from openpyxl import load_workbook

from core import exports
from core.exports import Money, Sheet, table_response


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


@pytest.mark.parametrize("text", ["ab<&" * 10_000, "\U0001f600" * 17_000], ids=["long", "long in UTF-16"])
def test_a_text_too_long_for_a_cell_says_so_and_is_whole_in_another_sheet(text):
    book = load_workbook(io.BytesIO(content([["x" * 32_767, text]], "xlsx")))
    assert book.active["A2"].value == "x" * 32_767
    assert book.active["B2"].value.startswith(
        "[Too long for a cell. The whole text is in the sheet “Long texts”.]"
    )
    _header, *parts = book["Long texts"].values
    assert {part[:2] for part in parts} == {("Triagem", "B2")}
    assert "".join(part[3] for part in parts) == text


def test_xlsx_changes_no_text_and_no_early_date():
    row = [" a\r\nb ", datetime.date(1850, 1, 2), datetime.date(2025, 1, 2), True, *range(30)]
    data = content([row, ["_x0041_"]], "xlsx")
    cells = [cell.value for cell in load_workbook(io.BytesIO(data)).active[2]]
    assert cells == [" a\r\nb ", "1850-01-02", datetime.datetime(2025, 1, 2), True, *range(30)]
    assert b">_x005F_x0041_<" in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")


def numbers(taken, failing_at=None):
    for number in range(3000):
        if number == failing_at:
            raise OSError
        taken.append(number)
        yield [number, 0.5]


@pytest.mark.parametrize("format", exports.FORMATS)
def test_a_long_table_is_written_as_it_is_sent_in_the_requests_language(format):
    taken = []
    with translation.override("pt-br"):
        response = table_response("ação", ["a", "b"], numbers(taken), format)
    assert len(taken) == exports.WRITTEN_FIRST + 1
    assert response["Content-Disposition"] == f"attachment; filename*=utf-8''a%C3%A7%C3%A3o.{format}"
    if format == "csv":
        lines = response.getvalue().decode("utf-8-sig").split()
        assert lines == ['"a";"b"', *(f'"{number}";"0,5"' for number in range(3000))]
    else:
        rows = load_workbook(io.BytesIO(response.getvalue())).active.values
        assert list(rows) == [("a", "b"), *((number, 0.5) for number in range(3000))]


def test_a_long_further_sheet_is_streamed_too():
    taken = []
    table_response("t", ["a"], [], "xlsx", [Sheet("more", ["a", "b"], numbers(taken))])
    assert len(taken) == exports.WRITTEN_FIRST + 1


@pytest.mark.parametrize("format", exports.FORMATS)
def test_a_download_that_fails_midway_cannot_pass_for_whole(format):
    received = io.BytesIO()
    with pytest.raises(OSError):
        received.writelines(table_response("t", ["a", "b"], numbers([], 2000), format))
    if format == "csv":
        assert received.getvalue().endswith(b"\r\nERROR: this file is incomplete. Export it again.")
    else:
        assert not zipfile.is_zipfile(received)
