"""Reads that wait in the data folder, a file for each request, until the database can take them."""

import hashlib
import json
import logging
import threading
import time
import uuid
from collections.abc import Collection
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import Error as DatabaseError
from django.db import connection

from core.storage import AtomicFileSystemStorage
from documents.readers.models import Read

logger = logging.getLogger(__name__)

BATCH = 2000
RETRY_SECONDS = 5

_storing = threading.Lock()
_more = threading.Event()


def keep_pending(ids: Collection[uuid.UUID], values: dict[str, Any]) -> None:
    """Write reads to the disk, and have a thread store them."""
    content = {**values, "documents": sorted(pk.hex for pk in ids)}
    name = hashlib.sha256(json.dumps(content | {"at": None}).encode()).hexdigest() + ".json"
    storage = AtomicFileSystemStorage(_folder())
    if ids and not storage.exists(name):  # A repeat has the same name.
        storage.save(name, ContentFile(json.dumps(content, default=str).encode()))
    store_in_background()


def pending_files() -> list[Path]:
    return list(_folder().glob("*.json"))


def store_pending() -> list[Path]:
    """Move the waiting reads into the database, and return the damaged files. Repeating is harmless."""
    return [path for path in pending_files() if not _store(path)]


def store_in_background() -> None:
    _more.set()
    if _storing.acquire(blocking=False):
        threading.Thread(target=_store_until_done, daemon=True).start()


def is_storing() -> bool:
    return _storing.locked()


def _folder() -> Path:
    return settings.DATA_DIR / "pending-reads"


def _store_until_done() -> None:
    try:
        while _more.is_set():
            _more.clear()
            try:
                store_pending()
            except (DatabaseError, OSError) as error:
                logger.warning(
                    "Reads cannot be stored yet (%s), and wait in %s", type(error).__name__, _folder()
                )
                connection.close()
                _more.set()
                time.sleep(RETRY_SECONDS)
    finally:
        connection.close()
        _storing.release()
    if _more.is_set():  # A request came after the last look, and took this thread for a running one.
        store_in_background()


def _store(path: Path) -> bool:
    try:
        values = json.loads(path.read_bytes())
        values["user_id"], values["at"] = values.pop("user"), datetime.fromisoformat(values["at"])
        ids = map(uuid.UUID, values.pop("documents"))
        while batch := [Read(document_id=pk, **values) for pk in islice(ids, BATCH)]:
            Read.objects.bulk_create(batch, ignore_conflicts=True)
    except FileNotFoundError:
        return True  # Another process has stored it.
    except (ValueError, KeyError, TypeError, AttributeError):
        logger.error("A file of waiting reads is damaged: %s", path)
        return False
    path.unlink(missing_ok=True)
    return True
