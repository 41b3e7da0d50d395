import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.privacy import redact_text

FORMS = [
    "Segurado: {}\nCobertura básica",
    "Nome do Segurado: {} Data de Nascimento:",
    "Segurado(a): {} Tempo de habilitação: longo",
    "Proponente {} CPF",
    "Condutor principal: {} Estado civil: Casado",
    "Sacado: {} Nosso número:",
    "SEGURADO\n{}\nCOBERTURAS CONTRATADAS",
    "Nome Parentesco Percentual\n{} Cônjuge",
    "Nome\nCPF\nParentesco\n{}\nCônjuge",
    "Beneficiário | {} | Plano | Ouro",
    "Corretor: {} Seguradora: Aurora Seguros S.A.",
    "Bill to:\n{}\nPayment terms",
    "Insured {}\nPolicy number",
    "Pagador: {}\nDeclaro que {} leu as condições.",
]
GIVEN = ["João", "Maria Aparecida", "Conceição", "Wanderleia", "Kwame", "Xiadani", "Jean-Pierre", "Rosa"]
FAMILY = ["da Silva", "dos Santos Filho", "Coelho", "Oyelaran", "P. Szczepański", "D'Ávila", "Costa e Silva"]


def without_accents(text):
    return "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("form", FORMS)
@given(
    first=st.sampled_from(GIVEN),
    last=st.sampled_from(FAMILY),
    case=st.sampled_from([str, str.upper, str.lower]),
    accents=st.sampled_from([str, without_accents, decomposed]),
)
def test_any_name_on_a_form_becomes_one_mask_and_the_wording_stays(form, first, last, case, accents):
    name = accents(case(f"{first} {last}"))
    assert redact_text(form.replace("{}", name)) == form.replace("{}", "█")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ontem Joana Figueiredo assinou.", "Ontem █ assinou."),
        ("ontem joana figueiredo assinou", "ontem █ assinou"),
        ("Recebemos do Sr. Oyelaran a quantia", "Recebemos do Sr. █ a quantia"),
        ("Xiadani Oyelaran 123.456.789-09", "█ ___.___.___-__"),
        ("SEGURADO: MARIA DAS\nDORES DO ESPÍRITO SANTO\nVIGÊNCIA", "SEGURADO: █\nVIGÊNCIA"),
        ("Segurado: Ana Figuei-\nredo\nVigência", "Segurado: █\nVigência"),
        ("Segurado: Fernando Pessoa CPF", "Segurado: █ CPF"),
        ("Segurado: Li Na\nCPF", "Segurado: █\nCPF"),
        ("Segurado: João Pessoa de Melo\nCidade: João Pessoa", "Segurado: █\nCidade: João Pessoa"),
        ("Nome: 王小明", "Nome: █"),
        ("Segurado: Rosa Leite Coelho\nassinado, rosa coelho", "Segurado: █\nassinado, █"),
        ("Segurado: Paulo Lima\nSão Paulo", "Segurado: █\nSão Paulo"),
        ("Segurado: Ana Lima Porto Seguro", "Segurado: █ Porto Seguro"),
        ("Segurado: Ana Lima\nDanos Materiais", "Segurado: █\nDanos Materiais"),
        ("Segurado Ana Lima Nascimento 01/02/80", "Segurado █ Nascimento __/__/__"),
        ("Corretor: Ana Lima Corretora de Seguros Ltda", "Corretor: █ Corretora de Seguros Ltda"),
    ],
)
def test_a_person_is_masked(text, expected):
    assert redact_text(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Porto Seguro Cia de Seguros",
        "Federação Mineira de Futebol",
        "Banco Bradesco S.A.",
        "Vera Cruz Seguradora S.A.",
        "Beneficiário: Horizonte Azul Seguros S.A.",
        "Beneficiário\nAurora Boreal Seguros",
        "Hospital Albert Einstein",
        "DADOS DO SEGURADO\nCONDIÇÕES GERAIS DO SEGURO",
        "RESPONSABILIDADE CIVIL FACULTATIVA\nDANOS CORPORAIS",
        "O Segurado deverá comunicar o sinistro.",
        "Segurado: é a pessoa física ou jurídica",
        "Condutor: O próprio segurado",
        "Parentesco: Filho",
    ],
)
def test_organisations_and_fixed_wording_survive(text):
    assert redact_text(text) == text
