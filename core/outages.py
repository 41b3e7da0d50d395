"""Recognises outages: errors that come from an unreachable or full database or storage, not from the work."""

import errno
import logging
import sqlite3
from functools import partial
from typing import Any

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from core.deadlocks import repeat_after
from core.locks import LOCK_NOT_AVAILABLE, lasting_effects, sqlstate

logger = logging.getLogger(__name__)

DATABASE, STORAGE = "database_unavailable", "storage_unavailable"
RETRY_SECONDS = 5

_STORAGE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.ESTALE)
_SQLITE_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
# No connection; a standby; a deadlock; no resources; a shutdown; the server's disk; a long wait or silence.
_POSTGRES_STATES = ("08", "25006", "40", "53", "57P", "58", LOCK_NOT_AVAILABLE, "25P03")


def outage_behind(error: BaseException | None) -> str | None:
    """Give DATABASE or STORAGE if an outage caused the error, so that the same work may succeed later."""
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
    if state := sqlstate(error):
        return state.startswith(_POSTGRES_STATES)
    return cause is not None and isinstance(error, OperationalError | InterfaceError)


def outage_answer(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """Answer an outage with a 503, which needs no database. None if `error` is not an outage."""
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


def _rewind(request: Any) -> bool:
    """Make a request ready to be handled again. False if its view has changed the session or left a message.

    A view that spends something outside the database, such as a provider's code, takes it from the session.
    """
    files = [file for _name, sent in request.FILES.lists() for file in sent]
    if request.session.modified or request._messages.added_new or any(file.closed for file in files):
        return False
    for file in files:
        file.seek(0)
    return True


class OutageMiddleware(MiddlewareMixin):
    """Runs a view again after a deadlock, and answers 503 in an outage."""

    def process_view(self, request: Any, view: Any, args: Any, kwargs: Any) -> None:
        request.effects_before = lasting_effects()

    def process_exception(self, request: Any, error: Exception) -> HttpResponse | None:
        def again() -> HttpResponse:
            view, args, kwargs = request.resolver_match
            return view(request, *args, **kwargs)

        try:
            return repeat_after(
                error, again, getattr(request, "effects_before", -1), partial(_rewind, request)
            )
        except Exception as last:
            if (answer := outage_answer(request, last)) or last is error:
                return answer
            raise

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 503:
            response.headers.setdefault("Retry-After", str(RETRY_SECONDS))
        return response
