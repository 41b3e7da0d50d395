"""What follows a result runs in batches. Each document must end as it would have alone."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import batches
from core.jobs import claim_next, drain, run_claim
from core.models import Job
from core.tokens import issue_token
from documents.bundles.jobs import CHECK_BUNDLE
from documents.fields import values
from documents.fields.jobs import EXTRACT
from documents.fields.models import Value
from documents.fields.teaching import teach_field
from documents.intake import receive_document
from documents.listing import find_documents
from documents.models import Coverage, Document, Passage, SearchEntry
from documents.reading import client
from documents.samples import make_sample
from documents.storage.files import delete_unused_original
from tests.factories import POLICY, sample_file, teach

pytestmark = pytest.mark.django_db


def classified(*seeds, **options):
    documents = [receive_document(sample_file(POLICY, seed, **options), by=None)[0] for seed in seeds]
    run_claim(claim_next("read"))
    return documents


def claim_of(kind):
    Job.objects.exclude(kind=kind.name).delete()
    return claim_next(kind.queue)


def cpf(seed):
    return make_sample(POLICY, seed).values["cpf"]


@pytest.fixture
def taught():
    teach_field(teach(POLICY, (900, 901, 902))[0], "cpf", "cpf", cpf(900), by=None)
    drain("read")


def test_a_bundle_check_indexes_the_pages_as_the_index_job_would(monkeypatch):
    (alone,) = classified(1, pages=3)
    CHECK_BUNDLE.cancel(alone.pk)
    drain("ocr")
    indexed = Passage.objects.order_by("page").values_list("page", "text", "words")
    expected = list(indexed)
    SearchEntry.objects.all().delete()
    Document.objects.update(sha256="0" * 64)

    (checked,) = classified(1, pages=3)
    asked, run = [], client._pool.run
    monkeypatch.setattr(client._pool, "run", lambda name, *rest: asked.append(name) or run(name, *rest))
    drain("ocr")
    assert asked == ["read_sheets", "properties"]
    assert list(indexed.all()) == expected and len(expected) >= 3
    assert SearchEntry.objects.get(document=checked).coverage == Coverage.COMPLETE


@pytest.mark.parametrize("pages", [1, 2])
def test_a_document_that_goes_during_a_batch_costs_the_others_nothing(pages, monkeypatch, caplog):
    first, gone, last = classified(1, 2, 3, pages=pages)
    run = client._pool.run

    def erasing(*arguments):
        Document.objects.filter(pk=gone.pk).delete()
        delete_unused_original(gone.sha256)
        return run(*arguments)

    monkeypatch.setattr(client._pool, "run", erasing)
    drain("ocr")
    complete = SearchEntry.objects.filter(coverage=Coverage.COMPLETE)
    assert {entry.document for entry in complete} == {first, last}
    assert not caplog.records


def test_one_claim_gives_each_document_its_own_values(taught):
    documents = classified(1, 2, 3)
    claim = claim_of(EXTRACT)
    EXTRACT.cancel(documents[2].pk)
    run_claim(claim)
    read = Value.objects.filter(document__in=documents).values_list("document", "printed")
    assert dict(read) == {documents[0].pk: cpf(1), documents[1].pk: cpf(2)}
    assert list(find_documents({"q": cpf(2)})) == [documents[1]]


def test_a_batch_gives_way_to_an_upload(taught, monkeypatch):
    monkeypatch.setattr(batches, "LOOK_EVERY", 0)
    documents = classified(1, 2, 3)
    claim = claim_of(EXTRACT)
    receive_document(sample_file(POLICY, 4), by=None)
    run_claim(claim)
    assert Value.objects.filter(document__in=documents).count() == 1
    assert claim_next("read").job.kind == "read"
    drain("read")
    assert Value.objects.filter(document__in=documents).count() == 3


def test_a_batch_gives_way_to_an_upload_on_another_queue(monkeypatch):
    monkeypatch.setattr(batches, "LOOK_EVERY", 0)
    classified(1, 2, 3, pages=2)
    claim = claim_of(CHECK_BUNDLE)
    receive_document(sample_file(POLICY, 4), by=None)
    run_claim(claim)
    assert Job.objects.filter(kind=CHECK_BUNDLE.name, state=Job.State.WAITING).count() == 2


def test_a_new_upload_is_answered_as_it_is_fetched_with_fewer_queries(client, staff):
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    with CaptureQueriesContext(connection) as queries:
        answer = client.post("/api/v1/documents", {"file": sample_file()}, headers=headers).json()
    assert not [one for one in queries if any(t in one["sql"] for t in ("handover_", "fields_", "mail_"))]
    fetched = client.get(f"/api/v1/documents/{answer['id']}", headers=headers).json()
    assert answer == fetched | {"duplicate": False, "restored": False, "process": None}


def test_a_listener_for_one_document_hears_of_each_in_a_batch(taught, monkeypatch):
    monkeypatch.setattr(values, "AFTER_VALUES", [(heard := []).append])
    documents = classified(1, 2, 3)
    run_claim(claim_of(EXTRACT))
    assert set(heard) == set(documents)
