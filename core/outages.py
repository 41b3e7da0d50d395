"""Telling a database or a storage that is away or full from a fault of the work in hand."""

import errno
import logging
import sqlite3

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

logger = logging.getLogger(__name__)

DATABASE, STORAGE = "database_unavailable", "storage_unavailable"
RETRY_SECONDS = 5

_STORAGE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.ESTALE)
_SQLITE_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
# No connection; a standby; a deadlock; no resources; a shutdown; the server's own disk.
_POSTGRES_STATES = ("08", "25006", "40", "53", "57P", "58")


def outage_behind(error: BaseException | None) -> str | None:
    """DATABASE or STORAGE, if the same work can be expected to succeed later."""
    while error is not None:
        if isinstance(error, DatabaseError):
            return DATABASE if _database_is_away(error) else None
        if isinstance(error, OSError) and error.errno in _STORAGE_ERRORS:
            return STORAGE
        error = error.__cause__
    return None


def _database_is_away(error: DatabaseError) -> bool:
    cause = error.__cause__
    if isinstance(cause, sqlite3.Error):
        return getattr(cause, "sqlite_errorcode", 0) & 0xFF in _SQLITE_CODES
    if state := getattr(cause, "sqlstate", None):
        return state.startswith(_POSTGRES_STATES)
    return cause is not None and isinstance(error, OperationalError | InterfaceError)


class OutageMiddleware(MiddlewareMixin):
    """Answers 503, which tells a client to try again, and needs no database to do so."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if (reason := outage_behind(error)) is None:
            return None
        logger.warning("A request met an outage: %s (%s)", reason, type(error).__name__)
        if reason == DATABASE:
            message = _("The database cannot be used at the moment. Try again shortly.")
        else:
            message = _("The storage is full or cannot be reached. Try again later.")
        if request.path_info.startswith("/api/"):
            return JsonResponse({"reason": reason, "message": message}, status=503)
        return HttpResponse(render_to_string("503.html", {"message": message}), status=503)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 503:
            response.headers.setdefault("Retry-After", str(RETRY_SECONDS))
        return response
