import io

import pytest
from pypdf import PdfWriter

from core.errors import RefusedError
from core.jobs import drain
from documents.bundles.detection import propose_starts
from documents.bundles.sheets import Sheet
from documents.bundles.splitting import dismiss_bundle, split_bundle, suspected_bundles
from documents.models import Document
from documents.reading import Line, Reading
from documents.review import correct_class
from documents.reviewing.queue import waiting_documents
from documents.samples import make_sample
from documents.storage.files import readable_bytes
from models_registry.layout.match import Match, Verdict
from models_registry.models import Example
from tests.factories import HOME, POLICY, teach, upload_bytes


def joined():
    writer, output, starts = PdfWriter(), io.BytesIO(), []
    for path in (POLICY, HOME):
        starts.append(len(writer.pages) + 1)
        writer.append(io.BytesIO(make_sample(path, 1).data))
    writer.write(output)
    return output.getvalue(), starts


@pytest.mark.parametrize(
    ("footers", "starts"),
    [
        (["Página 1 de 2", "Página 2 de 2", "Página 1 de 1"], [1, 3]),
        (["Page 1 of 3", "Page 2 of 3", "Page 3 of 3"], []),
        (["", "1", "2"], []),
        (["", "", ""], []),
    ],
)
def test_numbering_and_not_a_repeated_letterhead_begins_a_document(footers, starts):
    sheets = [Sheet((595, 842), Reading((Line("Aurora Seguros"), Line(text, y=800)))) for text in footers]
    assert propose_starts(sheets, lambda _summary: (Match(Verdict.EMPTY_BASE), 0)) == starts


def test_a_bundle_is_flagged_until_it_is_dismissed(staff):
    teach(POLICY, (2, 3)), teach(HOME, (2, 3))
    data, starts = joined()
    document = upload_bytes(data)
    drain("ocr")
    assert list(suspected_bundles().values_list("bundle_starts", flat=True)) == [starts]
    dismiss_bundle(document, by=staff)
    correct_class(document, POLICY, by=staff)
    drain("ocr")
    assert not suspected_bundles().exists()


def test_splitting_makes_each_part_once_and_sets_the_original_aside(staff):
    teach(POLICY, (2, 3)), teach(HOME, (2, 3))
    data, starts = joined()
    document = upload_bytes(data)
    Document.objects.filter(pk=document.pk).update(unit="Matriz", source_path="a/b.pdf")
    correct_class(document, "wrong", by=staff)
    assert split_bundle(document, starts, by=staff) == split_bundle(document, starts, by=staff)
    drain("read")
    parts = document.parts.order_by("uploaded_at").values_list("template_class__path", "unit", "source_path")
    assert list(parts) == [(POLICY, "Matriz", "a/b.pdf"), (HOME, "Matriz", "a/b.pdf")]
    assert readable_bytes(document) == data
    assert document not in [*waiting_documents(), *suspected_bundles()]
    assert not Example.objects.filter(document_id=document.pk).exists()


@pytest.mark.parametrize("starts", [[], [1], [0, 2], [99]])
def test_ranges_outside_the_file_are_refused(staff, starts):
    with pytest.raises(RefusedError, match="first page"):
        split_bundle(upload_bytes(joined()[0]), starts, by=staff)
