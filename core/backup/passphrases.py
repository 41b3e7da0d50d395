"""Where a backup's passphrase comes from. It is never an argument, since other users can list those."""

import os
import sys
from getpass import getpass
from pathlib import Path

from core.errors import RefusedError

VARIABLE, FILE_VARIABLE = "TRIAGEM_BACKUP_PASSPHRASE", "TRIAGEM_BACKUP_PASSPHRASE_FILE"
SHORTEST, LONGEST = 12, 1000


def passphrase_from_environment() -> str | None:
    given, file = os.environ.get(VARIABLE), os.environ.get(FILE_VARIABLE)
    if given and file:
        raise RefusedError("two_passphrases", f"Set either {VARIABLE} or {FILE_VARIABLE}, not both.")
    if file:
        return passphrase_from_file(Path(file))
    return _checked(given) if given else None


def passphrase_from_file(path: Path) -> str:
    """Read its first line. An error does not repeat the path, which may be a passphrase typed by mistake."""
    try:
        with path.expanduser().open(encoding="utf-8-sig") as file:
            return _checked(file.readline(LONGEST + 2))
    except OSError as error:
        raise RefusedError(
            "no_passphrase", f"The passphrase's file cannot be read: {error.strerror}."
        ) from None
    except UnicodeError:
        raise RefusedError("no_passphrase", "The passphrase's file is not UTF-8 text.") from None


def passphrase_from_prompt(*, twice: bool) -> str:
    if not sys.stdin.isatty():
        raise RefusedError("no_passphrase", "There is no terminal to ask on. Use --passphrase-file.")
    try:
        typed = _checked(getpass("Passphrase: "))
        if twice and getpass("The same again: ") != typed:
            raise RefusedError("mistyped_passphrase", "The two passphrases differ.")
    except EOFError:
        raise RefusedError("no_passphrase", "No passphrase was typed.") from None
    return typed


def _checked(line: str) -> str:
    if not SHORTEST <= len(passphrase := line.rstrip("\r\n")) <= LONGEST:
        raise RefusedError("bad_passphrase", f"A passphrase has {SHORTEST} to {LONGEST} characters.")
    return passphrase
