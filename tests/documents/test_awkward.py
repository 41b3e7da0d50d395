"""What a user sees for ordinary PDFs that trip readers."""

import pytest

from core.errors import RefusedError
from core.jobs import drain
from documents.intake import unlock_document
from documents.review import correct_class
from documents.storage.downloads import original_response
from documents.teaching import stored_reading
from tests.factories import upload_bytes

pytestmark = pytest.mark.django_db


@pytest.fixture
def awkward(shared_data):
    return lambda name: (shared_data / "awkward" / f"{name}.pdf").read_bytes()


@pytest.mark.parametrize(
    ("taught", "twin"), [("not-rotated", "rotated-90"), ("acroform-blank", "acroform-filled-acrobat")]
)
def test_twins_are_the_same_template(awkward, taught, twin):
    correct_class(upload_bytes(awkward("pdfa-1")), "other", by=None)
    correct_class(upload_bytes(awkward(taught)), "twins", by=None)
    assert upload_bytes(awkward(twin)).template_class.path == "twins"


@pytest.mark.parametrize("name", ["xfa-dynamic-a", "portfolio"])
def test_a_stock_page_is_never_enrolled(awkward, name):
    document = upload_bytes(awkward(name))
    assert document.status == "unreadable"
    assert not correct_class(document, "x", by=None).enrolled


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("no-tounicode-truetype", "awaiting_ocr"),
        ("scan-ccitt", "awaiting_ocr"),
        ("text-as-outlines", "awaiting_ocr"),
        ("scan-with-ocr-layer", "empty_base"),
    ],
)
def test_only_a_pdf_without_usable_text_waits_for_ocr(awkward, name, reason):
    assert upload_bytes(awkward(name)).reason == reason


def test_a_signed_pdf_downloads_byte_for_byte(awkward):
    data = awkward("signed-twice")
    assert original_response(upload_bytes(data)).getvalue() == data


def test_a_locked_pdf_waits_for_its_password(awkward, staff):
    data = awkward("user-password-aes-256")
    document = upload_bytes(data)
    assert document.reason == "password_needed"
    with pytest.raises(RefusedError, match="does not open"):
        unlock_document(document, "wrong", by=staff)
    unlock_document(document, "foo", by=staff)
    drain("read")
    assert "pdf encryption test" in stored_reading(document).text
    assert original_response(document).getvalue() == data
