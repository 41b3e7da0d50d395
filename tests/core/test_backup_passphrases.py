"""Encrypted backups."""

import gzip
import io
import json
import os
import shutil
import sys
import tracemalloc
import unicodedata
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from core.backup import ciphers, passphrases, snapshots
from core.backup.folder import CHECKSUMS, FILE_LIST, KEY_FILE, Folder, digest_of, table_part
from core.backup.passphrases import FILE_VARIABLE, VARIABLE
from core.encryption import encrypt, key_file
from core.models import SecondFactor, User
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import receive_document
from documents.models import Document
from documents.storage.files import original_name
from documents.webhooks.models import WebhookTarget

PASSPHRASE = "pão de queijo às três"
SECRET = "whsec_c2VncmVkbw=="

with_database = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def installation(settings, tmp_path, monkeypatch):
    settings.DATA_DIR, settings.BACKUP_DIR = tmp_path / "data", tmp_path / "automatic"
    settings.DATA_DIR.mkdir()
    monkeypatch.setenv(VARIABLE, PASSPHRASE)
    monkeypatch.setitem(ciphers.SCRYPT, "n", 16)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "backups"


def store(content):
    return receive_document(ContentFile(content, "apolice-marta.txt"), by=None)[0]


def run(*args):
    call_command(*args, "--json", stdout=(out := io.StringIO()), stderr=io.StringIO())
    return json.loads(out.getvalue().splitlines()[-1])


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def move_to_a_new_machine(storage_folder):
    call_command("flush", interactive=False)
    shutil.rmtree(storage_folder, ignore_errors=True)
    key_file().unlink(missing_ok=True)


@with_database
def test_nothing_is_readable_and_all_comes_back_with_the_secrets(path, storage_folder, settings):
    text = b"Segurada: Marta Quintela. " * 9000
    document = store(text)
    WebhookTarget.objects.create(url="https://example.com/", events=[], secret=SECRET)
    assert run("backup", path)["encrypted"]

    words = (
        "Quintela",
        "apolice-marta",
        document.sha256,
        settings.SECRET_KEY,
        key_file().read_text().strip(),
    )
    for file, content in contents(path).items():
        assert [word for word in words if word.encode() in content + bytes(file)] == []
        assert not content.startswith(gzip.compress(b"")[:3])

    move_to_a_new_machine(storage_folder)
    assert run("restore", path)["undecryptable"] == []
    assert (storage_folder / original_name(Document.objects.get().sha256)).read_bytes() == text
    assert WebhookTarget.objects.get().secret == SECRET


@with_database
def test_a_plain_backup_leaves_the_key_out_and_the_restore_says_so(path, storage_folder):
    ana = User.objects.create_user("ana")
    SecondFactor.objects.create(user=ana, secret=encrypt("JBSWY3DP"), last_step=0, recovery_digests=[])
    target = WebhookTarget.objects.create(url="https://example.com/", events=[], secret=SECRET)
    key = key_file().read_bytes()
    run("backup", path, "--no-passphrase")
    assert not any(key.strip() in content for content in contents(path).values())

    move_to_a_new_machine(storage_folder)
    lost = run("restore", path, "--no-passphrase")["undecryptable"]
    assert lost == [f"webhook {target.pk}", f"the second factor of user {ana.pk}"]
    key_file().write_bytes(key)
    assert WebhookTarget.objects.get().secret == SECRET


@with_database
def test_it_is_incremental_is_pruned_and_can_be_decrypted(path, tmp_path):
    stays, goes = store(b"stays"), store(b"goes")
    run("backup", path)
    erase_documents([goes.pk], Way.ERASURE, by=None)
    store(b"new")

    second = run("backup", path, "--keep", 1)
    run("restore", path, "--decrypt-to", tmp_path / "plain")

    assert (second["copied"], second["dropped_files"], len(list(path.glob("files/*/*")))) == (1, 1, 2)
    assert Folder(tmp_path / "plain").copy_of(stays.sha256).read_bytes() == b"stays"
    assert run("restore", tmp_path / "plain", "--check", "--no-passphrase")["files"] == 2


@with_database
def test_tampering_is_refused_even_with_new_checksums_and_restores_nothing(path, storage_folder):
    document, other = store(os.urandom(40_000).hex().encode()), store(b"other")
    run("backup", path)
    run("backup", path)
    folder = Folder.opened(path, PASSPHRASE)
    older, newer = (snapshot.path for snapshot in folder.snapshots())
    copy, users = folder.copy_of(document.sha256), newer / table_part("core_user")
    move_to_a_new_machine(storage_folder)

    for file, forged in (
        (copy, copy.read_bytes()[: 56 + 2**14 + 16]),  # Cut between two chunks.
        (copy, folder.copy_of(other.sha256).read_bytes()),
        (users, (older / users.name).read_bytes()),
        (users, gzip.compress(b"")),
        (newer / FILE_LIST, (newer / FILE_LIST).read_bytes()[:-1]),
        (newer / "encryption-key", b""),
        (path / KEY_FILE, b"[]"),
    ):
        whole = file.read_bytes()
        file.write_bytes(forged)
        (newer / CHECKSUMS).write_text("".join(f"{digest_of(one)}  {one.name}\n" for one in newer.iterdir()))
        with pytest.raises(CommandError, match=f"damaged: .*{file.name}"):
            run("restore", path)
        file.write_bytes(whole)

    assert not Document.objects.exists() and not default_storage.exists("originals")


@with_database
def test_a_wrong_missing_or_misplaced_passphrase_changes_nothing(path, tmp_path, monkeypatch):
    store(b"one")
    plain, wrong, short = tmp_path / "plain", tmp_path / "wrong", tmp_path / "short"
    run("backup", path)
    run("backup", plain, "--no-passphrase")
    wrong.write_text("not the passphrase\n")
    short.write_text("\n")
    before = contents(path) | contents(plain)

    for command in (("backup", "--keep", 1), ("backup", "--list"), ("restore",), ("restore", "--check")):
        for message, *arguments in (
            ("passphrase is wrong", path, "--passphrase-file", wrong),
            ("is encrypted. Give", path, "--no-passphrase"),
            ("is not encrypted", plain),
            ("12 to 1000 characters", path, "--passphrase-file", short),
            ("cannot be read: No such file", path, "--passphrase-file", "nowhere"),
            ("no terminal", path, "--ask-passphrase"),
        ):
            with pytest.raises(CommandError, match=message):
                run(*command, *arguments)

    assert contents(path) | contents(plain) == before
    (path / KEY_FILE).unlink()
    with pytest.raises(CommandError, match=f"damaged: .*{KEY_FILE}"):
        run("backup", path)


@with_database
@pytest.mark.long
def test_a_prompt_and_a_file_give_the_same_passphrase(path, tmp_path, monkeypatch):
    typed = [PASSPHRASE, "a slip of the hand", PASSPHRASE, PASSPHRASE, PASSPHRASE]
    monkeypatch.delenv(VARIABLE)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(passphrases, "getpass", lambda prompt: typed.pop(0))
    with pytest.raises(CommandError, match="differ"):
        run("backup", path, "--ask-passphrase")
    assert not path.exists()

    run("backup", path, "--ask-passphrase")
    assert run("backup", path, "--list")["encrypted"] and typed == []

    (tmp_path / "file").write_text(unicodedata.normalize("NFD", PASSPHRASE) + "\r\n", "utf-8-sig")
    monkeypatch.setenv(FILE_VARIABLE, str(tmp_path / "file"))
    assert run("backup", path, "--list")["encrypted"]


@with_database
def test_the_copy_before_an_upgrade_is_encrypted_and_expires_without_the_passphrase(monkeypatch):
    first = snapshots.backup_before_upgrade()
    monkeypatch.setenv(VARIABLE, "a later passphrase")
    second = snapshots.backup_before_upgrade()
    assert run("restore", second, "--check")["encrypted"] and first.exists()

    monkeypatch.delenv(VARIABLE)
    monkeypatch.setattr(snapshots, "UPGRADE_COPIES_LAST", timedelta())
    snapshots.expire_upgrade_copies()
    assert not first.exists() and not second.exists()


def test_a_large_file_takes_little_memory(path, tmp_path):
    with (tmp_path / "large").open("wb") as large:
        large.truncate(2**25)
    folder = Folder.opened(path, PASSPHRASE)
    tracemalloc.start()
    try:
        with folder.writing(), (tmp_path / "large").open("rb") as large:
            sha256, _ = folder.add_copy(large)
        with folder.open_copy(sha256) as copy:
            size = sum(map(len, iter(lambda: copy.read(2**16), b"")))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert (size, peak < 2**20) == (2**25, True)
