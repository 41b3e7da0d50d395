import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.base import ContentFile
from django.db import OperationalError, connection

from core.errors import RefusedError, TooLargeError
from core.jobs import drain
from documents import intake
from documents.intake import Details, receive_document, retry_document
from documents.models import Document
from documents.review import correct_class
from tests.factories import POLICY, sample_file, upload

pytestmark = pytest.mark.django_db


def stored_files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def in_threads(tasks):
    def run(task):
        try:
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(run, tasks))


def test_a_document_keeps_its_details_and_no_date_is_invented():
    details = Details("2020/a.pdf", "X-1", "Matriz", datetime.date(2020, 2, 29))
    described, _ = receive_document(sample_file(seed=1), details, by=None)
    bare, _ = receive_document(sample_file(seed=2), by=None)
    described.refresh_from_db()
    assert Details(described.source_path, described.external_id, described.unit, described.date) == details
    assert bare.date is None


def test_a_duplicate_fills_blank_details_and_overwrites_none():
    receive_document(sample_file(), Details(unit="Matriz"), by=None)
    document, duplicate = receive_document(sample_file(), Details(unit="Filial", external_id="7"), by=None)
    assert (duplicate, document.unit, document.external_id) == (True, "Matriz", "7")


@pytest.mark.django_db(transaction=True)
def test_the_same_bytes_at_the_same_moment_are_one_document(storage_folder):
    files = [sample_file() for _ in range(8)]
    answers = in_threads([lambda file=file: receive_document(file, by=None) for file in files])
    assert sorted(duplicate for _, duplicate in answers) == [False] + [True] * 7
    assert (Document.objects.count(), len(stored_files(storage_folder))) == (1, 1)


@pytest.mark.django_db(transaction=True)
def test_fifty_uploads_while_reviews_are_saved_meet_no_lock_error():
    tasks = [lambda n=n: receive_document(ContentFile(b"%d" % n, "a.pdf"), by=None) for n in range(50)]
    for seed in range(10):
        document = upload(seed=seed)
        tasks.insert(seed * 5, lambda document=document: correct_class(document, POLICY, by=None))
    in_threads(tasks)
    assert (Document.objects.count(), Document.objects.filter(status="confirmed").count()) == (60, 10)


def test_a_failed_commit_leaves_no_file(monkeypatch, storage_folder):
    def fail(*args):
        raise OperationalError

    monkeypatch.setattr(intake.RECEIVED, "record", fail)
    with pytest.raises(OperationalError):
        receive_document(sample_file(), by=None)
    assert (Document.objects.count(), stored_files(storage_folder)) == (0, [])


def test_a_storage_that_cannot_be_written_acknowledges_nothing(storage_folder):
    storage_folder.write_text("not a folder")
    with pytest.raises(RefusedError, match="could not be stored"):
        receive_document(sample_file(), by=None)
    assert not Document.objects.exists()


def test_a_file_over_the_limit_is_refused(settings):
    settings.MAX_UPLOAD_BYTES = 2**20
    with pytest.raises(TooLargeError, match="1 MB"):
        receive_document(ContentFile(bytes(2**20 + 1), "big.pdf"), by=None)


def test_an_overlong_detail_is_refused_by_name():
    with pytest.raises(RefusedError, match="external id"):
        receive_document(sample_file(), Details(external_id="x" * 201), by=None)


def test_bad_files_get_a_reason_each_and_the_good_one_proceeds():
    good = sample_file().read()
    files = {"empty": b"", "half": good[: len(good) // 2], "photo": b"\xff\xd8\xff\xe0JFIF", "good": good}
    for name, data in files.items():
        receive_document(ContentFile(data, name), by=None)
    drain("read")
    assert dict(Document.objects.values_list("filename", "reason")) == {
        "empty": "empty_file",
        "half": "damaged",
        "photo": "damaged_image",
        "good": "empty_base",
    }


def test_a_document_whose_job_keeps_failing_says_so_and_can_be_retried(monkeypatch, storage_folder):
    monkeypatch.setattr("core.jobs.RETRY_DELAY", datetime.timedelta())
    document, _ = receive_document(sample_file(), by=None)
    (original,) = stored_files(storage_folder)
    moved = original.rename(original.with_suffix(".away"))
    drain("read")
    document.refresh_from_db()
    assert (document.status, document.reason) == ("unreadable", "processing_failed")
    moved.rename(original)
    retry_document(document)
    drain("read")
    document.refresh_from_db()
    assert document.status == "unknown"
