import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.fields.extraction import locate
from documents.fields.extraction.borrowing import Borrower, Example, Sibling
from documents.fields.extraction.likeness import likeness
from documents.fields.extraction.tables import Column, guess_rules, read_table
from tests.documents.fields.extraction.test_rules import draw, teach

LINE = "23791.23405 60000.000004 01123.456707 7 14480000012345"
DUE = ("Data de vencimento: 13/01/2024", "13/01/2024", "date")
TOTAL = ("Prêmio total: 90,00", "90,00", "money")

CASES = {
    "moved above": (*DUE, "Emissão          Vencimento\n01/02/2025       15/02/2025", "2025-02-15"),
    "abbreviated": (*DUE, "Dt. emis.: 01/02/2025     Dt. venc.: 15/02/2025", "2025-02-15"),
    "reworded": ("Sacado: Ana Lima", "Ana Lima", "text", "Cedente: Rui Dias\nPagador: Eva Reis", "Eva Reis"),
    "reordered": ("Apólice nº: 4471", "4471", "text", "Proposta: 11\nNúmero da apólice: 22", "22"),
    "under a title": (
        "Segurado: Ana Lima",
        "Ana Lima",
        "text",
        "Dados do segurado\nNome: Eva Reis",
        "Eva Reis",
    ),
    "with its sign": (*TOTAL, "Total do prêmio: 731,20 -", "-731.20"),
    "the opposite label": (*TOTAL, "Prêmio líquido: 80,00", "missing"),
    "an empty cell": (*DUE, "Vencimento:\n\n\n\nEmissão: 01/02/2025", "missing"),
    "another kind of text": ("Apólice: 4471", "4471", "text", "A apólice segue anexa", "missing"),
    "the only valid one": (f"Linha: {LINE}", LINE, "boleto", f"\n\n{LINE[:-1]}6\n\n{LINE}", LINE),
    "the same place": (
        "Via do banco\n\n   123/45-6",
        "123/45-6",
        "text",
        "\n\n   987/65-4\n11/22-3",
        "987/65-4",
    ),
}


def propose(lesson, printed, type, text, rivals=()):
    place = locate(draw(lesson), printed, type)[0]
    sibling = Sibling([teach(lesson, printed, type)], [Example(printed, place.page, place.box)])
    found = Borrower("campo", type, "br", [sibling], rivals).read(draw(text))
    assert found.value is None
    if found.flag != "proposed":
        return found.flag
    return found.printed if type == "boleto" else found.candidates[0].value


@pytest.mark.parametrize("case", CASES)
def test_a_siblings_value_is_only_ever_proposed(case):
    *given, expected = CASES[case]
    assert propose(*given) == expected


def test_a_label_of_another_field_is_left_to_it():
    lesson = ("Valor do documento: 90,00", "90,00", "money", "\n\nValor do documento original: 80,00")
    assert propose(*lesson) == "80.00"
    assert propose(*lesson[:3], "\n\nDocumento original: 80,00", rivals=["documento original"]) == "missing"


@given(st.text(max_size=30), st.text(max_size=30))
def test_likeness_is_a_share_and_has_no_direction(one, other):
    assert 0 <= likeness(one, other) == pytest.approx(likeness(other, one)) and likeness(one, other) <= 1


def test_a_table_with_new_headings_is_found_by_its_columns_types():
    columns = [Column("cobertura", "text"), Column("premio", "money")]
    pages = draw(
        "Taxa        1,00\n\nProteção    Preço\nRoubo       10,00\nVidros      20,00\nReboque     45,00"
    )
    rows = read_table(guess_rules(pages, columns, "br"), pages, columns, "br").rows
    assert [row.cells["premio"].value for row in rows] == ["10.00", "20.00", "45.00"]
    assert guess_rules(pages, columns[::-1], "br") == []
