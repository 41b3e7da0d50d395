import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.redacted import Summary
from documents.privacy import summarise
from documents.privacy.editions import MOST_EDITIONS, find_editions
from documents.reading import Line, Reading

BODY = [Line("texto do contrato", y=100 + 12 * row) for row in range(12)]


def at_foot(text):
    return find_editions([*BODY, Line(text, y=800)])


def in_body(text):
    return find_editions([*BODY, Line(text, y=166)])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ACORD 125 (2014/12)", "ACORD 125 (2016/03)"),
        ("Mod. 4021-3", "Mod. 4021-4"),
        ("MODELO AUT-07", "MODELO AUT-08"),
        ("FOR-123 Rev.02", "FOR-123 Rev.03"),
        ("Formulário nº 310", "Formulário nº 311"),
        ("Cód. do formulário: RE-204/2", "Cód. do formulário: RE-204/3"),
        ("Form 1040 (2021)", "Form 1040 (2022)"),
        ("Versão: Março/2024", "Versão: Março/2025"),
        ("Ed. 03/2021", "Ed. 11/2024"),
        ("Página 1 de 2 - v2.1", "Página 1 de 2 - v2.2"),
        ("AUT-0231 03/2024", "AUT-0231 09/2025"),
        ("CG 00 01 04 13", "CG 00 01 12 07"),
        ("Processo SUSEP 10.003311/01-55", "Processo SUSEP 10.003312/02-17"),
        ("341-7 34191.75009 00000.000000", "237-2 23791.75009 00000.000000"),
    ],
)
def test_editions_that_differ_in_digits_have_other_codes_of_one_kind(one, other):
    first, second = at_foot(one), at_foot(other)
    assert first != second
    assert [edition.kind for edition in first] == [edition.kind for edition in second] != []


@pytest.mark.parametrize(
    "printed",
    [
        "Processo SUSEP nº 15414.900001/2019-11",
        "PROC. SUSEP: 15414.900.001/2019-11",
        "processo 15414900001201911",
        "registrado na Susep sob o\nnúmero 15414. 900001/2019 - 11",
    ],
)
def test_a_process_is_the_same_however_and_wherever_it_is_printed(printed):
    assert in_body(printed) == at_foot("SUSEP 15414.900001/2019-11") != ()


@pytest.mark.parametrize("text", ["Modelo: 208", "Versão 1.6 Flex", "see Form 8863"])
def test_the_body_of_a_page_holds_no_form_code(text):
    assert in_body(text) == ()


@pytest.mark.parametrize(
    "printed",
    [
        "CPF ###.###.###-##",
        "Formulário ###.###.###-##",
        "Formulário nº #########",
        "SUSEP: CNPJ ##.###.###/####-##",
        "Corretor, registro SUSEP ##.#######",
        "Corretor SUSEP #########",
        "Apólice AP-###### Página # de #",
        "Processo #####.######/20##-##",
        "Telefone (##) #####-#### CEP #####-###",
        "Ano/Modelo 20##/20##",
        "Placa ABC-#### emitida em ##/0#/20##",
        "Nascimento ##/##/19##",
        "Edição ###",
    ],
)
@given(digits=st.text("0123456789", min_size=20, max_size=20))
def test_no_personal_number_is_taken(printed, digits):
    text = printed.replace("#", "{}").format(*digits)
    assert at_foot(text) == () or "15414" in text


@given(st.lists(st.text("ModRev SUSEP.:/()-0123456789", max_size=60), max_size=20))
def test_any_text_gives_a_few_short_digests_that_are_stored_whole(texts):
    summary = summarise(Reading(tuple(Line(text) for text in texts)))
    assert len(summary.editions) <= MOST_EDITIONS
    assert all(number < 2**16 for edition in summary.editions for number in edition)
    assert Summary.from_json(summary.to_json()) == summary
