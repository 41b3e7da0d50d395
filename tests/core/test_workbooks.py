import datetime
import re
import subprocess
import sys

import pytest
from django.core.files.base import ContentFile
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import RefusedError
from core.tables import cell_fault, read_sheets, read_table, workbooks
from core.workbooks.grid import Allowance
from core.workbooks.masks import show
from documents.inflow.manifests import read_manifest
from tests.core import workbooks as saving
from tests.core.workbooks import FORMATS, NUMBER, TEXT, Number, Page, no_child, repacked, xls, xlsx
from tests.security.parsers import zipped

every_format = pytest.mark.parametrize("save", FORMATS)


@pytest.fixture(autouse=True)
def quickly():
    with no_child():
        yield


def rows(data):
    return [[cell.strip() for cell in row] for row in read_sheets(data, "t.csv")[0].rows]


def values(table):
    return [[row[column] for column in table.columns] for row in table.rows]


def refusal(data):
    with pytest.raises(RefusedError) as raised:
        read_table(data, "t.xlsx", ["a"])
    return raised.value


@every_format
def test_a_merged_cell_reaches_down_and_not_sideways(save):
    page = Page(
        [["1", "ação", None, "x"], ["2", None, None, "y"], ["título", None, None, None]], "B1:C2 A3:D3"
    )
    assert rows(save(page)) == [["1", "ação", "", "x"], ["2", "ação", "", "y"], ["título", "", "", ""]]


@every_format
def test_a_row_that_is_merged_whole_is_one_row(save):
    page = Page([["a", "b"], ["1", "2"], [None, None], ["3", "4"]], "A2:A3 B2:B3")
    assert values(read_table(save(page), "t", ["a"])) == [["1", "2"], ["3", "4"]]


CELLS = st.sampled_from(
    ["a", "ação & <b>", "010.1", *(Number(n / 10, "000.0", f"{n / 10:05}") for n in (5, 101))]
)


@every_format
@settings(max_examples=15)
@given(st.lists(st.tuples(CELLS, st.integers(1, 3), st.booleans()), min_size=1, max_size=4))
def test_each_row_has_the_value_that_is_shown_beside_it(save, groups):
    cells, merged, expected = [], [], []
    for value, height, wide in groups:
        merged += [f"B{len(cells) + 1}:{'BC'[wide]}{len(cells) + height}"] * (wide or height > 1)
        for below in range(height):
            cells.append([str(len(cells)), None if below else value, None, "z"])
            expected.append([cells[-1][0], getattr(value, "shown", value), "", "z"])
    assert rows(save(Page([["old"]], name="1", hidden=True), Page(cells, " ".join(merged)))) == expected


def test_a_title_over_some_of_the_columns_is_a_heading():
    page = Page([["a", "b", "c"], ["title", None], ["1", None, "3"], ["1"]], "A2:B2 A3:B3")
    assert [row.is_heading for row in read_table(xlsx(page), "t", ["a"]).rows] == [True, False, False]


@pytest.mark.parametrize("required", [[], ["a"], ["a", "c"]])
def test_a_header_of_two_rows(required):
    page = Page([["a", "Group", None], [None, "b", "c"], ["1", "2", "3"]], "A1:A2 B1:C1")
    assert [row["a"] for row in read_table(xlsx(page), "t", required).rows] == ["1"]


@every_format
def test_a_hidden_sheet_is_named_and_not_read(save):
    table = read_table(
        save(Page([["a"], ["old"]], name="1", hidden=True), Page([["a"], ["new"]])), "t", ["a"]
    )
    assert (values(table), table.remarks) == ([["new"]], ["Hidden sheets are not read: 1."])


def test_a_refusal_names_the_hidden_sheet_that_may_be_meant():
    hidden = Page([["a"], ["1"]], name="Dados", hidden=True)
    for cover in ([], [["Capa"]]):
        assert refusal(xlsx(Page(cover), hidden)).message.endswith("Hidden sheets are not read: Dados.")


@every_format
def test_hidden_rows_are_read_and_named(save):
    table = read_table(save(Page([["a"], ["1"], ["2"]], hidden_rows=[2])), "t", ["a"])
    assert (values(table), table.remarks) == ([["1"], ["2"]], ["Hidden rows are read like the others: 2."])


@every_format
def test_hidden_columns_come_last(save):
    page = Page([["old", "a", "b"], ["1", "2", "3"], ["title", None, "4"]], "A3:B3", hidden_columns=[1])
    assert rows(save(page)) == [["a", "b", "old"], ["2", "3", "1"], ["title", "4", "title"]]


def test_covers_are_passed_over_and_other_sheets_that_fit_are_named():
    first, second = (Page([["a", "b"], [name, "x"]], name=name) for name in ("2023", "2024"))
    data = xlsx(Page([], name="Vazia"), Page([["Capa"], ["Ano", "2024"]], name="Capa"), first, second)
    assert read_table(data, "t").sheet == "2023"
    assert read_table(data, "t", ["a"]).remarks == [
        "Only the sheet “2023” is read. These have the same columns: 2024."
    ]
    assert values(read_table(data, "t", ["a"], "2024")) == [["2024", "x"]]
    with pytest.raises(RefusedError, match="are: 2023, 2024"):
        read_table(data, "t", ["a"], "Capa")


NUMBERS = [
    Number(10, "000", "010"),
    Number(10.1, "000.0", "010.1"),
    Number(20.1, "000.00", "020.10"),
    Number(10.1, "000.##", "010.1"),
    Number(10, "000.##", "010"),
    Number(20100, "000,000", "020.100"),
    Number(5, '0.0 "anos"', "5.0 anos"),
    Number(6, r"0\ \m\e\s\e\s", "6 meses"),
    Number(5, 'General" anos"', "5 anos"),
    Number(1, '[=1]0" ano";0" anos"', "1 ano"),
    Number(3, '[=1]0" ano";0" anos"', "3 anos"),
    Number(0, '0;-0;"-"', "-"),
    Number(-5, "0;[Red]-0", "-5"),
    Number(1310100, "00000-000", "01310-100"),
    Number(1234567890, r"000\.000\.000\-00", "012.345.678-90"),
    Number(190123456202012, r'00000"."000000\/0000\-00', "00190.123456/2020-12"),
    Number(1, '"Sim";;"Não"', "Sim"),
    Number(0.25, "0%", "25%"),
    Number(100200, "#,##0", "100.200"),
    Number(1234567, "#,##0", "1.234.567"),
    Number(5, "#,##0", "5"),
    Number(5.5, "[$R$-416] #,##0.00", "R$ 5.50"),
    Number(123456789012345, "General", "123456789012345"),
    Number(123456789012, "0.00E+00", "123456789012"),
]


@every_format
def test_numbers_are_read_as_shown(save):
    assert rows(save(Page([NUMBERS]))) == [[number.shown for number in NUMBERS]]


@every_format
@pytest.mark.parametrize(
    "number",
    [
        Number(4.6, '0 "anos"', "5 anos"),
        Number(5, ";;;", "—"),
        Number(1.5, "# ?/?", "1 1/2"),
        Number(2.30761234562024e16, "0", "23076123456202400"),
    ],
)
def test_a_number_that_is_not_shown_in_full_is_not_guessed(save, number):
    assert "Type it as text" in cell_fault(rows(save(Page([[number]])))[0][0])


@pytest.mark.parametrize("mask", ["00.00.00", r"000,000,000\-00", "0,", "0" * 256, None])
def test_a_format_that_is_not_understood_is_not_guessed(mask):
    assert "Type it as text" in cell_fault(show(100200, mask))


@given(st.integers(0, 10**12), st.text("0-/ ", max_size=14))
def test_a_mask_keeps_every_digit_and_mark(value, mask):
    shown = show(value, f"0{mask}0")
    assert int(re.sub(r"\D", "", shown)) == value
    assert re.sub(r"\d", "", shown) == mask.replace("0", "")


@pytest.mark.parametrize("save", [xlsx, xls])
@pytest.mark.parametrize("from_1904", [False, True])
def test_dates_are_iso(save, from_1904):
    page = Page([[datetime.date(2024, 2, 1), datetime.datetime(1999, 12, 31, 10, 30)]])
    assert rows(save(page, from_1904=from_1904)) == [["2024-02-01", "1999-12-31 10:30:00"]]


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        ("><f>1</f><v>10</v>", "10"),
        (' t="str"><f>1</f><v></v>', ""),
        (' t="e"><f>1</f><v>#REF!</v>', "#REF!"),
        (' t="e"><f>1</f><v>#SPILL!</v>', "#SPILL!"),
        ("><f>1</f><v/>", "#FORMULA!"),
        ("><f>1</f>", "#FORMULA!"),
        ("><f>1</f><v>0</v>", "#FORMULA!"),
    ],
)
def test_a_formula_gives_its_saved_result(saved, text):
    data = repacked(xlsx(Page([["=1", "a"]])), lambda xml: re.sub("><f>.*?(?=</c>)", saved, xml))
    assert rows(data) == [[text, "a"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<fill><patternFill /></fill>", "<fill/>"),
        ('<dimension ref="A1:A2"', '<dimension ref="A1:XFD1048576"'),
        ("</sheetData>", '</sheetData><autoFilter ref="wrong"/>'),
        ("</sheetData>", '</sheetData><mergeCells><mergeCell ref="A2:XFD1048576"/></mergeCells>'),
        (
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.",
            "application/vnd.ms-excel.sheet.macroEnabled.",
        ),
    ],
)
def test_what_other_programs_write_around_the_cells_is_harmless(old, new):
    found = []
    data = repacked(xlsx(Page([["a"], ["1"]])), lambda xml: found.append(old in xml) or xml.replace(old, new))
    assert any(found)
    assert rows(data) == [["a"], ["1"]]


@pytest.mark.parametrize(
    ("old", "new"), [(r' r="\w+"', ""), (r"(workbook|styles)\.xml", r"\g<1>2.xml"), ('"/xl/work', '"work')]
)
def test_a_format_is_found_wherever_its_cell_and_its_part_are(old, new):
    data = repacked(xlsx(Page([["a", "b"], ["c", NUMBERS[1]]])), lambda xml: re.sub(old, new, xml))
    assert rows(data) == [["a", "b"], ["c", "010.1"]]


def test_opendocument_repeats_comments_and_values():
    cells = [
        TEXT + ' table:number-columns-repeated="2"><office:annotation><text:p>no</text:p></office:annotation>'
        "<text:p>a<text:s/><text:span>b</text:span></text:p><text:p>c</text:p>",
        NUMBER.format(10.1) + "><text:p>010,1</text:p>",
        NUMBER.format(123456789012345) + "><text:p>1,23457E+14</text:p>",
        ' office:value-type="date" office:date-value="2024-02-01"><text:p>02/01/24</text:p>',
        NUMBER.format(0) + ' table:formula="of:=1/0"><text:p>#DIV/0!</text:p>',
        ' table:formula="of:=1">',
    ]
    row = "".join(f"<table:table-cell{cell}</table:table-cell>" for cell in cells)
    table = (
        '<table:table table:name="a"><table:table-row-group><table:table-row table:number-rows-repeated="2">'
        f"{row}</table:table-row></table:table-row-group></table:table>"
    )
    expected = ["a b\nc", "a b\nc", "010.1", "123456789012345", "2024-02-01", "#DIV/0!", "#FORMULA!"]
    assert rows(saving.opendocument(table)) == [expected] * 2


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({"xl/workbook.bin": ""}), "format XLSB"),
        (b"MIME-Version: 1.0\r\n", "format MHTML"),
        (b"<table><tr><td>a</table>", "format HTML"),
        ("\n<!DOCTYPE html>".encode("utf-16"), "format HTML"),
        (b'<?xml version="1.0"?>\n<Workbook><Table>', "format XML Spreadsheet 2003"),
        (b'<?xml version="1.0"?>\n<office:document><table:table>', "format Flat ODS"),
        (
            zipped({"content.xml": "x", "META-INF/manifest.xml": "<manifest:encryption-data/>"}),
            "has a password",
        ),
        (
            xls(Page([["a"]])).replace(
                *(n.encode("utf-16-le") for n in ("Workbook" + "\0" * 8, "EncryptedPackage"))
            ),
            "has a password",
        ),
        (xls(Page([["a"]]))[:900], "damaged"),
        (zipped({"word/document.xml": ""}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook_that_is_not_read_is_refused_with_its_cause(data, words):
    assert words in refusal(data).message


@pytest.mark.parametrize(("place", "code"), [("A600000", "too_many_rows"), ("ZZZ2", "too_many_columns")])
def test_a_cell_beyond_the_limits_is_refused(place, code):
    row = f'<row r="{place.lstrip("AZ")}"><c r="{place}"><v>1</v></c></row></sheetData>'
    assert refusal(repacked(xlsx(Page([["a"]])), lambda xml: xml.replace("</sheetData>", row))).code == code


@pytest.mark.parametrize("save", [xlsx, saving.ods])
@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(["", "0", "-1", "99999999", "1e999", "nan", "A0", "é", "<"]))
def test_a_wrong_attribute_or_value_gives_text_or_a_refusal(save, place, wrong):
    def damage(xml):
        spots = list(re.finditer(r'(?<==")[^"]*|(?<=<v>)[^<]*', xml.partition("<sheetData")[2] or xml))
        if not (spots and re.search("<sheetData|<table:table", xml)):
            return xml
        start, end = (len(xml) - len(spots[0].string) + at for at in spots[place % len(spots)].span())
        return xml[:start] + wrong + xml[end:]

    page = Page([["a", "b"], [NUMBERS[1], "x"], [None, NUMBERS[6]]], "A2:A3", hidden_rows=[2])
    try:
        assert "".join(cell for row in rows(repacked(save(page), damage)) for cell in row).encode()
    except RefusedError as error:
        assert error.code in ("not_a_table", "table_too_large", "too_many_rows", "too_many_columns")


def test_a_long_text_merged_down_counts_in_every_row():
    page = Page([["a", "x" * 30_000], *[["1"]] * 600], "B1:B601")
    assert refusal(xlsx(page)).code == "table_too_large"


@pytest.mark.parametrize(
    "more",
    [
        '<row r="700"><c r="XFD700"><v>1</v></c></row></sheetData>',
        '<row r="2"><c r="XFD2"><v>1</v></c></row></sheetData><mergeCells>'
        + '<mergeCell ref="A1:XFD2"/>' * 40
        + "</mergeCells>",
    ],
    ids=["far corner", "merges over one another"],
)
def test_a_small_file_cannot_ask_for_much_work(more):
    data = repacked(xlsx(Page([["a"]])), lambda xml: xml.replace("</sheetData>", more))
    assert refusal(data).code == "table_too_large"


def test_the_caller_loads_no_parser_of_workbooks():
    code = (
        "import sys, core.tables as tables; print(tables.read_sheets(sys.stdin.buffer.read(), 't')[0].rows);"
        "print(sorted({'python_calamine', 'xlrd'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], input=xlsx(Page([["a"]])), capture_output=True)
    assert done.stdout.split() == [b"[['a']]", b"[]"], done.stderr


def test_a_child_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(workbooks, "SECONDS", 0)
    assert workbooks.ask_child("xlsx", b"", Allowance(1, 1, 1, 1)) == {"problem": ["too_large"]}


@every_format
def test_a_manifest_with_a_merged_unit_and_masked_ids(save):
    cells = [
        ["arquivo", "id", "unidade"],
        ["1.pdf", Number(7, "0000", "0007"), "Emissão"],
        ["2.pdf", "8", None],
    ]
    manifest = read_manifest(ContentFile(save(Page(cells, "C2:C3")), "manifest.xlsx"))
    assert [(one.external_id, one.unit) for *_row, one in manifest.rows] == [
        ("0007", "Emissão"),
        ("8", "Emissão"),
    ]
