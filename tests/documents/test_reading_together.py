"""Waiting documents are read in groups. Each must end as it would have alone."""

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from core.jobs import claim_next, drain, run_claim
from core.models import Job
from documents import jobs
from documents.intake import receive_document
from documents.models import Document, Prediction
from documents.reading import Kind, client, read_file
from documents.retention.decisions import approve_class_rule
from documents.retention.models import Record
from documents.samples import make_sample
from documents.storage.files import original_name
from models_registry.classes import ensure_class
from tests.documents.retention.records import make_rule
from tests.factories import HOME, POLICY, sample_file, teach

pytestmark = pytest.mark.django_db


def store(*files):
    return [receive_document(file, by=None)[0] for file in files]


def statuses(documents):
    return [Document.objects.get(pk=document.pk).status for document in documents]


@pytest.fixture
def policies():
    teach(POLICY, (900, 901, 902))
    drain("read")
    return store(*(sample_file(POLICY, seed) for seed in range(4)))


def test_one_claim_gives_each_document_its_own_result_and_follow_up(policies):
    approve_class_rule(ensure_class("aurora"), make_rule(), by=None)
    approve_class_rule(ensure_class(POLICY), nearest := make_rule(), by=None)
    others = store(sample_file(HOME), ContentFile(b"%PDF-1.7 cut", "cut.pdf"))
    run_claim(claim_next("read"))
    assert statuses(policies + others) == ["accepted"] * 4 + ["unknown", "unreadable"]
    assert Prediction.objects.count() == 6
    assert [Record.objects.get(pk=d.pk).rule for d in policies + others] == [nearest] * 4 + [None] * 2
    indexed = set(Job.objects.filter(kind="index").values_list("subject", flat=True))
    assert indexed >= {str(document.pk) for document in [*policies, others[0]]}


def test_a_missing_file_holds_up_no_other_document(policies):
    default_storage.delete(original_name(policies[1].sha256))
    drain("read")
    assert statuses(policies) == ["accepted", "queued", "accepted", "accepted"]


def test_a_job_that_was_taken_away_stores_nothing_and_the_others_do(policies):
    claim = claim_next("read")
    jobs.READ.cancel(policies[0].pk)
    run_claim(claim)
    assert statuses(policies) == ["queued", "accepted", "accepted", "accepted"]


def test_after_a_slow_file_the_rest_go_back_untried(policies, monkeypatch):
    monkeypatch.setattr(jobs, "READ_SECONDS", 0)
    run_claim(claim_next("read"))
    assert statuses(policies) == ["accepted", "queued", "queued", "queued"]
    assert set(Job.objects.filter(kind="read").values_list("state", "attempts")) == {("waiting", 0)}


def test_a_group_costs_few_queries_more_than_its_documents(policies, django_assert_max_num_queries):
    store(*(sample_file(POLICY, seed) for seed in range(4, 20)))
    with django_assert_max_num_queries(71):
        run_claim(claim_next("read"))
    assert not Document.objects.filter(status="queued").exists()


@pytest.mark.parametrize("change", [lambda data: data, lambda data: b"junk" + data, lambda data: data[:900]])
def test_a_file_read_in_place_gives_the_same_reading(tmp_path, monkeypatch, change):
    monkeypatch.setattr(client, "IN_PLACE_FROM_BYTES", 1)
    (path := tmp_path / "ap\udce9lice.pdf").write_bytes(data := change(make_sample(POLICY).data))
    assert read_file(path, Kind.PDF) == read_file(data, Kind.PDF)
