"""How a backup folder's files are written and read: as they are, or encrypted under a passphrase."""

import hmac
import io
import json
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self, cast

from core.errors import RefusedError

if TYPE_CHECKING:  # Loading it costs every process 7 MB, and only a passphrase needs it.
    from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor

KEY_FORMAT = 1
SCRYPT = {"n": 2**16, "r": 8, "p": 2}  # 64 MB. Fixed by the format, so a forged folder cannot ask for more.
LONGEST_KEY_FILE = 1024
PIECE = 2**16


class DamagedError(RefusedError):
    def __init__(self, path: Path) -> None:
        super().__init__("damaged_backup", f"The backup is damaged: {path} is missing or was changed.")


class Cipher:
    """Reads and writes the files of a backup folder without a passphrase: as they are."""

    encrypts = False

    def name_for(self, sha256: str) -> str:
        return sha256

    @contextmanager
    def writer(self, file: IO[bytes], context: str) -> Iterator[IO[bytes]]:
        yield file

    def reader(self, path: Path, context: str) -> IO[bytes]:
        return path.open("rb")


PLAIN = Cipher()


class Encryption(Cipher):
    """Encrypts a backup folder's files under a random key, which the passphrase locks.

    Each file is bound to a `context`, such as its name, so that it cannot be passed off as another.
    """

    encrypts = True

    def __init__(self, key: bytes, locked_key: bytes) -> None:
        self.locked_key = locked_key  # The content of the folder's key file.
        self._contents, self._names = (hmac.digest(key, use, "sha256") for use in (b"contents", b"names"))

    @classmethod
    def new(cls, passphrase: str) -> Self:
        key, salt = secrets.token_bytes(32), secrets.token_bytes(16)
        encryptor = _encryptor(_stretched(passphrase, salt), b"key")
        locked = encryptor.update(key) + encryptor.finalize()
        return cls(key, json.dumps({"format": KEY_FORMAT, "salt": salt.hex(), "key": locked.hex()}).encode())

    @classmethod
    def unlocked(cls, key_file: Path, passphrase: str) -> Self:
        from cryptography.exceptions import InvalidTag

        with key_file.open("rb") as file:
            content = file.read(LONGEST_KEY_FILE)
        try:
            about = json.loads(content)
            if about["format"] != KEY_FORMAT:
                raise RefusedError("newer_format", f"A later release of Triagem wrote {key_file}.")
            salt, locked = bytes.fromhex(about["salt"]), bytes.fromhex(about["key"])
            decryptor = _decryptor(_stretched(passphrase, salt), b"key")
            return cls(decryptor.update(locked) + decryptor.finalize(), content)
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedError(key_file) from error
        except InvalidTag as error:
            message = f"The passphrase is wrong for {key_file.parent}, or its {key_file.name} was changed."
            raise RefusedError("wrong_passphrase", message) from error

    def name_for(self, sha256: str) -> str:
        return hmac.digest(self._names, sha256.encode(), "sha256").hex()

    @contextmanager
    def writer(self, file: IO[bytes], context: str) -> Iterator[IO[bytes]]:
        encryptor = _encryptor(self._contents, context.encode())
        yield cast(IO[bytes], _Encrypting(file, encryptor))
        file.write(encryptor.finalize())

    def reader(self, path: Path, context: str) -> IO[bytes]:
        """Give a file whose reading raises DamagedError at the first piece that was changed or cut off."""
        return io.BufferedReader(_Decrypting(path, _decryptor(self._contents, context.encode())))


def _encryptor(key: bytes, context: bytes) -> "Cobblestone256Encryptor":
    from cryptography.cobblestone import Cobblestone256Encryptor

    return Cobblestone256Encryptor(key, context)


def _decryptor(key: bytes, context: bytes) -> "Cobblestone256Decryptor":
    from cryptography.cobblestone import Cobblestone256Decryptor

    return Cobblestone256Decryptor(key, context)


def _stretched(passphrase: str, salt: bytes) -> bytes:
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    # Systems differ in how they compose an accented letter.
    typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    return Scrypt(salt, 32, **SCRYPT).derive(typed)


class _Encrypting(io.RawIOBase):
    def __init__(self, file: IO[bytes], encryptor: "Cobblestone256Encryptor") -> None:
        self._file, self._encryptor = file, encryptor

    def write(self, data: Any) -> int:
        self._file.write(self._encryptor.update(data))
        return len(data)


class _Decrypting(io.RawIOBase):
    def __init__(self, path: Path, decryptor: "Cobblestone256Decryptor") -> None:
        self._path, self._decryptor, self._file = path, decryptor, path.open("rb")
        self._ready = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        from cryptography.exceptions import InvalidTag

        while not (count := self._ready.readinto(buffer)) and not self._file.closed:
            if not (piece := self._file.read(PIECE)):
                self._file.close()
            try:
                self._ready = io.BytesIO(
                    self._decryptor.update(piece) if piece else self._decryptor.finalize()
                )
            except InvalidTag as error:
                raise DamagedError(self._path) from error
        return count

    def close(self) -> None:
        if hasattr(self, "_file"):  # Not if it could not be opened.
            self._file.close()
        super().close()
