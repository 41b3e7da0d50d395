"""Django's SQLite backend, with a process's threads lining up for the write lock.

SQLite lets a blocked writer sleep ever longer between tries, so under load newcomers keep overtaking it.
"""

import threading
from typing import Any

from django.db.backends.sqlite3 import base

_line = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    def _start_transaction_under_autocommit(self: Any) -> None:
        first = _line.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        finally:
            if first:
                _line.release()
