import json

import pytest

from documents.fields.extraction import NoAnchorError
from documents.fields.extraction.tables import RowsNotFoundError, headings_over, marked_rows, narrow_table
from tests.documents.fields.extraction.tables.pages import Lesson, draw

STATEMENT = """Extrato de Maria Aparecida Nogueira

Apólice    Segurado               Data           Prêmio   Estorno
001234     João Pedro Lima        15/01/2026   1.500,00
005678     Beatriz Albuquerque    16/01/2026     200,00     20,00
           de Vasconcelos
009999     Luís Reis              17/01/2026      30,00
Total                                          1.730,00     20,00"""
COLUMNS = "premium:money insured"


@pytest.mark.parametrize(
    ("rows", "row", "column"),
    [
        (["1.500,01|João Pedro Lima"], 1, "premium"),
        (["1.500,00|João Pedro Lima", "200,00|Beatriz Lima"], 2, "insured"),
        (["1.500,00|João Pedro Lima"] * 2, 2, ""),
        (["|"], 1, ""),
    ],
)
def test_a_row_that_is_not_there_is_named_without_its_values(rows, row, column):
    with pytest.raises(RowsNotFoundError) as raised:
        Lesson(STATEMENT, COLUMNS, *rows)
    assert (raised.value.row, raised.value.column) == (row, column)
    assert "Lima" not in str(raised.value) and "500" not in str(raised.value)


def test_cells_of_different_rows_are_no_row():
    with pytest.raises(RowsNotFoundError):
        Lesson(STATEMENT, COLUMNS, "200,00|João Pedro Lima")


def test_a_lone_word_is_no_table():
    with pytest.raises(NoAnchorError):
        Lesson("Prezado cliente", "word", "Prezado cliente")


def test_an_amount_may_be_typed_more_plainly():
    assert Lesson(STATEMENT, COLUMNS, "1500|joao pedro lima").read(STATEMENT) == [
        "1500.00|João Pedro Lima",
        "200.00|Beatriz Albuquerque de Vasconcelos",
        "30.00|Luís Reis",
    ]


@pytest.mark.parametrize("name", ["estorno", "refund"])
def test_a_column_that_the_taught_row_leaves_empty_is_found(name):
    lesson = Lesson(STATEMENT, f"policy {name}:money", "001234|")
    assert lesson.read(STATEMENT) == ["001234|", "005678|20.00", "009999|"]


TWINS = "Ramo        No mês      No ano\nAuto        100,00      100,00\n"
LATER = "Ramo        No mês      No ano\nAuto         50,00      150,00\n"


def test_a_cell_printed_twice_is_settled_by_the_columns_name():
    assert Lesson(TWINS, "line ano:money", "Auto|100,00").read(LATER) == ["Auto|150.00"]


def test_a_cell_printed_twice_is_asked_about_where_the_two_differ():
    lesson = Lesson(TWINS, "line amount:money", "Auto|100,00")
    assert lesson.read(TWINS) == ["Auto|100.00"]
    assert lesson.read(LATER) == ["Auto|!conflict", "doubtful"]
    assert [one.value for one in lesson.table(LATER).rows[0].cells["amount"].candidates] == [
        "50.00",
        "150.00",
    ]


def test_a_marking_settles_which_table_is_meant():
    text = "Receita      Entrada\nTaxa           10,00\nJogo           70,00\n\n\n"
    text += "Despesa        Custo\nTaxa           10,00\nLuz             5,00"
    lesson = Lesson(text, "item amount:money", "Taxa|10,00", near=(1, (0, 66, 100, 75)))
    assert lesson.read(text) == ["Taxa|10.00", "Luz|5.00"]


def test_a_rule_holds_no_value_and_no_name():
    text = STATEMENT.replace("Estorno", "Estorno de José Carlos Tavares")
    stored = json.dumps(Lesson(text, COLUMNS, "1.500,00|João Pedro Lima").rule)
    assert "segurado" in stored
    for word in ("joao", "lima", "beatriz", "maria", "nogueira", "tavares", "001234", "500,00", "2026"):
        assert word not in stored.lower()


def test_a_narrowed_rule_forgets_words_and_still_reads():
    lesson = Lesson(STATEMENT, COLUMNS, "1.500,00|João Pedro Lima")
    before, whole = lesson.read(STATEMENT), lesson.rule
    lesson.rule = narrow_table(whole, {"apolice", "segurado", "premio", "data"})
    assert "estorno" in json.dumps(whole) and "estorno" not in json.dumps(lesson.rule)
    assert lesson.read(STATEMENT) == before
    assert narrow_table(whole, {"premio"}) is None


def printed(rows):
    return ["|".join(place.printed for place in row) for row in rows]


ONE = "001234|João Pedro Lima|15/01/2026|1.500,00"
TWO = "005678|Beatriz Albuquerque de Vasconcelos|16/01/2026|200,00|20,00"


@pytest.mark.parametrize(
    ("box", "rows"),
    [
        ((60, 37, 60, 37), [ONE]),
        ((60, 48, 60, 48), [TWO]),
        ((60, 59, 60, 59), [TWO]),
        ((0, 33, 400, 53), [ONE + "|", TWO]),
        ((400, 90, 0, 20), [ONE + "|", TWO]),
        ((0, 33, 120, 42), ["001234|João Pedro Lima"]),
        ((0, 500, 400, 520), []),
    ],
)
def test_a_click_or_a_drag_gives_whole_rows(box, rows):
    assert printed(marked_rows(draw(STATEMENT), 1, box)) == rows


def test_a_page_that_is_not_there_has_no_rows():
    assert marked_rows(draw(STATEMENT), 2, (0, 0, 9, 9)) == headings_over(draw(STATEMENT), []) == []


def test_marked_columns_get_their_headings_and_types():
    pages = draw(STATEMENT)
    assert headings_over(pages, marked_rows(pages, 1, (0, 33, 400, 53))) == [
        ("Apólice", "text"),
        ("Segurado", "text"),
        ("Data", "date"),
        ("Prêmio", "money"),
        ("Estorno", "money"),
    ]
