import csv
import re

import pytest

from documents.reading import Problem, read_pdf, render_page, unlock_pdf
from tests.documents.reading.samples import opened

PROBLEMS = {
    "user-password-rc4-128.pdf": Problem.PASSWORD_NEEDED,
    "user-password-aes-256.pdf": Problem.PASSWORD_NEEDED,
    "scan-pt-ferj.pdf": Problem.NO_TEXT_LAYER,
    "scan-ccitt.pdf": Problem.NO_TEXT_LAYER,
    "scan-rotated-skewed.pdf": Problem.NO_TEXT_LAYER,
    "text-as-outlines.pdf": Problem.NO_TEXT_LAYER,
    "xfa-dynamic-a.pdf": Problem.XFA_FORM,
    "portfolio.pdf": Problem.PORTFOLIO,
    "no-tounicode-truetype.pdf": Problem.UNUSABLE_TEXT,
}


@pytest.fixture
def load(shared_data):
    return lambda name: (shared_data / "awkward" / name).read_bytes()


@pytest.fixture
def expectations(shared_data):
    with (shared_data / "awkward.tsv").open(encoding="utf-8") as table:
        return {row["file"]: row["expected"] for row in csv.DictReader(table, delimiter="\t")}


def test_only_the_expected_files_have_a_problem(load, expectations):
    assert {name: problem for name in expectations if (problem := read_pdf(load(name)).problem)} == PROBLEMS


def test_every_file_shows_its_text_and_a_preview(load, expectations):
    for name, expected in expectations.items():
        data = load(name)
        if password := re.search(r"password: (\w+);", expected):
            data = unlock_pdf(data, password[1])
        if "not extractable" not in expected:
            phrase = re.search(r'shows "(.*)"', expected)[1]
            assert phrase in read_pdf(data).text.replace("\n", " "), name
        assert opened(render_page(data, 1, 200)).width == 200, name


def test_a_rotated_twin_has_the_same_lines(load):
    assert read_pdf(load("rotated-90.pdf")).lines == read_pdf(load("not-rotated.pdf")).lines


def test_a_filled_form_adds_its_value_to_the_blank_one(load):
    blank = read_pdf(load("acroform-blank.pdf"))
    assert read_pdf(load("acroform-filled-acrobat.pdf")).text == blank.text + "\nfoo: Bar"


def test_metadata_is_decoded(load):
    assert ("Author", "微软用户") in read_pdf(load("utf16-metadata-chinese.pdf")).metadata
    assert "Comité de démolition" in dict(read_pdf(load("accented-metadata-french.pdf")).metadata)["Title"]
    assert read_pdf(load("no-metadata.pdf")).metadata == ()
