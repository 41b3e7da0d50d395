"""Several lessons, grids, and values that are doubted."""

import json
import random

import pytest

from documents.fields.extraction import Answer, Evidence, extract, learn, locate, parse_value, try_rules
from documents.fields.extraction.rules import narrow
from tests.documents.fields.extraction.test_rules import draw


def desk(lessons, *texts, type="money", name="", approved=(), threshold=0.9):
    """Teach each (pages, value as printed), approve others, and read a document."""

    def drawn(pages):
        return draw(*([pages] if isinstance(pages, str) else pages))

    rules = [
        json.loads(json.dumps(learn(drawn(pages), locate(drawn(pages), printed, type), type, name)))
        for pages, printed in lessons
    ]
    answers = [
        Answer(value, try_rules(rules, drawn(pages), type, "br", value))
        for pages, printed in [*approved, *lessons]
        for value in [parse_value(type, printed, "br") if printed else ""]
    ]
    return extract(rules, draw(*texts), type, "br", Evidence(answers), threshold)


def outcome(found):
    assert (found.value is None) == bool(found.flag)
    return found.value or (found.flag, {one.value for one in found.candidates})


def grid(*rows, width=16):
    return "\n".join(row[0].ljust(14) + "".join(cell.rjust(width) for cell in row[1:]) for row in rows)


SUMS = "Líquido: {},00\nTotal: {},00".format
COVERS = [
    ("Cobertura", "Limite", "Franquia", "Prêmio"),
    ("Incêndio", "500,00", "50,00", "10,00"),
    ("Roubo", "700,00", "70,00", "30,00"),
]


def test_readings_that_both_fit_are_offered_and_one_answer_settles_them():
    first = (SUMS(5, 5), "5,00")
    assert outcome(desk([first], SUMS(6, 7))) == ("conflict", {"6.00", "7.00"})
    assert outcome(desk([first, (SUMS(6, 7), "7,00")], SUMS(8, 9))) == "9.00"


def test_an_approval_refutes_a_reading_without_a_new_rule():
    assert outcome(desk([(SUMS(5, 5), "5,00")], SUMS(8, 9), approved=[(SUMS(6, 7), "6,00")])) == "8.00"


def test_a_newer_lesson_that_fits_two_places_does_not_undo_what_an_older_one_settled():
    assert outcome(desk([(SUMS(1, 2), "2,00"), (SUMS(5, 5), "5,00")], SUMS(8, 9))) == "9.00"


def test_lessons_that_contradict_each_other_are_asked_where_they_differ():
    lessons = [(SUMS(1, 2), "2,00"), (SUMS(3, 4), "3,00")]
    assert outcome(desk(lessons, SUMS(8, 9))) == ("conflict", {"8.00", "9.00"})
    assert outcome(desk(lessons, SUMS(8, 8))) == "8.00"


def test_many_older_answers_do_not_overrule_the_newest_lesson():
    lessons = [(SUMS(1, 2), "2,00"), (SUMS(3, 4), "3,00")]
    approved = [(SUMS(n, n + 1), f"{n + 1},00") for n in range(10, 40)]
    assert desk(lessons, SUMS(8, 9), approved=approved).flag == "conflict"
    assert outcome(desk([*lessons, ("Total: 6,00", "6,00")], SUMS(8, 9), approved=approved)) == "9.00"


def test_a_label_that_only_some_documents_have_takes_precedence_there():
    discounted = "Total: {},00\nCom desconto: {},00".format
    lessons = [("Total: 5,00", "5,00"), (discounted(7, 6), "6,00")]
    assert [outcome(desk(lessons, text)) for text in ("Total: 8,00", discounted(9, 4))] == ["8.00", "4.00"]


def test_a_value_that_a_person_called_absent_counts_against_the_rule():
    found = desk([("Total: 5,00", "5,00")], "Total: 8,00", approved=[("Total: 6,00", "")])
    assert outcome(found) == ("doubtful", {"8.00"})


def test_one_of_two_places_that_fitted_is_not_trusted_alone():
    assert outcome(desk([(SUMS(5, 5), "5,00")], "Líquido: 8,00")) == ("doubtful", {"8.00"})


def test_a_total_on_every_page_is_asked_once_and_then_taken_from_the_last():
    page = "Coberturas do contrato\nTotal: {},00".format
    lessons = [(page(5), "5,00")]
    assert outcome(desk(lessons, page(1), page(3))) == ("conflict", {"1.00", "3.00"})
    lessons.append(([page(1), page(3)], "3,00"))
    assert outcome(desk(lessons, page(2), page(4), page(7), page(9))) == "9.00"


def test_confidence_grows_with_confirmations_and_the_threshold_asks():
    lesson, approved = [("Total: 5,00", "5,00")], [(f"Total: {n},00", f"{n},00") for n in range(1, 30)]
    alone, confirmed = desk(lesson, "Total: 8,00"), desk(lesson, "Total: 8,00", approved=approved)
    assert 0.9 < alone.confidence < 0.99 < confirmed.confidence < 1
    assert outcome(desk(lesson, "Total: 8,00", threshold=0.99)) == ("doubtful", {"8.00"})


@pytest.mark.parametrize("seed", range(25))
def test_a_grids_value_follows_its_headings_through_new_columns_orders_and_widths(seed):
    chance = random.Random(seed)
    columns = [("Limite", "900,00", "800,00"), ("Franquia", "90,00", "80,00"), ("Prêmio", "11,00", "22,00")]
    if chance.random() < 0.3:
        chance.shuffle(columns)
    for heading in chance.sample(["Prêmio anterior", "Taxa", "Desconto"], chance.randint(0, 3)):
        columns.insert(chance.randint(0, len(columns)), (heading, "1,00", "2,00"))
    head, *rows = zip(("Cobertura", "Incêndio", "Roubo"), *columns, strict=True)
    chance.shuffle(rows)
    text = grid(head, *rows, width=chance.randint(18, 24))
    assert outcome(desk([(grid(*COVERS), "30,00")], text)) == "22.00"


@pytest.mark.parametrize(
    "rows",
    [
        [("Cobertura", "Limite", "Franquia", "Desconto"), *COVERS[1:]],
        [*COVERS[:2], ("Roubo", "700,00", "70,00", "")],
        [row[:3] for row in COVERS],
    ],
    ids=["renamed", "empty", "removed"],
)
def test_a_neighbour_is_never_read_for_a_column_that_is_gone(rows):
    assert desk([(grid(*COVERS), "30,00")], grid(*rows)).flag == "missing"


def test_the_fields_name_chooses_between_equal_cells_of_a_row():
    rows = [("Ramo", "Prêmio líquido", "Prêmio total"), ("Roubo", "{},00", "{},00")]
    lesson, other = [(grid(*rows).format(" 5", " 5"), "5,00")], grid(*rows).format(" 6", " 7")
    assert [desk(lesson, other, name=name).value for name in ("premio_total", "valor")] == ["7.00", None]


def test_a_counted_row_is_known_by_its_number():
    head = ("Parcela", "Vencimento", "Valor")
    rows = [(str(n), f"1{n}/03/2026", f"{n}0,00") for n in range(5)]
    assert outcome(desk([(grid(head, *rows[1:]), "30,00")], grid(head, *rows))) == "30.00"
    assert desk([(grid(head, *rows[1:]), "30,00")], grid(head, *rows[1:3])).flag == "missing"


def test_a_first_record_is_not_followed_by_a_word_of_its_own():
    def claims(*states):
        rows = [(f"S-1000{n}", state, f"{n + 1}0,00") for n, state in enumerate(states)]
        return grid(("Sinistro", "Situação", "Reserva"), *rows)

    found = desk([(claims("Aberto", "Pago"), "10,00")], claims("Pago", "Aberto"))
    assert outcome(found) == ("conflict", {"10.00", "20.00"})


@pytest.mark.parametrize(
    ("type", "taught", "usual", "unusual"),
    [
        ("text", "Marina Prado", "Otávio de Brandão Conceição", "Rua das Acácias, 120"),
        ("text", "Marina Prado", "Ana Luz", "marina@example.com"),
        ("money", "2.480,35", "31,00", "12.345.678.901,00"),
        ("date", "17/02/2025", "01/01/2031", "01/01/1900"),
    ],
)
def test_a_value_unlike_the_confirmed_ones_is_doubted_until_one_like_it_is_confirmed(
    type, taught, usual, unusual
):
    lesson = [(f"Dado: {taught}", taught)]
    assert [desk(lesson, f"Dado: {value}", type=type).flag for value in (usual, unusual)] == ["", "unusual"]
    assert desk(lesson, f"Dado: {unusual}", type=type, approved=[(f"Dado: {unusual}", unusual)]).flag == ""


@pytest.mark.parametrize(
    ("taught", "read"),
    [("23/08/1981", "1958-07-14"), ("23/08/2010", ("ambiguous", {"1958-07-14", "2058-07-14"}))],
)
def test_the_confirmed_dates_settle_a_century_only_when_they_are_far_nearer_to_one(taught, read):
    assert outcome(desk([(f"Data: {taught}", taught)], "Data: 14/07/58", type="date")) == read


def test_narrowing_takes_words_out_of_a_grids_headings():
    pages = draw(grid(*COVERS))
    rule = learn(pages, locate(pages, "30,00", "money"), "money")
    assert "franquia" in json.dumps(rule)
    assert "franquia" not in json.dumps(narrow(rule, {"roubo", "premio", "limite", "cobertura"}))
