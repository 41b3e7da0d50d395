"""An S3-compatible bucket that behaves as the folder storage does. Needs the `s3` extra."""

import errno
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage
from storages.utils import clean_name
from urllib3.exceptions import HTTPError

from core.storage import BucketError

IN_MEMORY_BYTES = 2**17
CONFIG = Config(
    connect_timeout=3,
    read_timeout=15,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=32,
    # Several S3-compatible servers refuse the trailing checksums that boto sends by default.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)

_connecting = threading.Lock()


@contextmanager
def _as_os_error(name: str) -> Iterator[None]:
    """Turn boto's errors into OSErrors, as a folder would raise them.

    A missing bucket is not FileNotFoundError, because callers take that for a file that is already deleted.
    """
    try:
        yield
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        if code in ("NoSuchKey", "404"):
            raise FileNotFoundError(errno.ENOENT, "No such object", name) from error
        raise BucketError(code, name) from error
    except (BotoCoreError, HTTPError) as error:
        raise OSError(errno.EIO, f"The S3 server cannot be used ({type(error).__name__})", name) from error


class BucketStorage(S3Storage):
    """Stores files in a bucket. One appears whole or not at all, and saving again replaces it."""

    _resource = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"client_config": CONFIG, "file_overwrite": True, **options})

    @property
    def connection(self) -> Any:
        """Share one client in the process. django-storages makes one for each thread, at over 10 MB each."""
        with _connecting:
            if self._resource is None:
                self._resource = super().connection
        return self._resource

    def _open(self, name: str, mode: str = "rb") -> File:
        """Fetch the whole object, so that a failure comes now and not halfway through a download."""
        if mode != "rb":
            raise ValueError("A stored file is opened only to read its bytes.")
        with _as_os_error(name), ExitStack() as on_failure:
            copy = on_failure.enter_context(tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES))
            with closing(self._object(name).get()["Body"]) as body:
                shutil.copyfileobj(body, copy)
            on_failure.pop_all()
        file = File(copy, name)
        file.size = copy.tell()
        copy.seek(0)
        return file

    def _save(self, name: str, content: File) -> str:
        """Upload in one streamed request. Parts would be held in memory, and left behind after a kill."""
        content.seek(0)
        with _as_os_error(name):
            self._object(name).put(Body=content, ContentType="application/octet-stream")
        return name

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), _as_os_error(name):
            self._object(name).delete()

    def exists(self, name: str) -> bool:
        with _as_os_error(name):
            return super().exists(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with _as_os_error(name):
            return super().listdir(name)

    def size(self, name: str) -> int:
        with _as_os_error(name):
            return super().size(name)

    def get_modified_time(self, name: str) -> datetime:
        with _as_os_error(name):
            return super().get_modified_time(name)

    def url(self, name: str, *args: Any, **kwargs: Any) -> str:
        raise ValueError("Stored files have no address. They are served after a permission check.")

    def _object(self, name: str) -> Any:
        return self.bucket.Object(self._normalize_name(clean_name(name)))
