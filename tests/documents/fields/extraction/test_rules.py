"""Pages are drawn as text: a character is 5 points wide and a line 14 high."""

import json
import re

import pytest

from documents.fields.extraction import (
    NoAnchorError,
    extract,
    infer_convention,
    learn,
    locate,
    pages_needed,
    select,
)
from documents.storage.positions import PageWords, Word


def draw(*texts):
    return {
        number: PageWords(
            595,
            842,
            tuple(
                Word(word[0], 5 * word.start(), 14 * row, 5 * word.end(), 14 * row + 9, 9)
                for row, line in enumerate(text.split("\n"))
                for word in re.finditer(r"\S+", line)
            ),
        )
        for number, text in enumerate(texts, 1)
    }


def teach(text, printed, type, **options):
    pages = draw(text)
    return json.loads(json.dumps(learn(pages, locate(pages, printed, type), type, **options)))


def read(rule, type, *texts):
    found = extract([rule], draw(*texts), type, "br")
    assert (found.value is None) == bool(found.flag)
    return found.value or found.flag


HEAD = "Apólice        Emissão        Prêmio\n"
GRID = HEAD + "4471           13/01/2024      90,00"
COLUMNS = "Cor: Azul          Placa: 4471          Uso: Lazer"
PARTIES = "Segurado\nCódigo: 11\n\nCorretor\nCódigo: 22"
TOTALS = """Cobertura       Limite      Prêmio
Incêndio        500,00       10,00
Total           700,00       30,00"""

CASES = {
    "label before": ("Apólice: 4471", "4471", "text", "Apólice: 99-123456", "99-123456"),
    "label joined": ("Nº:123", "123", "number", "Nº:98765", "98765"),
    "sign joined": ("Total R$12,00", "12,00", "money", "Total R$1.300,50", "1300.50"),
    "label above": (GRID, "13/01/2024", "date", HEAD + "1              02/03/2025", "2025-03-02"),
    "label after": ("12 parcelas mensais", "12", "number", "\n3 parcelas mensais", "3"),
    "label below": (
        "13/01/2024\nData da assinatura",
        "13/01/2024",
        "date",
        "\n\n14/02/2025\nData da assinatura",
        "2025-02-14",
    ),
    "columns": (
        COLUMNS,
        "Azul",
        "text",
        COLUMNS.replace("Azul         ", "Cinza metálico"),
        "Cinza metálico",
    ),
    "right-aligned": (GRID, "90,00", "money", HEAD + "1              02/03/2025  12.345,00", "12345.00"),
    "second in a sentence": (
        "Vigência: 13/01/2024 a 13/01/2025",
        "13/01/2025",
        "date",
        "Vigência: 01/02/2025 a 01/02/2026",
        "2026-02-01",
    ),
    "repeated label": (PARTIES, "22", "text", "Segurado\nCódigo: 3\nUso: Lazer\n\nCorretor\nCódigo: 4", "4"),
    "longer label": ("Total: 5,00", "5,00", "money", "Sub Total: 1,00\nTotal: 7,00", "7.00"),
    "pushed down": (
        TOTALS,
        "30,00",
        "money",
        TOTALS.replace("Total", "Roubo           100,00        5,00\nTotal"),
        "30.00",
    ),
    "wrapped": (
        "Objeto: Casa térrea\n\nUso: Lazer",
        "Casa térrea",
        "text",
        "Objeto: Casa de\n        madeira\nUso: Lazer",
        "Casa de madeira",
    ),
    "taught wrapped, then a new row": (
        "Objeto    Casa de\n          madeira\nUso       lazer",
        "Casa de madeira",
        "text",
        "Objeto    Casa térrea\nUso       aluguel",
        "Casa térrea",
    ),
    "wrapped beside a wrapped label": (
        "Objeto do    Casa de\nseguro       madeira",
        "Casa de madeira",
        "text",
        "Objeto do    Loja de\nseguro       tecidos",
        "Loja de tecidos",
    ),
    "empty before a label": (COLUMNS, "4471", "text", COLUMNS.replace("4471", "    "), "missing"),
    "empty before a close label": ("Taxa: 1,00 Juros: 2,00", "1,00", "money", "Taxa: Juros: 2,00", "missing"),
    "empty under a label": (GRID, "4471", "text", HEAD + "               13/01/2024      90,00", "missing"),
    "empty in a row": (TOTALS, "700,00", "money", TOTALS.replace("700,00", "      "), "missing"),
    "absent row": (TOTALS, "10,00", "money", TOTALS.replace("Incêndio", "Roubo   "), "missing"),
    "absent section": (PARTIES, "22", "text", "Segurado\nCódigo: 3", "missing"),
    "bad check digit": ("CPF: 529.982.247-25", "52998224725", "cpf_cnpj", "CPF: 529.982.247-26", "invalid"),
    "words for a date": ("Emissão: 13/01/2024", "13/01/2024", "date", "Emissão: a definir", "invalid"),
    "places disagree": (
        "Líquido: 5,00\nTotal: 5,00",
        "5,00",
        "money",
        "Líquido: 5,00\nTotal: 6,00",
        "conflict",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_taught_value_is_read_from_another_document(case):
    taught, printed, type, other, outcome = CASES[case]
    assert read(teach(taught, printed, type), type, other) == outcome


def test_a_value_pushed_onto_the_next_page_is_found_with_its_box():
    rule = teach("Coberturas\nTotal: 5,00", "5,00", "money")
    found = extract([rule], draw("Coberturas", "Total: 17,00"), "money", "br")
    assert (found.value, found.page, found.box) == ("17.00", 2, (35, 0, 60, 9))
    assert pages_needed([rule], 40) == [1, 2, 3, 40]


def test_an_ambiguous_value_is_flagged_without_a_convention():
    found = extract([teach("Data: 13/01/2024", "13/01/2024", "date")], draw("Data: 01/02/2024"), "date", "")
    assert (found.value, found.printed, found.flag) == (None, "01/02/2024", "ambiguous")


def test_two_examples_settle_what_each_leaves_open():
    text = "Líquido: {},00\nTotal: {},00\nPago: {},00"
    rules = [teach(text.format(5, 5, 1), "5,00", "money"), teach(text.format(1, 6, 6), "6,00", "money")]
    assert extract(rules, draw(text.format(7, 8, 9)), "money", "br").value == "8.00"


def test_an_older_rule_still_serves_its_own_wording():
    rules = [teach("Total: 5,00", "5,00", "money"), teach("Valor devido: 6,00", "6,00", "money")]
    assert extract(rules, draw("Total: 8,00"), "money", "br").value == "8.00"


def test_the_name_of_the_field_chooses_among_equal_values():
    rule = teach("Líquido: 5,00\nTotal: 5,00", "5,00", "money", name="total")
    assert read(rule, "money", "Líquido: 5,00\nTotal: 6,00") == "6.00"


def test_a_rule_holds_no_personal_value():
    text = "Segurado: Mariana Gomes Souza    CPF: 529.982.247-25\nContato    mariana@example.com    Cor: Azul"
    stored = json.dumps(teach(text, "529.982.247-25", "cpf_cnpj"))
    assert set(re.findall("cpf:|mariana|gomes|souza|529|example|azul", stored.lower())) == {"cpf:"}


def test_a_value_without_wording_cannot_be_taught():
    with pytest.raises(NoAnchorError):
        teach("4471    9920", "4471", "text")


def test_a_typed_value_is_not_located_inside_a_longer_number():
    assert [place.box for place in locate(draw("112,00  12,00"), "12,00", "money")] == [(40, 0, 65, 9)]


def test_a_selection_takes_whole_words_and_an_empty_one_nothing():
    pages = draw("Cor:Azul claro    Uso: Lazer")
    assert select(pages, 1, (22, 1, 68, 8)) == (1, (20, 0, 70, 9), "Azul claro")
    assert select(pages, 1, (0, 100, 50, 120)) is None


@pytest.mark.parametrize(
    ("text", "convention"),
    [
        ("01/02/2024  12/25/2024", "en"),
        ("01/02/2024  R$ 5,00", "br"),
        ("01/02/2024  5.00", ""),
        ("25/12/2024  12/25/2024", ""),
    ],
)
def test_the_rest_of_the_document_may_prove_the_convention(text, convention):
    assert infer_convention("date", draw(text)) == convention


def test_the_same_table_on_two_pages_is_told_apart():
    pages = draw(TOTALS, TOTALS.replace("30,00", "40,00"))
    rule = learn(pages, locate(pages, "30,00", "money"), "money")
    assert read(rule, "money", TOTALS.replace("30,00", "50,00"), TOTALS) == "50.00"


def test_a_footers_copy_of_the_value_is_ignored():
    text = "Data: {}" + "\n" * 58 + "Impresso em: {}"
    rule = teach(text.format("13/01/2024", "13/01/2024"), "13/01/2024", "date")
    assert read(rule, "date", text.format("14/01/2024", "20/01/2024")) == "2024-01-14"


def test_a_label_that_redaction_joins_to_a_name_anchors_the_field_named_after_it():
    text = "Invoice Month    May\nAdvertiser       Todd Example"
    rule = teach(text, "Todd Example", "text", name="advertiser")
    assert rule["spots"][0]["anchors"][0]["label"] == "advertiser"
