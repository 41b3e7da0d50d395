"""Encrypts the secrets that the database keeps and Triagem must read again.

The key is in neither the database nor a backup without a passphrase. See docs/operator/backup.md.
"""

import base64
import hmac
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock

from core.errors import ConflictError, RefusedError
from core.portable import once_closed
from core.storage import private_file

if TYPE_CHECKING:  # Loading it costs every process 7 MB, and few need it.
    from cryptography.fernet import Fernet

VARIABLE = "TRIAGEM_ENCRYPTION_KEY"
SHORTEST_KEY = 32


class UndecryptableError(ConflictError):
    """No key of this installation fits: it was lost or replaced, or the stored text was changed."""

    def __init__(self) -> None:
        message = _("A stored secret cannot be read, because this installation lacks its encryption key.")
        super().__init__("undecryptable", message)


def encrypt(text: str) -> str:
    """Encrypt a secret, creating the installation's key if it has none.

    The result is ASCII and differs at each call: 100 characters, and about 4 more for each 3 bytes of text.
    """
    if not keys():
        with _key_file_lock():
            if not keys():  # Processes that start together agree on one key.
                _write_key_file([secrets.token_urlsafe(32)])
    return _fernet(keys()[0]).encrypt(text.encode()).decode()


def decrypt(text: str) -> str:
    """Give back what `encrypt` took, or raise UndecryptableError."""
    from cryptography.fernet import InvalidToken, MultiFernet

    try:
        return MultiFernet(map(_fernet, keys())).decrypt(text).decode()
    except (InvalidToken, ValueError) as error:  # ValueError: there is no key, or the text is not ASCII.
        raise UndecryptableError from error


def keys() -> list[str]:
    """List this installation's keys. The first encrypts, and any of them decrypts."""
    given = os.environ.get(VARIABLE, "").strip()
    if 0 < len(given) < SHORTEST_KEY:
        message = _("%(variable)s needs %(count)d characters or more. Make one with: openssl rand -hex 32")
        raise RefusedError("short_key", message % {"variable": VARIABLE, "count": SHORTEST_KEY})
    shared = settings.SECRET_KEY if secret_key_encrypts() else ""
    return [key for key in (given, shared, *_kept_keys()) if key]


def secret_key_encrypts() -> bool:
    """Say whether Django's SECRET_KEY is one of the encryption keys.

    It is when files are in a bucket: machines then share no folder, and a data folder may not outlive its
    container.
    """
    return "bucket_name" in settings.STORAGES["default"].get("OPTIONS", {})


def adopt_keys(others: Sequence[str]) -> None:
    """Keep another installation's keys in the key file, beside those that it has."""
    with _key_file_lock():
        _write_key_file(list(dict.fromkeys([*others, *_kept_keys()])))


def key_file() -> Path:
    return settings.DATA_DIR / "encryption-key"


def _kept_keys() -> list[str]:
    try:
        lines = key_file().read_text(encoding="utf-8", errors="replace").splitlines()
    except FileNotFoundError:
        return []
    return [line.strip() for line in lines if line.strip()]


def _key_file_lock() -> FileLock:
    return FileLock(key_file().with_suffix(".lock"), mode=0o600)


def _write_key_file(lines: Sequence[str]) -> None:
    draft = key_file().with_suffix(".part")
    with private_file(draft) as file:
        file.writelines(f"{line}\n".encode() for line in lines)
    once_closed(lambda: draft.replace(key_file()))


def _fernet(key: str) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hmac.digest(key.encode(), b"triagem stored secrets", "sha256")))
