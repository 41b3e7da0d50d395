import csv
import datetime
import gzip
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import RefusedError
from core.tables import read_sheets, read_table, sheets

CLEAN = 'Descrição,Código\n"Ofício; um, dois\ntrês",018.1\nAta,045\n'
OLD = ("cp1252", "cp850", "mac-roman")
ROWS = [("Ofício; um, dois\ntrês", "018.1"), ("Ata", "045")]


def delimited(delimiter):
    return CLEAN.replace("o,C", f"o{delimiter}C").replace(",0", f"{delimiter}0")


def cells(data):
    return [(row["descricao"], row["codigo"]) for row in read_table(data, "t", ["descricao", "CODIGO"]).rows]


def refusal(data, required=()):
    with pytest.raises(RefusedError) as raised:
        read_table(data, "t.csv", required)
    return raised.value


@pytest.mark.parametrize(
    "data",
    [
        *(
            CLEAN.encode(encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", *OLD)
        ),
        *(delimited(delimiter).encode() for delimiter in ";\t|"),
        f"sep=^\n{delimited('^')}".encode(),
        f"Relatório, 2024\n\n{delimited(';')};\n\n".encode(),
        CLEAN.replace("\nAta", "\rAta").replace("o\n", "o\r").encode("mac-roman"),
        f"{'Relação de documentos ' * 4}\n{CLEAN}\x1a".encode("cp850"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(data):
    assert cells(data) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252"])
def test_an_accent_after_many_plain_rows_is_read(encoding):
    text = (
        "descricao;codigo\n" + "Recibo de pagamento;1\n" * 15_000 + "Colisão de automóvel na manutenção;2\n"
    )
    assert cells(text.encode(encoding))[-1] == ("Colisão de automóvel na manutenção", "2")


@pytest.mark.parametrize("title", ["BMW do Brasil", "MZ Seguros", "<id>"])
def test_a_title_is_not_taken_for_another_format(title):
    assert cells(f"{title},<table>\n{CLEAN}".encode()) == ROWS


@pytest.mark.parametrize("error", ["#N/A", "#N/D", "#REF!", "#VALOR!", "#NOME?", "########", "Err:502"])
def test_a_spreadsheets_error_is_no_value(error):
    (row,) = read_table(f"a,b\n#1,{error}\n".encode(), "t", ["a"]).rows
    assert (row["a"], row.shown("b")) == ("#1", error)
    with pytest.raises(RefusedError, match="Row 2, column “b”: It holds the error"):
        row["b"]


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    table = read_table(b'Title\n\na,b\n"1\n1",2\n,\n3,4\n5,6,7\n', "t", ["a"])
    assert [(row.number, row.overflows) for row in table.rows] == [(4, False), (6, False), (7, True)]


def test_a_workbook_gives_dates_and_numbers_as_text():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append([])
    book.active.append([datetime.date(2024, 2, 1), 5.0, 0.1 + 0.2, 18.1, None, "x"])
    book.active["D2"].number_format = "000.0"
    book.save(file)
    assert read_sheets(file.getvalue(), "t.csv")[0].rows == [[], ["2024-02-01", "5", "0.3", "018.1", "", "x"]]


def test_a_very_long_cell_is_whole():
    assert cells(f"descricao,codigo\n{'a' * 500_000},1".encode()) == [("a" * 500_000, "1")]


def test_commas_in_a_file_of_one_column_are_text():
    assert [row["text"] for row in read_table(b"text\na, b\nc, d\n", "t", ["text"]).rows] == ["a, b", "c, d"]


def test_an_empty_cell_in_a_file_of_one_column_is_a_row_and_a_blank_line_is_not():
    assert [row["text"] for row in read_table(b'text\na\n\n""\n', "t", ["text"]).rows] == ["a", ""]


def test_a_missing_column_names_those_found():
    message = refusal(b"Title\nid;texto\n1;a\n", ["texto", "label"]).message
    assert message == "There is no column “label”. The columns found are: id, texto."


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b" \n,\n", "empty_table"),
        (b"PK\x03\x04broken", "not_a_table"),
        (b"%PDF-1.7", "not_a_table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "not_a_table"),
        (b'a,b\n"open,1\nmore,2\n', "stray_quote"),
        (b"a,A\n1,2\n", "repeated_column"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, code):
    assert refusal(data, ["a"]).code == code


def test_limits_refuse(monkeypatch):
    assert refusal(gzip.compress(b"a" * 20 * 2**20)).code == "table_too_large"
    monkeypatch.setattr(sheets, "MAX_ROWS", 2)
    assert refusal(b"a\nb\nc\n").code == "too_many_rows"


CELLS = st.text('aç ,;\t|"\n', min_size=1).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELLS, CELLS), max_size=6), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_writes_is_read_back(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("descricao", "codigo"), *rows])
    assert cells(file.getvalue().encode()) == rows
