"""The conversation with an IMAP server. It reads and adds flags, and knows no command that removes mail."""

import hashlib
import imaplib
import re
import socket
import ssl
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

from django.conf import settings
from django.utils import timezone

from core.operations.timeouts import cut_at
from core.text import fold
from documents.mailboxes import oauth
from documents.mailboxes.faults import Fault, MailboxError
from documents.mailboxes.models import Mailbox, Method, Security
from documents.mailboxes.network import open_line, tls_fault, trusting

KEYWORD = "Triagem"
SILENCE_SECONDS = 20
LONGEST_ANSWER = 16 * 2**20  # Of anything but a message: the UIDs of two million.
CHUNK = 2**16

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_OUTLINE = "(UID INTERNALDATE RFC822.SIZE BODY.PEEK[HEADER.FIELDS (MESSAGE-ID DATE FROM SUBJECT)]<0.4096>)"
_INBOX = ("caixa de entrada", "entrada")  # As mail programs in Portuguese show it.


class OversizedError(Exception):
    """The server began to send more than the limit. The connection cannot be used after this."""


class Outline(NamedTuple):
    """What is known of a message before it is downloaded."""

    uid: int
    arrived_at: datetime
    size: int
    label: str  # Recognises it under another UID. Empty if it has no Message-ID.


class _Client(imaplib.IMAP4):
    """An IMAP client on a socket that is already open. It writes messages to `sink`, not to memory."""

    sink: IO[bytes] | None = None

    def __init__(self, line: socket.socket, host: str) -> None:
        self._line, self.allowance = line, LONGEST_ANSWER
        super().__init__(host)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._line

    def send(self, data: Any) -> None:
        self.allowance = LONGEST_ANSWER
        super().send(data)

    def readline(self) -> bytes:
        line = self.sock_file().readline(self.allowance + 1)
        self._spend(len(line))
        return line

    def read(self, size: int) -> bytes:
        if self.sink is None:
            self._spend(size)
            return self.sock_file().read(size)
        if self.sink.tell() + size > settings.MAX_UPLOAD_BYTES:
            raise OversizedError
        while size:
            if not (chunk := self.sock_file().read(min(size, CHUNK))):
                raise self.abort("cut short")
            try:
                size -= self.sink.write(chunk)
            except OSError:
                raise MailboxError(Fault.STORAGE) from None
        return b""

    def sock_file(self) -> Any:
        return vars(self).get("_file") or self.file  # Python 3.14 renamed it.

    def _spend(self, size: int) -> None:
        self.allowance -= size
        if self.allowance < 0:
            raise self.abort("too long")


class Folder:
    """An open folder. Each method raises MailboxError when the server fails."""

    def __init__(self, client: _Client, name: str) -> None:
        self._client, self.broken = client, False
        if not self._select(name):
            names = self._names()
            meant = meant_folder(name, names)
            if meant is None or not self._select(meant):
                raise MailboxError(Fault.FOLDER, ", ".join(sorted(names)))
        self.count = int(client.response("EXISTS")[1][-1] or 0)
        self.validity = int(client.response("UIDVALIDITY")[1][-1] or 0)
        self.next_uid = int(client.response("UIDNEXT")[1][-1] or 0)  # 0 if the server does not say.
        self._kept_flags = (client.response("PERMANENTFLAGS")[1][-1] or b"").decode(errors="replace").lower()
        self.writable = not client.is_readonly

    def last_uid(self) -> int:
        return max(self._search("UID", "*"), default=0) if self.count else 0

    def uids(self, first: int, last: int, since: date | None = None) -> list[int]:
        dated = ["SINCE", f"{since.day}-{_MONTHS[since.month - 1]}-{since.year}"] if since else []
        return sorted(uid for uid in self._search("UID", f"{first}:{last}", *dated) if first <= uid <= last)

    def outlines(self, uids: Sequence[int]) -> dict[int, Outline]:
        """Fetch messages' outlines, by UID. Some servers hang up at a damaged one, which sets `broken`."""
        answer: list[Any] = []
        try:
            status, given = self._client.uid("FETCH", _set_of(uids), _OUTLINE)
            answer = given if status == "OK" else []
        except (self._client.abort, OSError):
            self.broken = True
        except self._client.error:
            pass
        return {one.uid: one for one in read_outlines([*answer, *self._client.response("FETCH")[1]])}

    def download(self, uid: int, sink: IO[bytes]) -> bool:
        """Write the message out without marking it as read. False if it has left the folder."""
        self._client.sink = sink
        try:
            with _explained():
                status, _answer = self._client.uid("FETCH", str(uid), "(BODY.PEEK[])")
        finally:
            self._client.sink = None
        if status == "OK" and sink.tell():
            return True
        if self.uids(uid, uid):
            raise MailboxError(Fault.PROTOCOL)
        return False

    def mark(self, uids: Sequence[int], *, read: bool) -> None:
        """Flag messages as taken, and as read if asked. A server that refuses the flags is no error."""
        keyword = "\\*" in self._kept_flags or KEYWORD.lower() in self._kept_flags
        flags = [flag for flag, wanted in (("\\Seen", read), (KEYWORD, keyword)) if wanted]
        for flag in flags if self.writable else ():
            try:
                self._client.uid("STORE", _set_of(uids), "+FLAGS.SILENT", f"({flag})")
            except (self._client.abort, OSError):
                raise MailboxError(Fault.PROTOCOL) from None
            except self._client.error:
                continue

    def _select(self, name: str) -> bool:
        from imap_tools.utils import encode_folder

        try:
            return self._client.select(encode_folder(name).decode())[0] == "OK"
        except self._client.readonly:
            self._client.is_readonly = True
            return True
        except self._client.abort:
            raise
        except self._client.error as error:
            if "not connected" in str(error):  # Exchange took the token, but gives it no access.
                raise MailboxError(Fault.TOKEN) from None
            return False  # Some servers call a name with another separator bad syntax.

    def _names(self) -> dict[str, str]:
        from imap_tools.folder import MailBoxFolderManager

        folders = MailBoxFolderManager(SimpleNamespace(client=self._client)).list()
        return {one.name: one.delim for one in folders if "\\noselect" not in map(str.lower, one.flags)}

    def _search(self, *criteria: str) -> list[int]:
        with _explained():
            status, answer = self._client.uid("SEARCH", *criteria)
        if status != "OK":
            raise MailboxError(Fault.PROTOCOL)
        lines = [line for line in answer if isinstance(line, bytes)]
        return [int(word) for line in lines for word in re.findall(rb"\b\d{1,10}\b", line)]


@contextmanager
def open_folder(mailbox: Mailbox, seconds: float) -> Iterator[Folder]:
    """Sign in and open the mailbox's folder. The connection is cut after `seconds`, whatever it is doing."""
    secret = mailbox.secret() if mailbox.method == Method.PASSWORD else oauth.access_token(mailbox)
    with ExitStack() as stack:
        line = open_line(mailbox.host, mailbox.port, encrypted=mailbox.security != Security.NONE)
        stack.enter_context(line).settimeout(SILENCE_SECONDS)
        stack.enter_context(cut_at(time.monotonic() + seconds, line))
        with _explained():
            if mailbox.security == Security.TLS:
                secured = trusting(mailbox.authority).wrap_socket(line, server_hostname=mailbox.host)
                line = stack.enter_context(secured)
            client = _Client(line, mailbox.host)
            stack.callback(_hang_up, client)
            if mailbox.security == Security.STARTTLS:
                if "STARTTLS" not in client.capabilities:
                    raise MailboxError(Fault.TLS)
                client.starttls(trusting(mailbox.authority))
            _sign_in(client, mailbox, secret)
            folder = Folder(client, mailbox.folder)
        yield folder


def meant_folder(typed: str, names: dict[str, str]) -> str | None:
    """Find the one folder that a typed name fits, whatever its case, accents and separator.

    `names` maps each folder's name to its separator.
    """

    def key(name: str, separator: str) -> list[str]:
        parts = [fold(part).strip() for part in re.split(r"[/\\]", name.replace(separator or "/", "/"))]
        return parts[1:] if parts[0] in ("inbox", *_INBOX) else parts

    fitting = [name for name, separator in names.items() if key(name, separator) == key(typed, separator)]
    return fitting[0] if len(fitting) == 1 else None


def read_outlines(answer: Sequence[Any]) -> Iterator[Outline]:
    """Parse imaplib's answer to a FETCH, whose items come in any order around the headers."""
    items = headers = b""
    for piece in answer:
        if isinstance(piece, tuple):
            items, headers = items + piece[0], piece[1]
            continue
        items += piece or b""
        uid, size = (re.search(rb"\b%s (\d{1,15})\b" % name, items) for name in (b"UID", rb"RFC822\.SIZE"))
        if uid and size:  # Otherwise it is news of flags that someone else changed.
            arrived_at = _arrival(items)
            lines = sorted(b" ".join(line.lower().split()) for line in re.split(rb"\r?\n(?![ \t])", headers))
            named = any(re.match(rb"message-id: ?\S", line) for line in lines)
            label = hashlib.sha256(b"%d %s" % (arrived_at.timestamp(), b"".join(lines))).hexdigest()
            yield Outline(int(uid[1]), arrived_at, int(size[1]), label if named else "")
        items = headers = b""


def _arrival(items: bytes) -> datetime:
    """When the server received it; now, if the server gives no date that makes sense."""
    with suppress(ValueError, OverflowError, KeyError):
        if (local := imaplib.Internaldate2tuple(items)) and 1970 <= local.tm_year < 3000:
            return datetime.fromtimestamp(time.mktime(local), UTC)
    return timezone.now()


def _sign_in(client: _Client, mailbox: Mailbox, secret: str) -> None:
    user = mailbox.username
    try:
        if mailbox.method != Method.PASSWORD:
            # A refusal comes as a second challenge, which wants an empty answer.
            answers = iter([f"user={user}\1auth=Bearer {secret}\1\1".encode()])
            client.authenticate("XOAUTH2", lambda challenge: next(answers, b""))
        elif "AUTH=PLAIN" in client.capabilities:
            client.authenticate("PLAIN", lambda challenge: f"\0{user}\0{secret}".encode())
        else:  # imaplib's own LOGIN takes only ASCII.
            client.literal = secret.encode()  # type: ignore[assignment]
            status, answer = client._simple_command("LOGIN", client._quote(user).encode())
            if status != "OK":
                raise client.error(answer)
            client.state = "AUTH"
    except client.abort:
        raise
    except client.error as error:
        if re.search(r"\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG)\]", str(error)):
            raise MailboxError(Fault.BUSY) from None
        if mailbox.method == Method.PASSWORD:
            raise MailboxError(Fault.PASSWORD) from None
        oauth.drop_access_token(mailbox)
        raise MailboxError(Fault.TOKEN) from None


def _hang_up(client: _Client) -> None:
    """Log out. It never sends CLOSE, which would expunge what a person has marked as deleted."""
    with suppress(OSError):
        client.send(b"bye LOGOUT\r\n")
    with suppress(OSError):
        client.shutdown()


def _set_of(uids: Sequence[int]) -> str:
    return ",".join(map(str, uids))


@contextmanager
def _explained() -> Iterator[None]:
    """Turn network and IMAP errors into MailboxError.

    The server's words are dropped: they may echo secrets.
    """
    try:
        yield
    except ssl.SSLError as error:
        raise MailboxError(tls_fault(error)) from None
    except TimeoutError:
        raise MailboxError(Fault.TIMEOUT) from None
    except (OSError, ValueError, imaplib.IMAP4.error):
        raise MailboxError(Fault.PROTOCOL) from None
