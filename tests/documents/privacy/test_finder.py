from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.named_people import measure
from benchmarks.redaction import divide, read_rows, score, swap_names
from core.redacted import RedactedText
from documents.privacy import Span, find_spans, redact_text

PIECES = [
    "Segurado",
    ":",
    " ",
    "\n",
    "Ana",
    "de",
    "Lima",
    "Rua",
    "12",
    "@",
    ".",
    "-",
    "S",
    "Ltda",
    "ß",
    "²",
    "Sr",
    *("Mª", "Fco", ", ", " e ", "'", "O", "Xiadani", " por ", "COELHO", ". "),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("before", "found", "after", "kind"),
    [
        ("E-mail: ", "ana.lima+1@example.com.br", ".", "email"),
        ("E-mail: ", "ana.lima@\nexample.com", " Tel", "email"),
        ("Endereço: ", "Rua das Acácias, 120, apto 3", " - Centro", "address"),
        ("", "AV. BRIG. FARIA LIMA, Nº 1234, 5º ANDAR", "", "address"),
        ("mora na ", "rua 25 de março 100", "", "address"),
        ("", "Rua Quinze de Novembro, s/n", " Bairro: Sul", "address"),
        ("Endereço: ", "SQN 210 Bloco C apto 101", "", "address"),
        ("", "221 Baker Street", "\n", "address"),
        ("", "Lindenstraße 12", "", "address"),
        ("Veículo ", "ABC-1234", " azul", "plate"),
        ("veículo ", "abc1d23", "", "plate"),
        ("Placa ", "ABC 1234", "", "plate"),
        ("Veículo ", "9BWZZZ377VT004251", "", "chassis"),
        ("Chassi: ", "9BW ZZZ377 VT 004251", "", "chassis"),
        ("Lei ", "8666", "", "digits"),
        ("Segurado: ", "Ana Lima", "", "name"),
    ],
)
def test_each_kind_is_found_exactly(before, found, after, kind):
    assert find_spans(before + found + after) == [Span(len(before), len(before + found), kind)]


def test_an_added_term_matches_whole_words_whatever_the_case_accents_and_spacing():
    text = "o PLANO\n  AÇÚCAR e o plano açucarado"
    assert redact_text(text, added=["plano acucar"]) == "o █ e o plano açucarado"


def test_an_added_term_is_never_a_pattern():
    assert redact_text("um (a+) e aaa", added=["(a+)", ".*", "", " "]) == "um █ e aaa"


def test_a_released_name_is_kept_everywhere():
    text = "Segurado: Ana Lima\nCorretor: João Prado\nfale com JOAO PRADO"
    assert redact_text(text, released=["joão  prado"]) == text.replace("Ana Lima", "█")


def test_releasing_part_of_a_find_keeps_the_rest_masked():
    assert redact_text("Segurado: Ana Lima Ouro", released=["ouro"]) == "Segurado: █ Ouro"


def test_digits_and_email_addresses_are_never_released():
    terms = ["ana@example.com", "Rua Azul, 12"]
    assert redact_text("; ".join(terms), released=terms) == "█; Rua Azul, __"


def test_a_term_both_added_and_released_is_masked():
    assert redact_text("plano ouro", added=["ouro"], released=["ouro"]) == "plano █"


@given(TEXTS | st.text(), st.lists(TEXTS, max_size=2), st.lists(st.sampled_from(PIECES), max_size=2))
def test_spans_are_sorted_apart_and_in_range(text, added, released):
    spans = find_spans(text, added, released)
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert all(one.end <= other.start for one, other in pairwise(spans))


@given(TEXTS | st.text(), st.lists(st.sampled_from(PIECES), max_size=3))
def test_no_digit_survives(text, released):
    redacted = redact_text(text, released=released)
    assert isinstance(redacted, RedactedText)
    assert not any(map(str.isdigit, redacted))


def test_recall_and_over_masking_on_court_sentences(shared_data):
    recall, over_masking = score(read_rows(shared_data / "names" / "lener-br-dev.jsonl.gz"))
    assert recall >= 0.98
    assert over_masking <= 0.02


def test_recall_on_personnel_acts(shared_data):
    assert score(read_rows(shared_data / "names" / "gazette-acts.jsonl.gz")).recall >= 0.99


def test_recall_on_court_sentences_with_other_peoples_names(shared_data):
    rows, donors = (
        divide(read_rows(shared_data / "names" / f"{name}.jsonl.gz"))["set aside"]
        for name in ("lener-br-train", "gazette-acts")
    )
    assert score(swap_names([row for row in rows if row["persons"]], donors)).recall >= 0.98


def test_the_people_named_on_forms_are_not_in_their_examples(shared_data):
    words = sum(measure(shared_data / "fields").values(), Counter())
    assert words["printed"] > 500
    assert words["left"] <= words["printed"] * 0.005
