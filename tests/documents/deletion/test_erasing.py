import itertools
import random
import threading
import uuid
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.urls import reverse

from core.jobs import claim_next, drain, run_claim
from core.models import AuditEntry, Job
from documents import intake, jobs
from documents.deletion import leftovers
from documents.deletion.erasing import erase_documents
from documents.fields.models import Rule, Value
from documents.fulltext.index import open_entry
from documents.hooks import Way
from documents.inflow import jobs as inflow
from documents.inflow.jobs import receive_zip, zip_runs
from documents.inflow.watching import Watcher
from documents.intake import receive_document
from documents.models import BulkDecision, Document, Leftover
from documents.review import correct_class
from documents.search.actions import DECIDE
from documents.storage import files
from documents.storage.files import original_name, page_image, stored_bytes
from documents.storage.positions import page_words
from models_registry import versions
from models_registry.classes import ensure_class
from models_registry.models import ModelVersion, TrainingText
from models_registry.text.settings import Settings
from tests.documents.deletion.traces import CLASS, WORDS, plant, receipt, run_jobs, scan, zipped
from tests.factories import POLICY, sample_file, teach, upload, upload_bytes

pytestmark = pytest.mark.django_db(transaction=True)


def erase(*documents):
    return erase_documents([document.pk for document in documents], Way.ERASURE, by=None)


def everything_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/**/*"))


def test_no_trace_is_left(admin, storage_folder):
    planted = plant(admin)
    before = planted.traces()
    assert set(before) == {*WORDS, "bytes", "digest"}
    assert before["text"] >= {
        *("documents_extraction", "documents_passage", "documents_searchentry", "fields_rule", "derived"),
        *("models_registry_example", "models_registry_trainingtext"),
    }
    assert "documents_run" in before["file_name"]
    assert ("sqlite" in before["reason"]) == (connection.vendor == "sqlite")

    erased = erase(planted.document)

    assert (erased.gone, erased.kept) == ([planted.document.pk], {})
    assert planted.traces() == {}
    assert everything_in(storage_folder) == []
    entry = AuditEntry.objects.get(action="document_erased")
    assert (entry.subject, entry.details) == (str(planted.document.pk), {"way": "erasure"})
    run_jobs()
    assert not Job.objects.exists()
    assert upload_bytes(planted.data).status == "unknown"


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own")
def test_rows_that_sqlite_moved_between_pages_leave_no_copy():
    lots = random.Random(0)
    documents = [
        Document.objects.create(
            id=uuid.UUID(int=lots.getrandbits(128)),
            sha256=f"{n:064}",
            size=1,
            filename=lots.randbytes(8).hex(),
        )
        for n in range(400)
    ]
    for document in documents:
        open_entry(document)
    for document in lots.sample(documents, 300):
        Document.objects.filter(pk=document.pk).update(source_path="x" * lots.randrange(900))
    going = lots.sample(documents, 200)
    erase(*going)
    drain("read")
    assert scan({one.filename: one.filename.encode() for one in going}) == {}


def test_a_trained_model_keeps_no_word_of_one_document(admin):
    training = pytest.importorskip("models_registry.text.training")
    planted = plant(admin)
    own = TrainingText.objects.get().text
    assert WORDS["text"] in own
    texts = [own + f" {WORDS['text']}" * 3, *["recibo pagamento", "escritura terreno"] * 12]
    model = training.train(texts, [0, *[0, 1] * 12], Settings.small())
    versions.store_file(ModelVersion.objects.create(settings={}), model.to_bytes())
    erase(planted.document)
    assert scan({"shared": b"escritura terreno"}) == {"shared": {"models"}}
    assert planted.traces() == {}


def test_a_field_rule_goes_on_serving_without_the_erased_words(admin):
    planted, heir = plant(admin), upload_bytes(receipt(holder="segundo"))
    correct_class(heir, CLASS, by=admin)
    run_jobs()
    erase(planted.document)
    assert planted.traces() == {}
    assert Rule.objects.get().source == heir
    correct_class(upload_bytes(receipt(holder="terceiro")), CLASS, by=admin)
    run_jobs()
    assert sorted(Value.objects.values_list("value", flat=True)) == ["segundo", "terceiro"]


def test_a_kill_among_the_files_is_resumed_by_the_job(admin, monkeypatch):
    planted = plant(admin)

    def killed(sha256):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(leftovers, "delete_unused_original", killed)
        with pytest.raises(SystemExit):
            erase(planted.document)
    assert not Document.with_binned.exists()
    assert planted.traces()["bytes"] == {"originals"}
    drain("read")
    assert planted.traces() == {}


def test_a_kill_before_the_commit_loses_nothing():
    document = upload()
    with pytest.raises(SystemExit), transaction.atomic():
        erase(document)
        raise SystemExit
    run_jobs()
    assert Document.objects.get().extraction.reading
    assert default_storage.exists(original_name(document.sha256))


def test_what_is_protected_stays_and_what_is_gone_is_passed_over(protect):
    held, free = upload(seed=1), upload(seed=2)
    protect(held)
    erased = erase(held, free)
    assert (erased.gone, erased.kept) == ([free.pk], {held.pk: "Held against erasure."})
    assert (erase(free).gone, erase(free).kept) == ([], {})
    assert list(Document.objects.all()) == [held]
    assert default_storage.exists(original_name(held.sha256))


def test_bytes_uploaded_again_before_the_job_stay(monkeypatch):
    monkeypatch.setattr(leftovers, "_try_at_once", lambda: None)
    erase(upload())
    assert Leftover.objects.exists()
    again = upload()
    assert not Leftover.objects.exists()
    assert stored_bytes(original_name(again.sha256)) == sample_file().read()


def test_bytes_stay_when_the_files_are_cleared_during_their_upload(monkeypatch):
    monkeypatch.setattr(leftovers, "_try_at_once", lambda: None)
    erase(upload())

    def clear():
        leftovers.clear_leftovers()
        connection.close()

    other, record = threading.Thread(target=clear), intake.RECEIVED.record

    def clear_before_the_commit(*args):
        other.start()
        other.join(0.5)
        record(*args)

    monkeypatch.setattr(intake.RECEIVED, "record", clear_before_the_commit)
    again, _ = receive_document(sample_file(), by=None)
    other.join()
    assert not Leftover.objects.exists()
    assert default_storage.exists(original_name(again.sha256))


def test_bytes_cleared_just_before_the_upload_commits_are_stored_again(monkeypatch):
    def cleared_first(sha256):
        default_storage.delete(original_name(sha256))

    monkeypatch.setattr(intake, "lock_original", cleared_first)
    document, _ = receive_document(sample_file(), by=None)
    assert default_storage.exists(original_name(document.sha256))


@pytest.mark.parametrize("derive", [lambda one: page_image(one, 1, 160), lambda one: page_words(one, 1)])
def test_a_request_under_way_writes_no_file_back(derive, monkeypatch, storage_folder):
    document = upload()
    monkeypatch.setattr(files, "ContentFile", lambda data: erase(document) and ContentFile(data))
    with pytest.raises(FileNotFoundError):
        derive(document)
    assert everything_in(storage_folder) == []


def test_a_running_job_writes_no_row_back(monkeypatch):
    document, _ = receive_document(ContentFile(receipt(WORDS["text"]), "a.pdf"), by=None)
    classify = jobs.classify_all
    monkeypatch.setattr(jobs, "classify_all", lambda extracts: erase(document) and classify(extracts))
    run_claim(claim_next("read"))
    assert list(Job.objects.values_list("kind", flat=True)) == ["clear_erased"]
    assert scan({"text": WORDS["text"].encode()}) == {}


def test_its_jobs_go_and_a_bulk_decision_goes_on(admin):
    first, second = (receive_document(sample_file(seed=seed), by=None)[0] for seed in (1, 2))
    items = [[str(one.pk), 1, ensure_class(POLICY).pk] for one in (first, second)]
    DECIDE.enqueue(BulkDecision.objects.create(by=admin, items=items).pk)
    erase(first)
    assert not Job.objects.filter(subject=str(first.pk)).exists()
    assert str(first.pk) not in str(BulkDecision.objects.get().items)
    run_jobs()
    assert Document.objects.get().status == "confirmed"


def test_an_erased_example_no_longer_matches_and_what_it_accepted_stands():
    examples = teach(seeds=(900, 901))
    earlier = upload(seed=1)
    erase(*examples)
    assert upload(seed=2).reason == "empty_base"
    earlier.refresh_from_db()
    assert (earlier.status, earlier.template_class.path) == ("accepted", POLICY)


def test_a_waiting_zip_with_its_bytes_goes_and_another_stays(admin, storage_folder):
    document = upload()
    _same, other = (
        receive_zip(
            ContentFile(zipped({"a/b.pdf": sample_file(seed=seed).read()}), "a.zip"), by=admin, teach=True
        )
        for seed in (0, 1)
    )
    default_storage.save("zips/left-by-a-kill", ContentFile(b"PK"))
    erase(document)
    assert list(zip_runs()) == [other]
    assert everything_in(storage_folder) == [other.options["stored"]]


def test_a_zip_being_unpacked_reports_no_name_of_it(admin, client, monkeypatch):
    document, take = upload(), inflow._take

    def take_then_erase(*args):
        row = take(*args)
        erase(document)
        return row

    monkeypatch.setattr(inflow, "_take", take_then_erase)
    run = receive_zip(ContentFile(zipped({"zimbro.pdf": sample_file().read()}), "zimbro.zip"), by=admin)
    run_jobs()
    assert scan({"name": b"zimbro"}) == {}
    report = client.get(reverse("upload-zip-run", args=[run.pk])).json()
    assert report["rows"] == [{"path": "", "refusal": "It was since removed."}]


def test_the_watched_folder_loses_its_copies_and_keeps_the_rest(tmp_path):
    folder, data, other = tmp_path / "in", receipt("um"), receipt("dois")
    (folder / "maria").mkdir(parents=True)
    (folder / "maria/a.pdf").write_bytes(data)
    (folder / "b.pdf").write_bytes(other)
    (folder / "one.zip").write_bytes(zipped({"a.pdf": data}))
    (folder / "mixed.zip").write_bytes(zipped({"a.pdf": data, "photo.jpg": b"\xff\xd8"}))
    watcher = Watcher(folder, itertools.count(step=100).__next__)
    assert watcher.look() == {"_received": 3, "_refused": 1}
    erase(Document.objects.get(filename="a.pdf"))
    assert [path.name for path in (folder / "_received").iterdir()] == ["b.pdf"]
    with zipfile.ZipFile(folder / "_refused/mixed.zip") as mixed:
        assert {name: mixed.read(name) for name in mixed.namelist()} == {"photo.jpg": b"\xff\xd8"}
