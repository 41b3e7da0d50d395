import quopri

import pytest

from documents.reading import Kind, Problem
from documents.reading.client import read_properties
from documents.reading.result import UnreadableError
from documents.reading.unpaged import read_unpaged
from tests.documents.reading.letters import ODT, docx, paragraph

PAGE = "<html><style>p{}</style><p>Ofício nº 12</p><p>Comunicação de férias</p>"
MHT = (
    b'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\n'
    b"Content-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    + quopri.encodestring(PAGE.encode())
    + b"\r\n--b\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n\r\nAAAA\r\n--b--\r\n"
)
EMBEDDED = {
    "html": PAGE.encode(),
    "html from Windows": PAGE.encode("cp1252"),
    "mht": MHT,
    "text": "Ofício nº 12\r\nComunicação de férias".encode("utf-16"),
    "docx": docx(embedded=PAGE.encode()),
}


def texts(data):
    reading = read_unpaged(data, Kind.DOCX)
    return [line.text for line in reading.lines], [line.text for line in reading.left_out]


@pytest.mark.parametrize("form", EMBEDDED)
def test_embedded_text_stands_where_it_is_embedded(form):
    data = docx("Antes", embedded=EMBEDDED[form], after="Depois")
    assert texts(data) == (["Antes", "Ofício nº 12", "Comunicação de férias", "Depois"], [])


@pytest.mark.parametrize("target", ["/word/parte 1.dat", "../word/Parte%201.dat"])
def test_an_embedded_part_is_found_however_its_path_is_written(target):
    assert texts(docx(embedded=b"Carta", target=target))[0] == ["Carta"]


def test_a_link_to_something_outside_the_file_gives_nothing():
    assert texts(docx("Carta", embedded=b"x", target="../../elsewhere.html"))[0] == ["Carta"]


def test_embedded_rtf_is_a_gap_in_the_index():
    data = docx("Carta", embedded=rb"{\rtf1 Anexo}")
    assert texts(data)[0] == ["Carta"]
    assert read_properties(data, Kind.DOCX) == ([], False)


def test_embedding_has_a_depth():
    data = b"Carta"
    for _ in range(5):
        data = docx(embedded=data)
    with pytest.raises(UnreadableError, match=Problem.TOO_COMPLEX):
        texts(data)


def test_notes_follow_the_body_and_margins_are_kept_apart():
    margins = {
        "footer1": paragraph("Ouvidoria"),
        "header1": paragraph("Timbre"),
        "header2": paragraph("Timbre"),
    }
    data = docx("Carta", footnotes=paragraph("Nota"), **margins)
    assert texts(data) == texts(ODT) == (["Carta", "Nota"], ["Timbre", "Ouvidoria"])


def test_a_letter_that_is_all_in_its_header_has_text():
    assert texts(docx(header1=paragraph("Timbre"))) == (["Timbre"], [])


def test_a_damaged_footer_or_note_leaves_the_body_readable():
    assert texts(docx("Carta", footer1="<a", footnotes="<a")) == (["Carta"], [])
