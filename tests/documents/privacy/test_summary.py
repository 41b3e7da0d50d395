import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.redacted import Picture
from documents.privacy import Term, list_terms, summarise
from documents.reading.result import Line, Reading

SYLLABLES = st.lists(st.sampled_from(["kwa", "zu", "xia", "dro", "yel", "vok"]), min_size=3, max_size=4)
MADE_UP_NAMES = st.lists(SYLLABLES.map("".join), min_size=2, max_size=4).map(" ".join)


def reading(text="", **metadata):
    lines = tuple(Line(line, y=10.0 * row) for row, line in enumerate(text.split("\n")))
    return Reading(lines, tuple(metadata.items()))


def policy(name):
    text = f"APÓLICE DE SEGURO\nSegurado: {name} CPF: 123\nEntregue a {name} em mãos"
    return reading(text, Author=name, Title=f"apolice_{name.replace(' ', '_')}.doc")


@given(MADE_UP_NAMES, st.sampled_from([str.upper, str.title, str.lower]))
def test_changing_only_the_name_leaves_the_summary_identical(name, case):
    summary = summarise(policy(case(name)))
    assert summary == summarise(policy("João da Silva"))
    assert summary.text == "APÓLICE DE SEGURO\nSegurado: █ CPF: ___\nEntregue a █ em mãos"
    assert summary.metadata == (("Author", "█"), ("Title", "apolice_█.doc"))


def test_a_name_broken_across_lines_is_one_mask_on_its_first_line():
    summary = summarise(reading("Segurado: Maria da\nSilva\nPrado CPF 1\nVigência"))
    assert [(line.text, line.y) for line in summary.lines] == [
        ("Segurado: █", 0),
        ("CPF _", 20),
        ("Vigência", 30),
    ]


def test_pictures_are_passed_on():
    pictures = (Picture(1, 2, 3, (0, 0, 1, 1), "ab"),)
    assert summarise(Reading(pictures=pictures)).pictures == pictures


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("Author", "u123", "█"),
        ("Title", "ApoliceMariaSouza2.pdf", "Apolice█_.pdf"),
        ("Subject", "Proposta 77 2024-01-02T10:00:00Z", "Proposta __"),
        ("Producer", "iText 2.1.7 by Ana Lima, ana@example.com", "iText 2.1.7 by █, █"),
        ("Producer", "macOS Version 11.2.3 Quartz PDFContext", "macOS Version 11.2.3 Quartz PDFContext"),
        ("Creator", "Emissor 3.1 123.456.789-09", "Emissor 3.1 ___.___.___-__"),
    ],
)
def test_metadata_is_redacted(key, value, expected):
    assert summarise(reading(**{key: value})).metadata == ((key, expected),)


def test_dates_are_dropped_from_the_metadata():
    assert summarise(reading(CreationDate="D:20240102", Title="02/01/2024 10:30")).metadata == ()


def test_the_author_is_masked_in_the_text():
    assert summarise(reading("visto: oyelaran", Author="Xiadani Oyelaran")).text == "visto: █"


@pytest.mark.parametrize(
    "author", ["Administrator", "Aurora Seguros", "Porto Seguro", "Departamento Comercial"]
)
def test_an_author_that_is_no_person_leaves_the_wording_alone(author):
    assert summarise(reading(f"Fale com {author}", Author=author)).text == f"Fale com {author}"


def test_terms_are_listed_once_each_with_those_of_the_metadata():
    document = reading("Segurado: Ana\nLima\nPlaca ABC1D23 12\npor ANA LIMA, plano ouro", Author="jprado")
    assert list_terms(document, added=["Ouro"]) == [
        Term("Ana Lima", "name"),
        Term("ABC1D23", "plate"),
        Term("ouro", "term"),
        Term("jprado", "name"),
    ]


@pytest.mark.parametrize(
    "path", ["file:///C:/Users/{}/Temp/page.htm", "C:\\Users\\{}\\page.doc", "/home/{}/page"]
)
def test_a_home_folder_does_not_name_its_owner(path):
    summary = summarise(reading(path.format("zq.wrtz"), Title=path.format("zq.wrtz")))
    assert (summary.text, summary.metadata[0][1]) == (path.format("█"), path.format("█"))
