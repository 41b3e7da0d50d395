"""Checks that this process can use the database, Redis and the file storage."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection
from redis import Redis

from core.operations.timeouts import within
from core.storage import BucketError

PROBE = "storage-probe"
PATIENCE_SECONDS = 3
DENIED = ("AccessDenied", "403")  # An answer to HEAD has no body, and so no name for its error.


@dataclass(frozen=True)
class Service:
    name: str
    error: str  # A code or an exception's type, never a message: that may quote an address with a password.
    missing: tuple[str, ...] = ()  # The permissions that the bucket's key lacks.

    @property
    def up(self) -> bool:
        return not self.error


class PermissionsMissingError(Exception):
    """The bucket's key lacks the permissions that are this error's arguments."""


def check_services() -> list[Service]:
    """Try the database, the storage and, where one is configured, Redis."""
    checks: dict[str, Callable[[], object]] = {"database": _ask_database}
    if settings.REDIS_URL:
        checks["redis"] = lambda: within(PATIENCE_SECONDS, _write_to_redis)
    checks["storage"] = lambda: within(2 * PATIENCE_SECONDS, _use_storage)
    return [_checked(name, check) for name, check in checks.items()]


def free_bytes() -> int | None:
    """Measure the free room on the disk that holds the files. None for a bucket."""
    if not isinstance(default_storage, FileSystemStorage):
        return None
    try:
        return shutil.disk_usage(default_storage.location).free
    except OSError:
        return None


def _checked(name: str, check: Callable[[], object]) -> Service:
    try:
        check()
    except PermissionsMissingError as error:
        return Service(name, DENIED[0], error.args)
    except BucketError as error:
        return Service(name, error.code)
    except Exception as error:  # Each client library has a family of its own.
        number = error.errno if isinstance(error, OSError) else None
        return Service(name, os.strerror(number) if number else type(error).__name__)
    return Service(name, "")


def _ask_database() -> None:
    with connection.cursor() as cursor:
        # A standby answers a read, and refuses a write even of no row. On SQLite a write could wait.
        write = connection.vendor == "postgresql"
        cursor.execute("UPDATE core_heartbeat SET pid = pid WHERE false" if write else "SELECT 1")


def _write_to_redis() -> None:
    """Write a key, since a Redis that is a replica or out of memory still answers a ping."""
    with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1) as redis:
        redis.set("triagem:probe", "", ex=1)


def _use_storage() -> None:
    """Save, list, read and delete a file, since a storage that is full or read-only still answers a read."""
    denied: list[str] = []

    def attempt(permission: str, step: Callable[[], object]) -> None:
        try:
            step()
        except BucketError as error:
            if error.code not in DENIED:
                raise
            denied.append(permission)

    attempt("s3:PutObject", lambda: default_storage.save(PROBE, ContentFile(b"probe")))
    attempt("s3:ListBucket", lambda: default_storage.listdir(""))
    if denied != ["s3:PutObject", "s3:ListBucket"]:  # S3 denies a missing object to a key that cannot list.
        with suppress(FileNotFoundError):  # Another probe has just deleted it.
            attempt("s3:GetObject", lambda: default_storage.open(PROBE).close())
    attempt("s3:DeleteObject", lambda: default_storage.delete(PROBE))
    if not denied:  # As each upload asks. A right to list only some prefixes may not be enough for it.
        attempt("s3:ListBucket", lambda: default_storage.exists(f"{PROBE}-absent"))
    if denied:
        raise PermissionsMissingError(*denied)
