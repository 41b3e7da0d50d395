"""Keeps large request bodies off the disk, unless they come with a user's token or session.

Waitress stores a whole request before Django sees it. Here a stranger's body is read and dropped, and the
request goes on without it. So the caller gets the usual answer, a 401 or the sign-in page, where an early
refusal would reach most clients as a broken connection.
"""

import time
from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.http import parse_cookie
from waitress import utilities
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from core.models import User
from core.tokens import usable_token

MOST_STRANGER_BYTES = 64 * 2**10


class _StrangerError(Exception):
    pass


class _Unavailable(utilities.Error):
    code, reason = 503, "Service Unavailable"


class _Body(OverflowableBuffer):
    def __init__(self, overflow: int, may_grow: Callable[[], bool]) -> None:
        super().__init__(overflow)
        self._may_grow = may_grow
        self._asked = self.dropped = False

    def append(self, s: bytes) -> None:
        if not self._asked and len(self) + len(s) > MOST_STRANGER_BYTES:
            self._asked, self.dropped = True, not self._may_grow()
        if not self.dropped:
            super().append(s)


class _Parser(HTTPRequestParser):
    _unchecked = False

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow, self._is_from_a_user)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if (body := self.body_rcv) is None:
            return consumed
        if self.chunked and len(body.control_line) + len(body.trailer) > MOST_STRANGER_BYTES:
            # Waitress would hold these in memory up to the limit of a body.
            self.error, self.completed = utilities.BadRequest("A chunk's header is too long."), True
        elif self.completed and self._unchecked:
            self.error = _Unavailable("The database is unavailable. Send the request again later.")
        elif self.completed and body.buf.dropped:
            self.headers["CONTENT_LENGTH"] = "0"
        return consumed

    def _is_from_a_user(self) -> bool:
        scheme, _, token = self.headers.get("AUTHORIZATION", "").partition(" ")
        session = parse_cookie(self.headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME, "")
        try:
            _recognise(token if scheme.lower() == "bearer" else "", session, int(time.monotonic() // 60))
        except _StrangerError:
            return False
        except Error:
            self._unchecked = True
            return False
        return True


@lru_cache(maxsize=256)
def _recognise(token: str, session: str, minute: int) -> None:
    """Raise _StrangerError unless the token or the session is an active user's.

    The query holds up the thread that reads every socket, so a success is cached until `minute` changes.
    """
    try:
        if token and usable_token(token):
            return
        pk = SessionStore(session).get(SESSION_KEY) if session.isalnum() else None
        if not (pk and User.objects.filter(pk=pk, is_active=True).exists()):
            raise _StrangerError
    finally:
        connection.close()


class GuardedChannel(HTTPChannel):
    parser_class = _Parser
