import io

import pypdfium2 as pdfium
import pytest

from core.jobs import drain
from documents.fields.tables.grids import public_tables
from documents.review import correct_class
from tests.documents.fields.tables.statements import HEADINGS, column, give, lines, statement, table_pdf
from tests.factories import upload_bytes
from tests.support import program

pytestmark = [pytest.mark.django_db, pytest.mark.long]


def test_a_scan_gets_its_rows_once_it_has_been_recognised():
    program("tesseract")
    give(statement(1))
    page, file = pdfium.PdfDocument(table_pdf("Extrato de comissões", HEADINGS, lines(2)))[0], io.BytesIO()
    page.render(scale=300 / 72, grayscale=True).to_pil().save(file, "PDF", resolution=300)
    document = upload_bytes(file.getvalue())
    correct_class(document, "acme/extrato", by=None)
    drain("read")
    assert public_tables(document) == {}
    while drain("ocr") + drain("read"):
        pass
    assert column(document, "vencimento") == ["2025-04-13", "2025-04-14", "2025-04-15"]
    assert column(document) == ["2100.50", "2101.50", "2102.50"]
