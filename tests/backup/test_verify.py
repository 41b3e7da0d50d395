import io
import json
import os
import time
import uuid

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages
from django.core.management import CommandError, call_command

from core.models import AuditHead
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import receive_document
from documents.models import Document
from documents.runs import Run
from documents.storage import integrity
from documents.storage.files import derived_folder, original_name, unlocked_name
from models_registry import versions
from models_registry.models import ModelVersion

pytestmark = pytest.mark.django_db


def store(text):
    return receive_document(ContentFile(text.encode(), "note.txt"), by=None)[0]


def put(name, hours_ago=2):
    default_storage.save(name, ContentFile(b"x"))
    os.utime(default_storage.path(name), (time.time() - hours_ago * 3600,) * 2)
    return name


def verify(*args):
    out, failed = io.StringIO(), False
    try:
        call_command("verify", "--json", *args, stdout=out, stderr=io.StringIO())
    except CommandError:
        failed = True
    verdict = json.loads(out.getvalue())
    assert verdict["clean"] != failed
    return verdict


def found(verdict):
    return {one["name"]: one["problem"] for one in verdict["findings"]}


@pytest.fixture
def needed():
    """One file of every kind."""
    document, version = store("locked"), ModelVersion.objects.create(settings={})
    Document.objects.update(unlocked=True)
    ModelVersion.objects.update(file=(model := versions.store_file(version, b"weights")))
    put(f"{derived_folder(document)}/page-1-160.webp")
    for name in ("zips/a", "imports/b"):
        Run.objects.create(options={"stored": put(name)}, state="running")
    return [original_name(document.sha256), put(unlocked_name(document)), model, "zips/a", "imports/b"]


def test_every_kind_of_file_is_needed_and_missed_but_a_preview(needed):
    assert [need.name for need in integrity.needed_files(apps)] == needed
    assert verify("--older-than", 0)["clean"]
    for name in needed:
        default_storage.delete(name)
    assert found(verify()) == dict.fromkeys(needed, "missing")


def test_a_changed_file_is_found_and_never_deleted(needed, monkeypatch):
    monkeypatch.setattr(integrity, "PAGE", 1)
    changed = [put(needed[0]), put(needed[2]), put(original_name(store("other").sha256))]
    verdict = verify("--delete-orphans")
    assert (found(verdict), verdict["clean"]) == (dict.fromkeys(changed, "changed"), False)
    assert all(map(default_storage.exists, needed))


def test_orphans_are_deleted_only_when_asked(needed):
    orphans = [original_name("a" * 64), f"derived/ab/{uuid.uuid4()}/unlocked.pdf", "models/9/f", "zips/c"]
    parts = ["originals/aa/tmp1.part", needed[1].replace("unlocked.pdf", "tmp2.part")]
    for name in orphans + parts:
        put(name)
    assert found(verify()) == dict.fromkeys(orphans, "orphaned") | dict.fromkeys(parts, "stale_part")
    assert all(map(default_storage.exists, orphans + parts))
    assert verify("--delete-orphans")["clean"]
    assert not any(map(default_storage.exists, orphans + parts))
    assert verify("--older-than", 0)["clean"]


def test_work_in_flight_raises_no_alarm():
    put(original_name("a" * 64), hours_ago=0)
    put("originals/aa/tmp1.part", hours_ago=0)
    Run.objects.create(options={"stored": "zips/arriving"})
    erased = store("erased")
    put(original_name(erased.sha256))
    put(unlocked_name(erased))
    erase_documents([erased.pk], Way.ERASURE, by=None)  # Its files go after a commit, which never comes here.
    verdict = verify()
    assert (verdict["clean"], verdict["too_recent"]) == (True, 2)


def test_a_document_erased_while_it_is_checked_is_not_missed(monkeypatch):
    document, opened = store("erased"), default_storage.open

    def erasing(name):
        erase_documents([document.pk], Way.ERASURE, by=None)
        default_storage.delete(name)
        return opened(name)

    monkeypatch.setattr(storages["default"], "open", erasing)
    verdict = verify()
    assert (verdict["clean"], verdict["files"]) == (True, 1)


def test_a_broken_audit_chain_is_a_finding():
    store("one")
    assert verify()["audit"]["intact"]
    AuditHead.objects.update(count=5)
    verdict = verify()
    assert (verdict["clean"], verdict["audit"]["problems"][0]["code"]) == (False, "cut_off")


def test_deleting_is_refused_where_it_could_take_good_files():
    name = put(original_name("a" * 64))
    with pytest.raises(CommandError, match="database is empty"):
        call_command("verify", "--delete-orphans")
    with pytest.raises(CommandError, match="10 or more"):
        call_command("verify", "--delete-orphans", "--older-than", 0)
    assert default_storage.exists(name)
