import io
from difflib import SequenceMatcher

import pytest
from pypdf import PdfReader

from documents.samples import TEMPLATES, make_sample, text_pdf

POLICY = "aurora/apolice-auto/v1"


def read(data):
    return PdfReader(io.BytesIO(data))


def text_of(data):
    return "\n".join(page.extract_text() for page in read(data).pages)


def placed_text(data):
    pieces = []
    for page in read(data).pages:
        page.extract_text(
            visitor_text=lambda text, _, matrix, *__: pieces.append((text.strip(), *matrix[4:]))
        )
    return [piece for piece in pieces if piece[0]]


def test_equal_arguments_give_equal_bytes_and_another_seed_gives_others():
    assert make_sample(POLICY, 3) == make_sample(POLICY, 3)
    assert make_sample(POLICY, 3).data != make_sample(POLICY, 4).data


@pytest.mark.parametrize("path", TEMPLATES)
def test_a_sample_prints_its_values_date_and_issuer_and_says_it_is_fictitious(path):
    sample = make_sample(path, 1)
    text = text_of(sample.data)

    assert {"numero", "segurado", "cpf"} <= sample.values.keys()
    assert [value for value in sample.values.values() if value not in text] == []
    assert sample.values["emissao"] == f"{sample.date:%d/%m/%Y}"
    assert TEMPLATES[path].names[0] in text
    assert "Documento fictício" in text
    assert len(read(sample.data).pages) in (1, 2)


@pytest.mark.parametrize("path", TEMPLATES)
def test_a_planted_name_moves_and_changes_no_other_text(path):
    name = "Maria da Conceição Albuquerque Vasconcelos de Figueiredo Wanderley"
    short, long = make_sample(path, name="Rui Paz"), make_sample(path, name=name)

    assert long.values == short.values | {"segurado": name}
    assert placed_text(long.data) == [
        (text.replace("Rui Paz", name), x, y) for text, x, y in placed_text(short.data)
    ]


def test_a_planted_name_is_in_the_text_and_the_metadata():
    data = make_sample(POLICY, name="Zuleica Brandão").data

    assert "Nome: Zuleica Brandão" in text_of(data)
    assert read(data).metadata.author == "Zuleica Brandão"
    assert read(data).metadata.title == "Apólice de seguro de automóvel - Zuleica Brandão"


@pytest.mark.parametrize("path", [POLICY, "boreal/apolice-residencial/v1"])
@pytest.mark.parametrize("pages", [1, 2, 7])
def test_pages_sets_the_length(path, pages):
    assert len(read(make_sample(path, pages=pages).data).pages) == pages


@pytest.mark.parametrize(
    ("path", "twin"), [(POLICY, "aurora/apolice-auto/v2"), ("aurora/boleto/v1", "boreal/boleto/v1")]
)
def test_a_twin_is_the_closest_other_template(path, twin):
    words = {other: text_of(make_sample(other).data).split() for other in TEMPLATES}
    own = words.pop(path)

    assert max(words, key=lambda other: SequenceMatcher(None, own, words[other]).ratio()) == twin


def test_bad_arguments_are_explained():
    with pytest.raises(ValueError, match="no sample template 'acme'"):
        make_sample("acme")
    with pytest.raises(ValueError, match="at least one page"):
        make_sample(POLICY, pages=0)
    with pytest.raises(ValueError, match="Unknown PDF metadata 'colour'"):
        text_pdf([], colour="red")


def test_text_pdf_holds_its_lines_on_one_page_with_its_metadata():
    lines = ["Ata da reunião"] * 120
    data = text_pdf(lines, author="Rui Paz", Title="Ata")

    assert text_of(data).splitlines() == lines
    assert len(read(data).pages) == 1
    assert min(y for _, _, y in placed_text(data)) > 0
    assert (read(data).metadata.author, read(data).metadata.title) == ("Rui Paz", "Ata")
