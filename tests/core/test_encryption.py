from concurrent.futures import ThreadPoolExecutor

import pytest

from core.encryption import VARIABLE, UndecryptableError, adopt_keys, decrypt, encrypt, key_file, keys
from core.errors import RefusedError


@pytest.fixture(autouse=True)
def data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def test_a_secret_comes_back_and_its_key_is_private():
    stored = encrypt("segredo çã")

    assert "segredo" not in stored
    assert decrypt(stored) == "segredo çã"
    assert key_file().stat().st_mode & 0o777 == 0o600


def test_the_secret_key_which_backups_hold_does_not_decrypt():
    stored = encrypt("segredo")
    key_file().unlink()

    with pytest.raises(UndecryptableError):
        decrypt(stored)
    assert not key_file().exists()

    encrypt("another, under a new key")
    with pytest.raises(UndecryptableError):
        decrypt(stored)


@pytest.mark.parametrize("change", [lambda text: text[:-8], lambda text: "", lambda text: "ç" + text])
def test_changed_text_is_refused(change):
    with pytest.raises(UndecryptableError):
        decrypt(change(encrypt("segredo")))


def test_the_variable_takes_the_key_files_content(monkeypatch):
    stored = encrypt("segredo")
    monkeypatch.setenv(VARIABLE, key_file().read_text())
    key_file().unlink()

    assert decrypt(stored) == "segredo"


def test_setting_the_variable_later_loses_nothing(monkeypatch):
    earlier = encrypt("earlier")
    monkeypatch.setenv(VARIABLE, "k" * 32)
    later = encrypt("later")

    assert decrypt(earlier) == "earlier"
    key_file().unlink()
    assert decrypt(later) == "later"


def test_a_short_key_is_refused(monkeypatch):
    monkeypatch.setenv(VARIABLE, "k" * 31)

    with pytest.raises(RefusedError, match="32 characters"):
        encrypt("segredo")


def test_machines_that_share_a_bucket_need_no_common_folder(settings):
    settings.STORAGES = {**settings.STORAGES, "default": {"OPTIONS": {"bucket_name": "triagem"}}}

    assert decrypt(encrypt("segredo")) == "segredo"
    assert not key_file().exists()


def test_adopted_keys_join_those_that_are_there():
    theirs, their_keys = encrypt("theirs"), keys()
    key_file().unlink()
    ours = encrypt("ours")

    adopt_keys(their_keys)

    assert [decrypt(theirs), decrypt(ours)] == ["theirs", "ours"]


def test_first_uses_at_once_agree_on_one_key():
    with ThreadPoolExecutor(8) as pool:
        stored = list(pool.map(encrypt, "abcdefgh"))

    assert "".join(map(decrypt, stored)) == "abcdefgh"
