import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.privacy.again import redact_again

WORDS = [
    "█",
    "_",
    "__/____",
    "Nome:",
    "Maria",
    "SILVA",
    "das",
    "Valor",
    "contrato",
    "CPF",
    "Rua",
    "a@b.br",
    "7",
]


@pytest.mark.parametrize(
    ("stored", "clean"),
    [
        ("Mª das Graças █", "█"),
        ("Nome: Mª das Graças O'Neill", "Nome: █"),
        ("Silva, █", "█"),
        ("Nome: █, Kethellyn", "Nome: █"),
        ("SEGURADO: QUEIROGA, █ CPF ___.___.___-__", "SEGURADO: █ CPF ___.___.___-__"),
        ("pago a Zuleimar Tchaikov, CPF ___.___.___-__", "pago a █, CPF ___.___.___-__"),
        ("anexo de maria_souza", "anexo de █"),
        ("EXONERAR GLEIDIVANIO █, matrícula ___", "EXONERAR █, matrícula ___"),
    ],
)
def test_what_was_left_of_a_name_is_masked(stored, clean):
    assert redact_again(stored) == clean


@pytest.mark.parametrize(
    "stored",
    ["Endereço: █ Bairro: Centro", "Segurado: █\nValor Total R$ _.___,__", "nº█x", "Assinatura: ______", ""],
)
def test_the_wording_beside_a_mask_stays(stored):
    assert redact_again(stored) == stored


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(["", " ", ", ", "\n"])).map("".join)))
def test_it_brings_in_no_letter_and_no_digit(pieces):
    stored = "".join(pieces)
    clean = redact_again(stored)
    assert not re.search(r"\d", clean)
    assert Counter(filter(str.isalpha, clean)) <= Counter(stored)
    assert "█" in clean or "█" not in stored
