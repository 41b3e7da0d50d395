"""Django's SQLite backend, with threads that line up for the write lock, and checkpoints of our own.

SQLite lets a blocked writer sleep ever longer between tries, so under load newcomers keep overtaking it.
"""

import logging
import sqlite3
import threading
from typing import Any

from django.db.backends.sqlite3 import base

from core.sqlite3 import log

logger = logging.getLogger(__name__)

_line = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    next_try = 0  # The log's size at which this process tries again after a checkpoint that failed.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._before_statement)

    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        for setting in log.SETTINGS:
            connection.execute(setting)
        return connection

    def _start_transaction_under_autocommit(self: Any) -> None:
        first = _line.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        finally:
            if first:
                _line.release()

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._keep_log_short()

    def _before_statement(self, execute: Any, sql: str, *args: Any) -> Any:
        # Not after it, because one that returns rows commits only when they have been fetched.
        if not self.connection.in_transaction and sql.startswith(("INSERT", "UPDATE", "DELETE")):
            self._keep_log_short()
        return execute(sql, *args)

    def _keep_log_short(self) -> None:
        name = self.settings_dict["NAME"]
        if (size := log.log_bytes(name)) <= log.LIMIT:
            DatabaseWrapper.next_try = 0
        elif size >= DatabaseWrapper.next_try:
            # Each try during a long read, such as a backup, holds the writers up, so the tries grow rarer.
            DatabaseWrapper.next_try = size + size // 4
            try:
                if log.checkpoint(name):
                    DatabaseWrapper.next_try = 0
            except (sqlite3.Error, OSError) as error:  # The commit before it stands.
                logger.warning("SQLite's log could not be copied to the database: %s", error)
