"""Each parser answers, or refuses with its own error."""

import datetime
from html.parser import HTMLParser

import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from core.dates import parse_date
from core.errors import RefusedError
from documents.inflow.manifests import read_manifest
from documents.reading import Kind, UnreadableError
from documents.reading.markup import html_lines
from documents.reading.unpaged import read_unpaged
from tests.security.parsers import DOCX, PARSERS, zipped

AWKWARD = [
    *"\x00\r\n\t\"';,|/\\<>&()*-.0²٣½ßİ\u0301\u202e\ufeff\ud800\U0001f600",
    *("9" * 5000, "<![", "<!--", "<?", "&#", "&#x110000;", "1e999", "sep="),
]
PIECES = st.binary(max_size=4) | st.sampled_from([text.encode(errors="surrogatepass") for text in AWKWARD])


@st.composite
def damaged(draw, seeds):
    data = draw(st.sampled_from(seeds))
    for piece in draw(st.lists(PIECES, min_size=1, max_size=4)):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + piece + data[start + draw(st.sampled_from([0, len(piece), 9, len(data)])) :]
    return data


@pytest.mark.parametrize("name", PARSERS)
def test_the_first_seed_is_good_input(name):
    parser = PARSERS[name]._replace(refusals=())
    parser.check(parser.seeds[0])


@pytest.mark.parametrize("name", PARSERS)
@given(data=st.data())
def test_damaged_input_is_read_or_refused(name, data):
    parser = PARSERS[name]
    parser.check(data.draw(damaged(parser.seeds)))


@pytest.mark.parametrize("opening", ["<a ", "<!--", "</", "<?", "<a b='"])
def test_markup_that_never_ends_is_searched_once(monkeypatch, opening):
    searches = []

    def counting(search):
        return lambda *args: searches.append(search) or search(*args)

    for name in ("parse_starttag", "parse_endtag", "parse_comment", "parse_pi"):
        monkeypatch.setattr(HTMLParser, name, counting(getattr(HTMLParser, name)))
    assert "Recibo" in html_lines(f"<p>Recibo</p>{opening * 500}")
    assert len(searches) < 10


def test_text_after_an_unclosed_comment_is_kept():
    assert html_lines("Ata<p><!-- x <p class=a>R&amp;D</p>") == ["Ata", "<!-- x ", "R&D", ""]


@pytest.mark.parametrize("text", ["2025/03/01", "1 Mar 2025", "01-mar.-2025", "1º de Março de 2025"])
def test_dates_as_spreadsheets_write_them(text):
    assert parse_date(text) == datetime.date(2025, 3, 1)


@pytest.mark.parametrize("text", ["46022", "1 ma 2025", "1 marte 2025", "30 fev 2025", "1 mar 25"])
def test_a_doubtful_date_is_refused(text):
    with pytest.raises(RefusedError, match="is not a date"):
        parse_date(text)


def test_a_no_break_space_makes_no_second_unit():
    manifest = read_manifest(ContentFile("file,unit\na.pdf,São\xa0Paulo".encode(), "manifest.csv"))
    assert manifest.rows[0][2].unit == "São Paulo"


@pytest.mark.parametrize("fault", ["password", "bzip2", "encoding"])
def test_an_office_file_that_cannot_be_opened_is_refused(fault):
    declaration = '<?xml version="1.0" encoding="none"?>' * (fault == "encoding")
    data = bytearray(zipped({"content.xml": declaration + DOCX}))
    place, value = {"password": (8, 1), "bzip2": (10, 12), "encoding": (8, 0)}[fault]
    data[data.rindex(b"PK\x01\x02") + place] = value
    with pytest.raises(UnreadableError, match="wrong_content"):
        read_unpaged(bytes(data), Kind.ODT)
