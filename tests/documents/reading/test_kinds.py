import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from documents.reading import PAGED, Kind, has_paged_name, has_pages, is_taken, kind_of, read_file
from tests.documents.reading.photos import saved

DOT = Image.new("RGB", (8, 8))
MAIL = b"Received: from a\r\n by b\r\nFrom: ana@example.com\r\nSubject: Oi\r\n\r\n%PDF-1.4\n"
COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


@pytest.mark.parametrize(
    ("name", "head", "kind"),
    [
        ("a.pdf", saved(DOT, "JPEG", comment=b"%PDF-1.4"), Kind.JPEG),
        ("IMG_0001", saved(DOT, "PNG"), Kind.PNG),
        ("a.txt", saved(DOT, "TIFF"), Kind.TIFF),
        ("a.jpg", b"\0\0\0\x18ftypmif1\0\0\0\0mif1heic", Kind.HEIC),
        ("a.pdf.p7s", b"%PDF-1.4", Kind.PDF),
        ("a.pdf", MAIL, Kind.EML),
        ("1", b"From ana Mon Jan  1\n" + MAIL, Kind.EML),
        ("a.msg", MAIL, Kind.EML),
        ("a.eml", b"\r\n%x\r\n%PDF-1.4", Kind.EML),
        ("a.txt", MAIL, Kind.TEXT),
        ("a", COMPOUND + "__substg1.0_0037001F".encode("utf-16-le") + b"%PDF-", Kind.MSG),
        ("a", b"Content-Type: application/pdf\r\nContent-Length: 9\r\nDate: x\r\n\r\n%PDF-1.4", Kind.PDF),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_content_tells_the_kind_before_the_name(name, head, kind):
    assert kind_of(name, head) is kind
    assert is_taken(name, head)


@pytest.mark.parametrize("head", [b"", b"words", b"PK\x03\x04%PDF-", COMPOUND + b"%PDF-"], ids=len)
def test_other_files_are_not_taken(head):
    assert not is_taken("a.jpg", head)
    assert not has_pages(head)


def test_a_message_with_an_unencoded_pdf_has_no_pages():
    assert not has_pages(MAIL)


def test_a_name_alone_tells_what_may_have_pages():
    assert [has_paged_name(name) for name in ("a.JPG", "a.pdf.p7s", "a.docx", "png")] == [1, 1, 0, 0]


@pytest.mark.parametrize("format", ["WEBP", "GIF", "BMP", "AVIF"])
def test_other_images_are_refused_by_name(format):
    data = saved(DOT, format)
    assert not is_taken("a.jpg", data)
    assert read_file(data, kind_of("a.jpg", data)).problem == "unsupported_image"


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.sampled_from([b"", b"MII", b"0\x80", b"From: a\n", b"-----BEGIN CMS-----\n"]), st.binary())
def test_whatever_has_pages_is_taken_as_a_paged_kind(start, rest):
    head = start + rest
    assert has_pages(head) == (is_taken("file", head) and kind_of("file", head) in PAGED)
