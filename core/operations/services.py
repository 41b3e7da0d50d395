"""Whether what Triagem stands on works, as this process sees it."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection
from redis import Redis

from core.operations.timeouts import within

PROBE = "storage-probe"
PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Service:
    name: str
    error: str  # Only an exception's type: its message may quote an address with a password.

    @property
    def up(self) -> bool:
        return not self.error


def check_services() -> list[Service]:
    """Redis is left out where none is configured."""
    checks: dict[str, Callable[[], object]] = {"database": _ask_database}
    if settings.REDIS_URL:
        checks["redis"] = lambda: within(PATIENCE_SECONDS, _ping_redis)
    checks["storage"] = lambda: within(PATIENCE_SECONDS, _write_probe)
    return [Service(name, _error_of(check)) for name, check in checks.items()]


def free_bytes() -> int | None:
    """On the disk that holds the files. A bucket has no such figure."""
    if not isinstance(default_storage, FileSystemStorage):
        return None
    try:
        return shutil.disk_usage(default_storage.location).free
    except OSError:
        return None


def _error_of(check: Callable[[], object]) -> str:
    try:
        check()
    except Exception as error:  # Each client library has a family of its own.
        return type(error).__name__
    return ""


def _ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _ping_redis() -> None:
    with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1) as redis:
        redis.ping()


def _write_probe() -> None:
    """A storage that is full or read-only still answers a read."""
    default_storage.delete(default_storage.save(PROBE, ContentFile(b"probe")))
