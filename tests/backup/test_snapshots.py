"""Taking, checking and pruning snapshots. test_restoring.py restores them."""

import errno
import io
import json
import threading
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import connection

from core.backup import snapshots
from core.backup.copying import Copier
from core.backup.folder import FILE_LIST, Folder, table_part
from core.backup.snapshots import backup_before_upgrade, expire_upgrade_copies
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import receive_document
from documents.storage.files import original_name

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def folder(tmp_path, settings):
    settings.BACKUP_DIR = tmp_path / "automatic"
    return Folder(tmp_path / "backups")


def store(text):
    return receive_document(ContentFile(text.encode(), "note.txt"), by=None)[0]


def erase(document):
    assert erase_documents([document.pk], Way.ERASURE, by=None).gone


def run(command, folder, *args):
    out = io.StringIO()
    call_command(command, folder.path, "--json", *args, stdout=out, stderr=io.StringIO())
    return [json.loads(line) for line in out.getvalue().splitlines()]


def copies(folder):
    return {path.read_text() for path in folder.path.glob("files/*/*")}


def elsewhere(work):
    """On a connection of its own, as another process would."""
    thread = threading.Thread(target=lambda: (work(), connection.close()))
    thread.start()
    thread.join()


def test_only_new_files_are_copied_and_all_is_private(folder):
    store("one")
    assert run("backup", folder)[0]["copied"] == 1
    store("two")
    [second] = run("backup", folder)
    assert (second["copied"], second["files"], second["documents"]) == (1, 2, 2)
    assert [one["documents"] for one in run("backup", folder, "--list")] == [1, 2]
    assert {path.stat().st_mode & 0o077 for path in (folder.path, *folder.path.rglob("*"))} == {0}


def test_an_erased_document_leaves_with_the_last_snapshot_that_has_it(folder):
    store("stays")
    going = store("goes")
    [first] = run("backup", folder)
    erase(going)
    run("backup", folder, "--keep", 2)
    assert copies(folder) == {"stays", "goes"}
    [third] = run("backup", folder, "--keep", 2)
    assert (third["pruned"], third["dropped_files"], copies(folder)) == ([first["snapshot"]], 1, {"stays"})


def test_a_file_erased_before_it_is_copied_moves_the_moment(folder, monkeypatch):
    store("stays")
    copy, rounds = Copier.copy, []

    def interfering(copier):
        rounds.append(len(rounds))
        if len(rounds) == 1:
            rounds[0] = store("brief")
        elif len(rounds) == 2:  # The moment is chosen, and lists the new file.
            elsewhere(lambda: erase(rounds[0]))
        return copy(copier)

    monkeypatch.setattr(Copier, "copy", interfering)
    [taken] = run("backup", folder)
    assert (len(rounds), taken["documents"], taken["missing"], copies(folder)) == (3, 1, [], {"stays"})


def test_writers_do_not_wait_and_are_not_seen(folder, monkeypatch):
    store("before")
    read_rows, late = snapshots.read_rows, []

    def interfering(model):
        if not late:
            elsewhere(lambda: late.append(store("after")))
        return read_rows(model)

    monkeypatch.setattr(snapshots, "read_rows", interfering)
    run("backup", folder)
    tables = folder.choose().manifest["tables"]
    assert late
    assert [tables[name]["rows"] for name in ("documents_document", "core_auditentry")] == [1, 1]


def test_a_damaged_storage_is_backed_up_and_reported(folder, storage_folder):
    safe = store("copied in time")
    run("backup", folder)
    lost, changed = store("lost"), store("changed")
    for document in (safe, lost):
        (storage_folder / original_name(document.sha256)).unlink()
    (storage_folder / original_name(changed.sha256)).write_text("rot")
    with pytest.raises(CommandError, match="written, but the storage is damaged"):
        run("backup", folder, "--keep", 1)
    newest = run("backup", folder, "--list")[-1]
    assert newest["missing"] == [original_name(lost.sha256)]
    assert newest["changed"] == [original_name(changed.sha256)]
    assert copies(folder) == {"copied in time", "rot"}


def test_a_backup_that_is_cut_short_leaves_no_snapshot_and_its_copies_serve_the_next(folder, monkeypatch):
    store("one")

    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(CommandError, match="No space left"):
        patch.setattr(snapshots, "write_private", full)
        run("backup", folder)
    assert list((folder.path / "snapshots").iterdir()) == []
    assert [(one["copied"], one["files"]) for one in run("backup", folder)] == [(0, 1)]


def test_a_change_to_any_part_is_noticed(folder):
    document = store("one")
    run("backup", folder)
    snapshot = folder.choose().path
    parts = ("manifest.json", "secret-key", FILE_LIST, table_part("core_user"))
    for path in (folder.copy_of(document.sha256), *(snapshot / part for part in parts)):
        whole = path.read_bytes()
        path.write_bytes(whole[:-1] + b"\1")
        with pytest.raises(CommandError, match=f"damaged: .*{path.name}"):
            run("restore", folder, "--check")
        path.write_bytes(whole)
    assert run("restore", Folder(snapshot), "--check")[0]["documents"] == 1


def test_no_file_is_pruned_while_a_kept_list_cannot_be_read(folder):
    going = store("goes")
    run("backup", folder)
    (folder.choose().path / FILE_LIST).write_bytes(b"")
    erase(going)
    with pytest.raises(CommandError, match="written, but no file was pruned"):
        run("backup", folder)
    assert copies(folder) == {"goes"}


def test_refusals(folder, storage_folder):
    store("one")
    run("backup", folder)
    for message, *arguments in (
        ("1 or more", "backup", folder, "--keep", 0),
        ("holds something else", "backup", Folder(storage_folder.parent)),
        ("no snapshot called 1999", "restore", folder, "--snapshot", "1999"),
        ("no snapshot in", "restore", Folder(folder.path / "nowhere")),
        ("needs an empty installation", "restore", folder),
    ):
        with pytest.raises(CommandError, match=message):
            run(*arguments)
    with folder.locked(), pytest.raises(CommandError, match="Another backup"):
        run("backup", folder)
    call_command("flush", interactive=False)
    with pytest.raises(CommandError, match="installation is empty"):
        run("backup", folder, "--keep", 1)


def test_the_copy_before_an_upgrade_is_one_for_a_schema_and_expires(folder, monkeypatch):
    store("one")
    first, second = backup_before_upgrade(), backup_before_upgrade()
    expire_upgrade_copies()
    assert (first.exists(), second.exists(), copies(Folder(second.parent.parent))) == (False, True, set())
    monkeypatch.setattr(snapshots, "UPGRADE_COPIES_LAST", timedelta())
    expire_upgrade_copies()
    assert not second.exists()
