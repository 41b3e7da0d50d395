from django.core.files.base import ContentFile

from documents.conflicts.settling import settle_conflict
from documents.disputes.describing import describe_conflict
from documents.disputes.models import Conflict
from documents.disputes.standing import open_conflicts
from documents.inflow.folders import learn_document
from documents.intake import Details
from documents.review import correct_class
from tests.documents.conflicts.invoices import is_held, shown
from tests.factories import upload_bytes


def test_a_mislabelled_invoice_does_not_overrule_a_correction(shared_data, staff):
    def read(issuer, number):
        return (shared_data / "layouts" / f"{issuer}--invoice" / f"Invoice-{number}.pdf").read_bytes()

    for number in (1, 113, 129):
        learn_document(ContentFile(read("robopro", number), "robopro.pdf"), "robopro", Details(), by=None)
    example = upload_bytes(read("leon-petrou", 1))
    correct_class(example, "robopro", by=staff)
    noticed, filed = (upload_bytes(read("leon-petrou", number)) for number in (113, 129))
    assert shown(noticed) == shown(filed) == ("accepted", "robopro")
    correct_class(noticed, "leon", by=staff)
    later, conflict = upload_bytes(read("leon-petrou", 16)), open_conflicts().get()
    assert is_held(later)
    assert is_held(filed)
    assert [party.document for party in describe_conflict(conflict).examples] == [example]
    assert shown(upload_bytes(read("robopro", 16))) == ("accepted", "robopro")
    settle_conflict(conflict, Conflict.Answer.MOVE, by=staff)
    assert shown(later) == shown(filed) == ("accepted", "leon")
