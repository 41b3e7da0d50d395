import base64
from contextlib import suppress

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.reading import Kind, Problem, UnreadableError, as_pdf, kind_of, read_file
from documents.reading.envelopes import enveloped_pdf
from tests.documents.reading.envelopes import encrypted, identity, signed, streamed
from tests.documents.reading.samples import pages

PDF = pages("Apólice")
SMIME = b"MIME-Version: 1.0\r\nContent-Type: application/x-pkcs7-mime;\r\n name=a.p7m\r\n\r\n"
FORMS = {
    "der": lambda: signed(PDF),
    "streamed": lambda: streamed(PDF, 100),
    "pem": lambda: signed(PDF, Encoding.PEM),
    "pem from Notepad": lambda: b"\xef\xbb\xbf" + signed(PDF, Encoding.PEM).replace(b"\n", b"\r\n"),
    "base64": lambda: base64.b64encode(signed(PDF)).rstrip(b"="),
    "s/mime": lambda: SMIME + base64.encodebytes(streamed(PDF)),
    "signed thrice": lambda: signed(signed(streamed(PDF), Encoding.PEM)),
    "padded": lambda: signed(PDF) + bytes(100),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_pdf_comes_out_byte_for_byte(form):
    data = FORMS[form]()
    assert kind_of("apolice.pdf", data) is Kind.ENVELOPE
    assert as_pdf(data) == PDF


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: signed(PDF, detached=True), Problem.DETACHED_SIGNATURE),
        (lambda: encrypted(PDF), Problem.ENCRYPTED_ENVELOPE),
        (lambda: signed(encrypted(PDF, Encoding.SMIME)), Problem.ENCRYPTED_ENVELOPE),
        (lambda: signed(b"<nota/>"), Problem.ENVELOPE_WITHOUT_PDF),
        (lambda: signed(b"PK\x03\x04" + PDF), Problem.ENVELOPE_WITHOUT_PDF),
        (lambda: pkcs7.serialize_certificates([identity()[0]], Encoding.DER), Problem.ENVELOPE_WITHOUT_PDF),
        (lambda: streamed(PDF)[:-200], Problem.DAMAGED_ENVELOPE),
        (lambda: signed(PDF[:300]), Problem.DAMAGED),
    ],
)
def test_an_envelope_that_gives_no_pdf_says_why(make, problem):
    assert read_file(make(), Kind.ENVELOPE).problem is problem


def test_envelopes_within_envelopes_end_at_ten():
    data = PDF
    for _ in range(10):
        data = streamed(data)
    assert as_pdf(data) == PDF
    assert read_file(streamed(data), Kind.ENVELOPE).problem is Problem.TOO_COMPLEX


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.binary(max_size=400), st.integers(1, 500), st.integers(0, 80), st.binary(max_size=3))
def test_any_content_survives_and_any_damage_is_a_refusal(content, size, at, junk):
    data = streamed(pdf := b"%PDF-" + content, size)
    assert enveloped_pdf(data) == pdf
    with suppress(UnreadableError):
        assert enveloped_pdf(data[:at] + junk + data[at + 1 :]).startswith(b"%PDF-")
