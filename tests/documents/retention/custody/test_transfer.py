"""Bags for another archive, and the ZIP of a search, when the storage or the selection changes under them."""

import csv
import io
import os
import tempfile
import uuid
import zipfile
from pathlib import Path
from unittest.mock import Mock

import bagit
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages
from django.urls import reverse
from hypothesis import example, given
from hypothesis import strategies as st

from core.models import AuditEntry
from core.zipping import Member, zip_response
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.models import Document
from documents.retention.custody.holds import place_hold, release_hold
from documents.retention.custody.transfer import payload_path
from documents.search import originals
from documents.storage.files import original_name
from tests.buckets import s3_server
from tests.deployment.test_bucket import IMPATIENT, options_for
from tests.documents.deletion.traces import zipped
from tests.documents.retention.records import make_record

both = pytest.mark.parametrize("kind", ["bag", "zip"])


@pytest.fixture
def hold(db):
    """The selection: a hold on three records."""
    return place_hold([make_record(name=f"nota {n}.txt").pk for n in range(3)], "Processo", by=None)


@pytest.fixture
def ask(client, admin):
    client.force_login(admin)

    def download(kind="bag"):
        if kind == "bag":
            return client.get(reverse("due-export", args=["zip"]), {"view": "held"})
        return client.post(reverse("selection-export", args=["zip"]), {"all": "1"})

    return download


def valid_bag(data, folder):
    """The rows of its metadata, which must name exactly its files."""
    zipfile.ZipFile(io.BytesIO(data)).extractall(folder / "bag")
    bag = bagit.Bag(str(next((folder / "bag").iterdir())))
    bag.validate()
    with Path(bag.path, "metadata.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sorted(row["Path"] for row in rows) == sorted(bag.payload_files())
    return rows


def assert_cut(pieces, first=b""):
    received = io.BytesIO()
    received.write(first)
    with pytest.raises(OSError) as failure:
        received.writelines(pieces)
    assert not zipfile.is_zipfile(received)
    assert "nota" not in str(failure.value)


def entries(action):
    return list(AuditEntry.objects.filter(action=action).values_list("details", flat=True))


def unsent(kind="bag"):
    return Document.objects.order_by("pk" if kind == "bag" else "-uploaded_at").last()


def spoil(document, fault):
    path = Path(default_storage.path(original_name(document.sha256)))
    path.unlink() if fault == "missing" else path.write_bytes(b"x" * document.size)


def test_awkward_names_give_a_valid_bag_that_is_audited_once_it_is_whole(ask, tmp_path):
    names = [
        "Apólice 100%.txt",
        "a%0Ab.txt",
        "linha\r\nnova.txt",
        " R$ 5 $PATH.txt",
        "fim\xa0.",
        "c\u0327.txt",
    ]
    documents = [make_record() for _ in names]
    for document, name in zip(documents, names, strict=True):
        Document.objects.filter(pk=document.pk).update(filename=name)
    place_hold([document.pk for document in documents], "Processo", by=None)
    response = ask()
    assert entries("documents_exported") == entries("document_zipped") == []
    assert sorted(row["File"] for row in valid_bag(response.getvalue(), tmp_path)) == sorted(names)
    assert entries("documents_exported") == [{"format": "bagit", "documents": 6}]
    assert len(entries("document_zipped")) == 6


@given(st.text(max_size=255) | st.text("%0AD$HOME{}~*#.\\ \n\xa0\u2003é", max_size=20))
@example("a" * 149 + " b")
def test_any_name_passes_the_validator(name):
    path = payload_path(Document(pk=uuid.UUID(int=1), filename=name))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, path).parent.mkdir(parents=True)
        Path(folder, path).touch()
        Path(folder, "bagit.txt").write_text("BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
        Path(folder, "manifest-md5.txt").write_text(f"d41d8cd98f00b204e9800998ecf8427e  {path}\n")
        assert bagit.Bag(folder).is_valid()


def test_an_empty_selection_is_refused(ask):
    response = ask()
    assert (response.status_code, "no documents to download" in response.text) == (422, True)
    assert (ask("zip").status_code, entries("documents_exported")) == (302, [])


@both
@pytest.mark.parametrize("outage", ["unmounted", "not a folder"])
def test_an_outage_is_a_503_and_no_export(hold, ask, storage_folder, kind, outage):
    storage_folder.rename(storage_folder.with_name("away"))
    storage_folder.mkdir() if outage == "unmounted" else storage_folder.touch()
    response = ask(kind)
    assert (response.status_code, "cannot be reached" in response.text) == (503, True)
    assert entries("documents_exported") == entries("document_zipped") == []


def test_a_bag_that_was_copied_ahead_is_whole_despite_an_outage(hold, ask, storage_folder, tmp_path):
    response = ask()
    storage_folder.rename(storage_folder.with_name("away"))
    assert len(valid_bag(response.getvalue(), tmp_path)) == 3


@both
def test_an_outage_half_way_through_the_check_is_a_503(hold, ask, monkeypatch, kind):
    failing = Mock(side_effect=[default_storage.open(original_name(unsent().sha256)), TimeoutError()])
    monkeypatch.setattr(type(storages["default"]), "open", failing)
    assert (ask(kind).status_code, entries("document_zipped")) == (503, [])


@both
def test_an_outage_midway_cuts_a_download_too_large_to_copy(hold, ask, storage_folder, monkeypatch, kind):
    monkeypatch.setattr(originals, "KEPT_AHEAD_BYTES", unsent().size)
    pieces = iter(ask(kind))
    first = next(pieces)
    storage_folder.rename(storage_folder.with_name("away"))
    assert_cut(pieces, first)
    (cut,) = entries("export_cut_short")
    assert (cut["documents"], cut["reason"], entries("documents_exported")) == (1, "storage_unavailable", [])


@pytest.mark.long
def test_a_bucket_gives_a_whole_bag_or_none(ask, settings, tmp_path, monkeypatch):
    with s3_server(tmp_path) as bucket:
        options = options_for(bucket.variables) | {
            "client_config": IMPATIENT.merge(type(IMPATIENT)(read_timeout=9))
        }
        settings.STORAGES = {
            **settings.STORAGES,
            "default": {"BACKEND": "core.s3.BucketStorage", "OPTIONS": options},
        }
        place_hold([make_record().pk for _ in range(2)], "Processo", by=None)
        assert len(valid_bag(ask().getvalue(), tmp_path)) == 2
        monkeypatch.setattr(originals, "KEPT_AHEAD_BYTES", 0)
        pieces = iter(ask())
        first = next(pieces)
        bucket.process.kill()
        bucket.process.wait()
        assert_cut(pieces, first)
        assert (ask().status_code, ask("zip").status_code) == (503, 503)
    assert len(entries("documents_exported")) == 1


@pytest.mark.parametrize("fault", ["missing", "changed"])
def test_a_faulty_original_refuses_the_bag_and_marks_the_zip(hold, ask, fault):
    spoil(document := unsent(), fault)
    refusal = ask()
    assert (refusal.status_code, f"“{document.filename}”" in refusal.text) == (409, True)
    response = ask("zip")
    assert response["Content-Disposition"].endswith('-incomplete.zip"')
    assert len(zipfile.ZipFile(io.BytesIO(response.getvalue())).namelist()) == 3
    assert entries("documents_exported") == [{"format": "zip", "documents": 2, "left_out": 1}]


@both
def test_a_fault_beyond_the_first_check_cuts_the_download_and_the_next_try_names_it(
    hold, ask, monkeypatch, kind
):
    monkeypatch.setattr(originals, "CHECKED_AHEAD_SECONDS", 0)
    spoil(document := unsent(kind), "changed")
    assert_cut(ask(kind))
    assert AuditEntry.objects.get(action="export_cut_short").subject == str(document.pk)
    again = ask(kind)
    assert document.filename in again.text if kind == "bag" else "incomplete" in again["Content-Disposition"]


@pytest.mark.django_db(transaction=True)
def test_documents_that_go_meanwhile_leave_a_consistent_bag(hold, ask, tmp_path):
    sent, kept, last = Document.objects.order_by("pk")
    pieces = iter(ask())
    first = next(pieces)
    release_hold(hold, "Encerrado", by=None)
    assert len(erase_documents([sent.pk, last.pk], Way.ERASURE, by=None).gone) == 2
    rows = valid_bag(first + b"".join(pieces), tmp_path)
    assert {row["Id"] for row in rows} == {str(sent.pk), str(kept.pk)}
    assert entries("documents_exported") == [{"format": "bagit", "documents": 2, "left_out": 1}]


@pytest.mark.django_db(transaction=True)
def test_a_cancelled_download_is_no_export(hold, ask):
    response = ask()
    next(iter(response))
    response.close()
    assert entries("export_cut_short") == [{"format": "bagit", "documents": 1, "reason": "cancelled"}]
    assert entries("documents_exported") == []


def test_a_cut_download_does_not_open_as_a_zip_that_it_holds():
    def members():
        for name in ("a.docx", "b.docx"):
            yield Member(name, ContentFile(zipped({"word/media/1.png": os.urandom(3000)})))
        raise OSError

    assert_cut(zip_response("cut", members()))
