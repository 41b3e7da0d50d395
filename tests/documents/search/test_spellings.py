"""A number or a word is found however the page and the query write it."""

import random
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from core.jobs import drain
from core.models import Job
from core.taxpayers import is_taxpayer
from core.tokens import issue_token
from documents.deletion.people import documents_mentioning, person_terms
from documents.fulltext import engines, respelling
from documents.fulltext.index import set_extra_text
from documents.fulltext.words import (
    MOST_TERMS,
    RESPELLED,
    holds_terms,
    indexed_words,
    parse_query,
    split_words,
    without_number_marks,
)
from documents.models import Document, Passage, SearchEntry
from documents.retention.custody.holds import open_hold
from documents.retention.custody.standing import stand_for
from documents.search.snippets import mark_terms

KEY = "3525 0311 2223 3300 0181 5500 1000 0042 1710 0004 2179"
BOLETO = "34191.79001 01043.510047 91020.150008 1 84770000002000"
UTILITY = "83640000001-1 33120138000-2 81288462711-6 08013618155-1"


def bare(text):
    return "".join(filter(str.isalnum, text))


# What is printed before, the hit as it is highlighted, what is printed after, and what people type.
FOUND = [
    ("Chave\n", KEY, "\n15/03/2026", [bare(KEY), KEY, f'"{KEY}"', KEY.replace(" ", ".")]),
    ("Chave ", bare(KEY), "", [KEY, f"chave {KEY}", " ".join(bare(KEY))]),
    (f"{KEY[::-1]}\n", f"{KEY[:29]}\n{KEY[30:]}", f"\n{KEY[::-1]}", [bare(KEY)]),
    ("Itaú 341-7 ", BOLETO, "", [bare(BOLETO)]),
    ("", UTILITY, "", [bare(UTILITY), UTILITY.replace("-", " ")]),
    ("", bare(BOLETO), "", [BOLETO]),
    ("CPF ", "168.995.350 - 09", "", ["16899535009", "168.995.350-09", "168 995 350 09"]),
    ("CPF ", "168.995.\n350-09", " 731,20", ["16899535009", "168.995.350-09"]),
    ("CPF ", "168.99\n5.350-09", "", ["16899535009"]),
    ("7 8 9 10 ", "168 995\n350 09", " 1 2 3 4", ["16899535009"]),
    ("CPF ", "1 6 8 9 9 5 3 5 0 0 9", "", ["168.995.350-09"]),
    ("09 de maio, CPF ", "16899535009", "", ["168 995 350 09", "168.995.350 - 09"]),
    ("CPF ", "00016899535009", "", ["168.995.350-09"]),
    ("CPF ", "1234567890", "", ["012.345.678-90"]),
    ("Processo PMX.", "0073052/2024", "", ["73052/2024", "073052/2024", "730522024", "73052 / 2024"]),
    ("Processo ", "PMX.0073052/2024", "", ["pmx73052/2024", "PMX-73052/2024"]),
    ("Processo ", "73052/2024", "", ["0073052/2024", "00730522024"]),
    ("", "Processo 12-AB-0034-X", "", ['"processo 12-ab-34-x"']),
    ("Sinistro ", "2024/000871", "", ["2024/871", "2024-0871"]),
    ("Apólice ", "5582.0011740", "", ["5582-11740"]),  # By chance a valid CPF, like the next.
    ("Apólice ", "00000000191", "", ["191"]),
    ("CNPJ ", "00 000 000 0001 91", "", ["00.000.000/0001-91"]),
    ("Nº ", "000.004.217", "", ["4217", "4.217", "004217"]),
    ("Apólice ", "5582-\n11740", "", ["558211740", "5582-11740"]),
    ("Apólice ", "0531 12 345678", " 2", ["053112345678", "53112345678"]),
    ("Fone (", "11) 98765-4321", "", ["11987654321"]),
    ("Placa ", "ABC-1D23", "", ["abc1d23", "ABC 1D23"]),
    ("Placa ", "ABC\n1234", "", ["abc1234", "ABC-1234"]),
    ("Chassi ", "9BW ZZZ377 VT 004251", "", ["9BWZZZ377VT004251"]),
    ("CNPJ ", "12 ABC 345 01DE 35", "", ["12ABC34501DE35", "12.ABC.345/01DE-35"]),
    ("CNPJ ", "AB.CDE.FGH/\nIJKL-80", "", ["ABCDEFGHIJKL80"]),
    ("CNPJ ", "ABCDEFGHIJKL80", "", ["AB.CDE.FGH/IJKL-80", "ab cde fgh ijkl 80"]),
    ("Em ", "05/03/2026", "", ["5/3/2026"]),
    ("Rui ", "Sant’Anna", "", ["santanna", "sant'anna", "SANT´ANNA"]),
    ("Rui ", "Santanna", "", ["Sant'Anna", "sant’anna", "Sant' Anna"]),
    ("", "Joana D´Arc Sant'Anna", "", ['"joana darc santanna"', '"joana d\'arc santanna"']),
    ("o ", "parabrisa", "", ["para-brisa"]),
    ("o ", "para-brisa", "", ["parabrisa"]),
    ("o ", "para-\n-brisa", "", ["parabrisa", "para-brisa"]),
    ("", "A segura-\ndora garante", "", ['"a seguradora garante"']),
]
NOT_FOUND = [
    ("1.689,95 350,09", "16899535009"),
    ("1.689,95\n350,09", "168.995.350-09"),
    ("1,689.95 350.09", "16899535009"),
    ("1689.95\n350.09\n", "16899535009"),
    ("1689.95\n35009", "16899535009"),
    ("168.995 35.009", "16899535009"),
    ("R$ 16899 535009", "16899535009"),
    ("15/03/2026 16/03/2027", "1503202616032027"),
    ("10 20", "1020"),
    ("Inteira 123 0 123", "1230123"),
    ("101\n202\n303\n404\n505\n606", "303404"),
    ("R$ 1,50 e 1/5", "1.005"),
    ("50 dias", "0,50"),
    ("item 7", "007"),
    ("sala 191", "00.000.000/0001-91"),
    ("sala 731", "0073*"),
    ("ana-maria@example.com", "anamaria@example.com"),
    ("ana77@example.com", "ana0077@example.com"),
    ("para a brisa", "para-brisa"),
]


def finds(query, text):
    return holds_terms(indexed_words(text), parse_query(query))


def marked(text, query):
    return [part for part, is_match in mark_terms(text, parse_query(query)) if is_match]


@pytest.mark.parametrize(("before", "hit", "after", "queries"), FOUND)
def test_each_spelling_finds_the_others_and_is_highlighted(before, hit, after, queries):
    for query in queries:
        assert len(parse_query(query)) <= MOST_TERMS
        assert finds(query, before + hit + after), query
        assert bare(hit) in bare("".join(marked(before + hit + after, query))), query


@pytest.mark.parametrize(("text", "query"), NOT_FOUND)
def test_neighbours_and_lookalikes_are_no_hit(text, query):
    assert not finds(query, text)


def test_the_databases_index_answers_the_same(stored):
    texts = [*("".join(row[:3]) for row in FOUND), *(text for text, _ in NOT_FOUND)]
    for number, text in enumerate(texts):
        set_extra_text(stored("x" * (number + 1)), text)
    for query in [*(query for row in FOUND for query in row[3]), *(query for _, query in NOT_FOUND)]:
        found = Document.objects.filter(pk__in=engines.holding(parse_query(query)))
        assert {len(one.filename) - 1 for one in found} == {
            number for number, text in enumerate(texts) if finds(query, text)
        }, query


def digits(size):
    return st.text("0123456789", min_size=size, max_size=size)


def with_check_digits(body):
    return next((body + end for end in map("{:02}".format, range(100)) if is_taxpayer(body + end)), None)


TAXPAYERS = st.one_of(digits(9), digits(12)).map(with_check_digits).filter(bool)


@st.composite
def spaced(draw, number, joints):
    """The number in groups of three or more digits, which no amount or date has."""
    groups, rest = [], number
    while len(rest) > 6:
        size = draw(st.integers(3, min(12, len(rest) - 3)))
        groups, rest = [*groups, rest[:size], draw(st.sampled_from(joints))], rest[size:]
    return "".join(groups) + rest


@given(st.data(), st.one_of(TAXPAYERS, digits(44), digits(47), st.integers(10**6, 10**20).map(str)))
def test_any_grouping_finds_any_other(data, number):
    printed = data.draw(spaced(number, [" ", "  ", "-", " - ", "\n", "-\n", ".\n", " / ", "\xa0", "–"]))
    typed = data.draw(spaced(number, [" ", "-", " - ", ""]))
    assert finds(typed, f"Parcela 1,50 {printed} 15/03/2026 fim")
    assert bare("".join(marked(f"nº {printed} fim", typed))) == number


@given(st.integers(10, 10**9), st.integers(0, 6), st.integers(0, 6), st.sampled_from(["{}", "AP-{}/2024"]))
def test_any_padding_finds_any_other(number, printed, typed, mask):
    page, query = (mask.format("0" * zeros + str(number)) for zeros in (printed, typed))
    assert finds(query, f"Processo {page}.") or is_taxpayer(bare(query))


@given(TAXPAYERS, st.integers(3, 8), st.sampled_from([" ", "\n", " - "]), st.sampled_from(",."))
def test_two_amounts_never_make_a_taxpayer(number, cut, between, comma):
    amounts = [f"{part[:-2]}{comma}{part[-2:]}" for part in (number[:cut], number[cut:])]
    assert not finds(number, between.join(amounts))


@given(st.text("019 .,-/\n'´ʼaé@$*", max_size=40))
def test_what_was_found_before_is_still_found(text):
    """The printed words and the typed spellings stay as they were, and others only join them."""
    assert indexed_words(text).startswith(f" {' '.join(split_words(text))} ")
    for word in text.split():
        wanted = {split_words(word), split_words(without_number_marks(word))} - {()}
        if wanted and len(text.split()) <= MOST_TERMS:
            assert any(wanted <= set(term.spellings) for term in parse_query(text))
    for term in parse_query(text):
        assert holds_terms(indexed_words(text), [term]) and mark_terms(text, [term])


def test_a_table_of_integers_grows_little():
    lots = random.Random(0)
    table = "\n".join(" ".join(str(lots.randrange(1, 5000)) for _ in range(8)) for _ in range(200))
    printed, _, others = indexed_words(table).partition(RESPELLED)
    assert len(others.split()) < len(printed.split())


def test_at_the_limit_other_spellings_give_way_to_later_pages(arrive, search, monkeypatch):
    monkeypatch.setattr(engines, "MOST_CHARACTERS", 100)
    arrive(KEY, "derradeira")
    assert search("derradeira") == ["a.pdf"]


def test_the_snippet_is_of_the_page_with_the_whole_number(arrive, client):
    set_extra_text(arrive("dia 09", "às 09 horas, CPF 16899535009"), "16899535009")
    page = client.get("/documents/", {"q": "168 995 350 09"}).text
    assert "Page 2:" in page and "às 09 horas, CPF <mark>16899535009</mark>" in page


@pytest.mark.parametrize(
    ("person", "any_order"), [("Rui Sant'Anna", False), ("Sant’Anna Rui", True), ("168 995 350 09", False)]
)
def test_a_persons_documents_include_every_spelling(stored, person, any_order):
    one, other = stored("a"), stored("b")
    set_extra_text(one, "Rui Santanna, CPF 00016899535009")
    set_extra_text(other, "Rui Sant´Anna, CPF 168.995.\n350 - 09")
    set_extra_text(stored("c"), "Rui Santos 1.689,95 350,09")
    assert set(documents_mentioning(person_terms(person, any_order=any_order))) == {one, other}


def test_an_upgrade_respells_in_batches_and_holds_grow(stored, search, archivist, monkeypatch):
    monkeypatch.setattr(respelling, "BATCH", 2)
    documents = [stored(f"{number}.pdf") for number in range(5)]
    for document in documents:
        set_extra_text(document, "CPF 1689 9535 009")
    for model in (Passage, SearchEntry):
        model.objects.update(words=" cpf 1689 9535 009 ¦")
    hold = open_hold("Processo", by=archivist)
    assert (stand_for(hold, people=["168.995.350-09"], by=archivist), search("16899535009")) == (0, [])
    import_module("documents.migrations.0023_spellings").ask_for_spellings(apps, None)
    drain("ocr")
    assert len(search("16899535009")) == Document.objects.filter(held_by__hold=hold).count() == 5
    assert not Job.objects.filter(kind="respell").exists()


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("grouped-key", bare(KEY)),
        ("broken-cpf", "16899535009"),
        ("leading-zeros", "73052/2024"),
        ("compound", "para-brisa"),
        ("apostrophe", "santanna"),
    ],
)
def test_the_tricky_files_are_found_through_the_api(client, staff, shared_data, name, query):
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    file = ContentFile((shared_data / "tricky" / f"search-{name}-a.pdf").read_bytes(), "a.pdf")
    sent = client.post("/api/v1/documents", {"file": file}, headers=headers).json()
    drain("read")
    drain("ocr")
    found = client.get("/api/v1/documents", {"q": query}, headers=headers).json()["items"]
    assert [item["id"] for item in found] == [sent["id"]]
