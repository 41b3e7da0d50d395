import dataclasses

import pytest

from documents.fields.extraction.tables import read_table
from tests.documents.fields.extraction.tables.pages import Lesson, draw

HEAD = "Cobertura                    Limite      Prêmio\n"
GLASS = "Vidros                     2.000,00       80,00\n"
THEFT = "Roubo                     50.000,00      900,50\n"
FIRE = "Incêndio                  70.000,00       31,00\n"
ROWS = ["Vidros|2000.00|80.00", "Roubo|50000.00|900.50", "Incêndio|70000.00|31.00"]
DUES = "Parcela   Vencimento        Valor\n"
FIRST, SECOND, THIRD = (f"{n}         15/0{n}/2026       {n}00,00\n" for n in (1, 2, 3))
PAID = [f"{n}|2026-0{n}-15|{n}00.00" for n in (1, 2, 3)]


@pytest.fixture(scope="module")
def coverages():
    return Lesson(HEAD + GLASS + THEFT, "name limit:money premium:money", "Vidros|2.000,00|80,00")


@pytest.fixture(scope="module")
def dues():
    return Lesson(
        DUES + FIRST + SECOND, "n due:date amount:money", "1|15/01/2026|100,00", "2|15/02/2026|200,00"
    )


def test_a_cell_has_its_print_and_its_place(coverages):
    row = coverages.table("Capa", HEAD + THEFT).rows[0]
    assert (row.page, row.box) == (2, (0, 11, 235, 20))
    cell = row.cells["premium"]
    assert (cell.value, cell.printed, cell.page, cell.box) == ("900.50", "900,50", 2, (205, 11, 235, 20))


@pytest.mark.parametrize(
    "tail",
    [
        "Total                                    980,50",
        "                          52.000,00      980,50",
        "Prêmio líquido                           980,50\nIOF                                       72,36",
        "Total                                    980,50\nDesconto de fidelidade                    10,00",
        "O prêmio de 980,50 vence em 10/03/2026 e deve ser pago na rede bancária.",
        "\nServiço        Prazo         Custo\nGuincho           30        120,00",
        "\n\n\n\n\n\nOuvidoria 0800 123 4567                Página 1",
    ],
)
def test_what_follows_the_table_is_left_out(coverages, tail):
    assert coverages.read(HEAD + GLASS + THEFT + tail) == ROWS[:2]


def test_a_coverage_may_have_total_in_its_name(coverages):
    loss = "Perda total               10.000,00        5,00"
    assert coverages.read(HEAD + GLASS + loss) == [ROWS[0], "Perda total|10000.00|5.00"]


def test_an_instalment_may_equal_the_sum_of_the_others(dues):
    assert dues.read(DUES + FIRST + SECOND + THIRD) == PAID


def test_a_label_and_an_amount_end_where_the_sums_begin():
    text = "Cobertura         Prêmio\nVidros             80,00\nRoubo             900,50\n"
    sums = "Prêmio líquido    980,50\nIOF                72,36\nPrêmio total    1.052,86"
    lesson = Lesson(text, "name premium:money", "Vidros|80,00")
    assert lesson.read(text + sums) == ["Vidros|80.00", "Roubo|900.50"]


def test_rows_that_read_like_totals_can_be_taught():
    text = (
        "Item              Valor\nPrêmio líquido   980,50\nIOF               72,36\nTotal          1.052,86"
    )
    lesson = Lesson(text, "item amount:money", "Prêmio líquido|980,50", "IOF|72,36")
    assert lesson.read(text) == ["Prêmio líquido|980.50", "IOF|72.36", "Total|1052.86"]


@pytest.mark.parametrize("top", [HEAD, "", "Seguradora Horizonte          Apólice 123\n\n"])
def test_a_table_goes_on_over_the_page(coverages, top):
    carried = "A transportar                             80,00\n"
    assert coverages.read(HEAD + GLASS + carried, top + carried + THEFT + FIRE) == ROWS


def test_the_next_page_may_have_other_margins(dues):
    assert dues.read(DUES + FIRST, "".join(" " * 12 + row for row in (SECOND, THIRD))) == PAID


def test_a_cell_wraps_over_the_page(coverages):
    last = "Danos a terceiros e        1.000,00        5,00"
    assert coverages.read(HEAD + last, HEAD + "passageiros\n" + GLASS) == [
        "Danos a terceiros e passageiros|1000.00|5.00",
        ROWS[0],
    ]


def test_a_wrapped_line_joins_its_cell_and_a_section_heading_does_not(coverages):
    long = "Danos materiais a          1.000,00        5,00\nterceiros\n"
    assert coverages.read(HEAD + "BÁSICAS\n" + long + GLASS + "ADICIONAIS\n" + THEFT) == [
        "Danos materiais a terceiros|1000.00|5.00",
        *ROWS[:2],
    ]


def test_a_line_that_the_lesson_left_out_stays_out():
    text = HEAD + GLASS + "conforme a cláusula\n" + THEFT
    assert Lesson(text, "name premium:money", "Vidros|80,00").read(text) == ["Vidros|80.00", "Roubo|900.50"]


def test_an_empty_cell_is_no_fault_but_wording_in_place_of_an_amount_is(coverages):
    empty = (
        "Guincho                                    9,00\nChaveiro                          -        7,00\n"
    )
    assert coverages.read(HEAD + empty) == ["Guincho||9.00", "Chaveiro||7.00"]
    free = "Guincho                    Incluída      Grátis\n"
    assert coverages.read(HEAD + free + GLASS) == ["Guincho|!invalid|!invalid", ROWS[0], "invalid"]


def test_the_dash_of_an_empty_cell_is_no_minus_sign():
    head = "Nome      Juros   Valor\n"
    lesson = Lesson(head + "Vidros     1,00   20,00", "name interest:money amount:money", "Vidros|1,00|20,00")
    assert lesson.read(head + "Roubo         - 9000,00\nFurto           - 10,00") == [
        "Roubo||9000.00",
        "Furto||-10.00",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Cobertura      Limite    Franquia     Prêmio\nVidros       2.000,00      150,00      80,00",
        "Cobertura     Prêmio       Limite\nVidros         80,00     2.000,00",
        "Cobertura    Limite   Prêmio anterior   Prêmio\nVidros     2.000,00             70,00    80,00",
        "COBERTURAS   LIMITE (R$)   PRÊMIO (R$)\nVidros          2.000,00         80,00",
        "Cobertura     Limite   Prêmio\nVidros....R$ 2.000,00 R$ 80,00",
    ],
)
def test_columns_are_known_by_their_headings(coverages, text):
    assert coverages.read(text) == ROWS[:1]


def test_a_reworded_heading_is_read_with_a_doubt(coverages):
    assert coverages.read(HEAD.replace("Limite", "  Soma") + GLASS) == [ROWS[0], "doubtful"]


def test_a_column_that_is_gone_is_not_taken_from_its_neighbour(coverages):
    text = "Cobertura       Prêmio\nVidros           80,00"
    assert coverages.read(text) == ["Vidros|!missing|80.00", "doubtful"]


@pytest.mark.parametrize(
    "texts", [(), ("",), ("Carta ao segurado",), (HEAD + "Nenhuma cobertura contratada",)]
)
def test_no_rows_are_missing(coverages, texts):
    assert coverages.read(*texts) == ["missing"]


def test_another_table_of_the_same_shape_is_not_read(dues):
    other = "\nRecibo    Pagamento         Total\n7         20/07/2026       700,00\n"
    assert dues.read(DUES + FIRST + other) == [PAID[0], "doubtful"]
    knowing = Lesson(DUES + FIRST + other, "n due:date amount:money", "1|15/01/2026|100,00")
    assert knowing.read(DUES + FIRST + SECOND + other) == PAID[:2]


def test_an_earlier_table_with_the_same_headings_is_told_by_its_title():
    text = "Parcelas pagas\n" + DUES + FIRST + "\nSaldo em aberto\n" + DUES + SECOND + THIRD
    assert Lesson(text, "n due:date amount:money", "2|15/02/2026|200,00").read(text) == PAID[1:]


def side_by_side(*lines):
    return "".join(f"{left.rstrip():<38}{right}".rstrip() + "\n" for left, right in lines)


def test_blocks_are_read_down_or_across_as_their_numbers_run(dues):
    assert dues.read(side_by_side((DUES, DUES), (FIRST, THIRD), (SECOND, ""))) == PAID
    assert dues.read(side_by_side((DUES, DUES), (FIRST, SECOND), (THIRD, ""))) == PAID


def test_blocks_without_numbers_are_read_as_they_were_taught():
    head = "Nome        Valor"
    text = side_by_side((head, head), ("Vidros       1,00", "Roubo        2,00"), ("Furto        4,00", ""))
    down = Lesson(text, "name amount:money", "Vidros|1,00", "Furto|4,00")
    across = Lesson(text, "name amount:money", "Vidros|1,00", "Roubo|2,00")
    assert down.read(text) == ["Vidros|1.00", "Furto|4.00", "Roubo|2.00"]
    assert across.read(text) == ["Vidros|1.00", "Roubo|2.00", "Furto|4.00"]


def test_a_record_may_take_two_lines_that_look_alike():
    text = (
        "Apólice     Início           Prêmio\n"
        "Endosso     Fim            Comissão\n"
        "1001        01/01/2026       500,00\n"
        "7           31/12/2026        50,00\n"
        "1002        02/01/2026       600,00\n"
        "8           30/12/2026        60,00\n"
    )
    lesson = Lesson(text, "policy end:date fee:money premium:money", "1001|31/12/2026|50,00|500,00")
    assert lesson.read(text) == ["1001|2026-12-31|50.00|500.00", "1002|2026-12-30|60.00|600.00"]


def test_records_may_be_cards_of_labels():
    def card(number, cause, amount):
        return (
            f"Sinistro: {number}      Data: 1{number[-1]}/01/2026\nCausa: {cause}\nValor pago: {amount}\n\n"
        )

    text = card("7001", "Colisão", "500,00") + card("7002", "Queda de árvore", "1.250,00")
    lesson = Lesson(text, "claim day:date cause paid:money", "7001|11/01/2026|Colisão|500,00")
    assert lesson.read("Relatório\n\n" + text) == [
        "7001|2026-01-11|Colisão|500.00",
        "7002|2026-01-12|Queda de árvore|1250.00",
    ]


def test_a_small_table_between_rows_does_not_end_them(dues):
    inner = "          Forma          Desconto\n          Boleto             1,00\n"
    assert dues.read(DUES + FIRST + inner + SECOND + inner + THIRD)[:3] == PAID


def test_a_table_may_have_no_headings():
    lesson = Lesson("Carnê\n\n" + FIRST + SECOND, "n due:date amount:money", "1|15/01/2026|100,00")
    assert lesson.read("Carnê\nEmitido em 01/01/2026\n\n" + FIRST + SECOND + THIRD) == PAID


def test_a_table_may_be_all_text():
    head = "Condutor            Parentesco     Uso\n"
    text = head + "Ana Lima            Titular        Lazer\nRui Lima            Filho          Trabalho\n"
    lesson = Lesson(text, "name kin", "Ana Lima|Titular")
    tail = "\nO segurado declara que as informações acima são verdadeiras e completas."
    assert lesson.read(text + tail) == ["Ana Lima|Titular", "Rui Lima|Filho"]


def test_rows_in_another_arrangement_are_read_with_a_doubt():
    head = "Sinistro      Causa          Valor     Situação    Perito\n"
    rows = "".join(f"26-0000{n}      Colisão        {n}0,00     Aberto      Interno\n" for n in (1, 2, 3))
    other = "Valor    Sinistro\n\n70,00    26-00007\n80,00    26-00008"
    lesson = Lesson(head + rows, "claim cause amount:money", "26-00001|Colisão|10,00")
    assert lesson.read(head + rows, other)[3:] == [
        "26-00007|!missing|70.00",
        "26-00008|!missing|80.00",
        "doubtful",
    ]


def test_a_word_that_may_be_misread_is_doubted(coverages):
    page = draw(HEAD + GLASS)[1]
    words = tuple(word._replace(confidence=0.5) if word.text == "80,00" else word for word in page.words)
    table = read_table([coverages.rule], {1: dataclasses.replace(page, words=words)}, coverages.columns, "br")
    cell = table.rows[0].cells["premium"]
    assert (cell.value, cell.printed, cell.flag, table.flag) == (None, "80,00", "doubtful", "invalid")


def test_a_turned_page_is_read(coverages):
    page = draw(HEAD + GLASS + THEFT)[1]
    turned = dataclasses.replace(page, words=tuple(word.turned(180, 297.5, 421) for word in page.words))
    rows = read_table([coverages.rule], {1: turned}, coverages.columns, "br").rows
    assert [row.cells["premium"].value for row in rows] == ["80.00", "900.50"]


def test_the_newest_rule_that_fits_wins(coverages):
    new = "Garantia        Custo         Teto\nVidros          80,00     2.000,00\n"
    newer = Lesson(new, "name limit:money premium:money", "Vidros|2.000,00|80,00")
    for text in (new, HEAD + GLASS):
        table = read_table([coverages.rule, newer.rule], draw(text), coverages.columns, "br")
        assert ([cell.value for cell in table.rows[0].cells.values()], table.flag) == (ROWS[0].split("|"), "")
    swapped = Lesson(HEAD + GLASS, "name limit:money premium:money", "Vidros|80,00|2.000,00")
    table = read_table([coverages.rule, swapped.rule], draw(HEAD + GLASS), coverages.columns, "br")
    assert table.rows[0].cells["limit"].value == "80.00"


def test_a_row_that_equals_the_sum_by_chance_is_kept_with_a_doubt():
    text = "Proteção      Preço\nRoubo         10,00\nVidros        20,00\nReboque       30,00"
    lesson = Lesson(text, "name price:money", "Roubo|10,00", "Vidros|20,00")
    assert lesson.read(text) == ["Roubo|10.00", "Vidros|20.00", "Reboque|30.00", "doubtful"]


def test_a_grid_of_sums_under_the_table_is_no_row(coverages):
    grid = (
        "\nValor líquido               Imposto     A pagar\n980,50                        72,36    1.052,86"
    )
    assert coverages.read(HEAD + GLASS + THEFT + grid) == ROWS[:2]


def test_a_name_that_opens_like_a_total_is_kept_with_a_doubt(coverages):
    named = "Total Proteção            10.000,00        5,00\n"
    assert coverages.read(HEAD + GLASS + named + THEFT) == [
        ROWS[0],
        "Total Proteção|10000.00|5.00",
        ROWS[1],
        "doubtful",
    ]


def test_a_currency_sign_far_from_its_figures_goes_with_them():
    head = "Ramo         Apólices          Prêmio\n"
    lesson = Lesson(
        head + "Auto               12 R$       900,00", "line count:number premium:money", "Auto|12|900,00"
    )
    assert lesson.read(
        head + "Vida                7 R$        50,00\nOutros                R$         8,00"
    ) == [
        "Vida|7|50.00",
        "Outros||8.00",
    ]


def test_blocks_may_have_no_headings():
    text = side_by_side((FIRST, THIRD), (SECOND, ""))
    assert Lesson(text, "n due:date amount:money", "1|15/01/2026|100,00").read(text) == PAID


def test_an_inserted_heading_that_touches_its_neighbour_moves_nothing(coverages):
    text = "Cobertura    Limite máximo Desconto     Prêmio\nVidros       R$ 2.000,00   R$ 7,00      R$ 80,00"
    assert coverages.read(text) == [ROWS[0], "doubtful"]


def test_a_label_and_its_answer_are_no_row_of_a_table_without_headings():
    lesson = Lesson(GLASS + THEFT, "name premium:money", "Vidros|80,00")
    label = "Proposta:                      1234       57384\n\n"
    assert lesson.read(label + GLASS + THEFT) == ["Vidros|80.00", "Roubo|900.50"]


def test_figures_set_right_belong_to_headings_set_left():
    head = "Ramo      Reserva          Pago             Recuperado\n"
    row = "Auto                  9,00             {}             0,00"
    lesson = Lesson(
        head + row.format("0,00"), "line reserva:money pago:money recuperado:money", "Auto|9,00|0,00|0,00"
    )
    assert lesson.read(head + row.format("5,00")) == ["Auto|9.00|5.00|0.00"]
