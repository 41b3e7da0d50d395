import io

import pypdf
import pytest

from documents.reading import Problem, UnreadableError, read_pdf, render_page, unlock_pdf
from documents.reading.opening import open_document
from tests.documents.reading.samples import edited, pages


def _without_pages(password=None):
    writer, output = pypdf.PdfWriter(), io.BytesIO()
    if password:
        writer.encrypt(password)
    writer.write(output)
    return output.getvalue()


LOCKED = edited(pages("Apólice"), lambda writer: writer.encrypt("segredo"))


def test_a_pdf_without_pages_is_damaged_after_a_locked_one():
    assert read_pdf(LOCKED).problem is Problem.PASSWORD_NEEDED
    assert read_pdf(_without_pages()).problem is Problem.DAMAGED


@pytest.mark.parametrize(
    "act",
    [lambda data: render_page(data, 1, 100), lambda data: unlock_pdf(data, "outra")],
    ids=["draw", "unlock"],
)
def test_no_operation_gives_a_file_the_fault_of_the_one_before(act):
    with pytest.raises(UnreadableError, match=Problem.PASSWORD_NEEDED):
        act(LOCKED)
    with pytest.raises(UnreadableError, match=Problem.DAMAGED):
        act(edited(pages("Apólice"), lambda writer: writer.remove_page(0)))


def test_the_right_password_is_not_asked_for_again_when_there_are_no_pages():
    data = _without_pages("segredo")
    assert read_pdf(data).problem is Problem.PASSWORD_NEEDED
    assert read_pdf(data, "segredo").problem is Problem.DAMAGED


def test_a_password_that_cannot_be_encoded_is_a_wrong_one():
    with pytest.raises(UnreadableError, match=Problem.PASSWORD_NEEDED), open_document(LOCKED, "\ud800"):
        pass
