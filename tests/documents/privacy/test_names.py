import unicodedata

import pytest
from hypothesis import given, settings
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


@pytest.mark.parametrize("form", FORMS[:4])
@settings(derandomize=True, max_examples=40)
@given(
    first=st.sampled_from(["Mª", "M.ª", "Mª.", "Ma.", "Fco.", "Antº", "Ant°", "Apª", "J. P.", "Ana Mª"]),
    last=st.sampled_from(
        ["das Graças O'Neill", "D'Ávila", "D' Ávila", "Sant'Anna", "Mc Cloud", "Lima-Green"]
    ),
    apostrophe=st.sampled_from("'’‘`´ʼ"),
    case=st.sampled_from([str, str.upper]),
)
def test_abbreviations_and_apostrophes_go_with_the_name(form, first, last, apostrophe, case):
    name = case(f"{first} {last}").replace("'", apostrophe)
    assert redact_text(form.replace("{}", name)) == form.replace("{}", "█")


@pytest.mark.parametrize("form", ["Driver: {}\nUnit", "Claimant(s):\n{}\nCategory", "Nome: {} CPF"])
@settings(derandomize=True, max_examples=40)
@given(
    last=st.sampled_from(
        ["Young", "Price", "Oyelaran", "dos Santos", "Silva Coelho", "O'Day", "Van Der Berg"]
    ),
    first=st.sampled_from(["Mark", "Hope", "Jason", "Xiadani", "Maria das Dores", "Mª José"]),
    comma=st.sampled_from([", ", ","]),
    case=st.sampled_from([str, str.upper]),
)
def test_a_name_written_surname_first_is_one_mask(form, last, first, comma, case):
    assert redact_text(form.replace("{}", case(last + comma + first))) == form.replace("{}", "█")


@pytest.mark.parametrize("name", ["Xiadani", "XIADANI", "Gisoneide", "KWAME", "Coelho", "LEITE"])
@pytest.mark.parametrize(
    "sentence",
    [
        "O carro era conduzido por {}, que fugiu.",
        "{} assinou a proposta.",
        "Consta que {} estava no local.",
        "Ouviu-se o depoimento de {}.",
        "Na ocasião, o Sgt {} não estava de serviço.",
        "A vítima e seu filho {} moram na cidade.",
        "AGRAVANTE : {} ADVOGADO :",
    ],
)
def test_one_word_is_a_person_where_the_sentence_says_so(sentence, name):
    assert redact_text(sentence.replace("{}", name)) == sentence.replace("{}", "█")


def test_a_column_of_people_is_masked_alike_in_every_row():
    names = ["John Smith", "Ana Lima", "Summer Okoro", "Mary Jones", "Paul Garcia", "North Bird"]
    assert redact_text("\n".join(f"L-01 {name} 9.50" for name in names)) == "\n".join(["L-__ █ _.__"] * 6)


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
        ("Segurada: Mª das Graças O'Neill", "Segurada: █"),
        ("Recebemos de Fco. Pereira Fº a quantia", "Recebemos de █ a quantia"),
        ("Segurado: Carlos McCloud, Jr\nPlano", "Segurado: █\nPlano"),
        ("Em recurso, Douglas Vieira Torre Alta alega que", "Em recurso, █ alega que"),
        ("Relator o Ministro Eros Grau, em sessão", "Relator o Ministro █, em sessão"),
        ("como ensina (OYELARAN, X. P.; DIAS, Maria)", "como ensina (█.; █)"),
        ("votaram Ana Lima, Pedro Souza e Nefi Grilo.", "votaram █, █ e █."),
        ("12 Pending Winter T. Ellis 30", "__ Pending █ __"),
        ("Insured: Ana Oyelaran\nalso Grace Oyelaran", "Insured: █\nalso █"),
        ("ouvido o Sd PM Coelho, que negou", "ouvido o Sd PM █, que negou"),
        ("bateu no carro do Valdenor, que parou", "bateu no carro do █, que parou"),
        ("O SENHOR MINISTRO KLEUBER O pedido é justo", "O SENHOR MINISTRO █ O pedido é justo"),
        ("assinado: AnaFigueiredo", "assinado: █"),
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
        "A Zentrix garante o risco, e a apólice de Zentrix vale.",
        "Zentrix\nApólice\nObrigado por escolher Zentrix para seu carro.",
        "Seguro garantido por Zentrix Seguros S.A.",
        "Each order is placed with Zentrix and powered by WideOrbit as agreed.",
        "Cliente: Acme, Inc.",
        "Remit to KXQZ-TV Atlanta",
        "conforme a regra da ANVISA, que o exige",
        "Laudo de vistoria do veículo",
        "Indenização por Danos Morais e Corporais",
        "Cobertura de Morte ou Invalidez para o segurado",
        "quanto aos débitos de IPTU, que o imóvel tiver",
        "Cidade: Campinas, SP",
        "São Luís - MA. Fone",
        "CAIXA D'ÁGUA",
    ],
)
def test_organisations_and_fixed_wording_survive(text):
    assert redact_text(text) == text
