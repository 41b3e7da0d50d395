"""One signed POST. `http.client` follows no redirect and knows no proxy; the answer's body is never read."""

import base64
import hmac
import secrets
import socket
import ssl
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException

from core.errors import RefusedError
from core.operations.timeouts import cut_at
from documents.webhooks.addresses import Endpoint, allowed_addresses, parse_url
from documents.webhooks.models import Fault

TOTAL_SECONDS = 10.0
CONNECT_SECONDS = 4.0
SECRET_PREFIX = "whsec_"


@dataclass(frozen=True)
class Answer:
    status: int | None = None
    fault: str = ""

    @property
    def accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signature(secret: str, id: str, timestamp: int, body: bytes) -> str:
    """Sign a delivery as Standard Webhooks defines it."""
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    digest = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


def send(url: str, secret: str, id: str, body: bytes) -> Answer:
    deadline, timestamp = time.monotonic() + TOTAL_SECONDS, int(time.time())
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Triagem",
        "Connection": "close",
        "webhook-id": id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(secret, id, timestamp, body),
    }
    try:
        return Answer(_post(parse_url(url), headers, body, deadline))
    except RefusedError as refusal:
        return Answer(fault=refusal.code)
    except (OSError, HTTPException) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            return Answer(fault=Fault.TIMEOUT)
        return Answer(fault=Fault.TLS if isinstance(error, ssl.SSLError) else Fault.CONNECTION)


def _post(endpoint: Endpoint, headers: dict[str, str], body: bytes, deadline: float) -> int:
    with ExitStack() as stack:
        line = stack.enter_context(_connect(endpoint, deadline))
        line.settimeout(TOTAL_SECONDS)
        stack.enter_context(cut_at(deadline, line))
        if endpoint.secure:
            line = ssl.create_default_context().wrap_socket(line, server_hostname=endpoint.host)
        connection = stack.enter_context(closing(HTTPConnection(endpoint.host, endpoint.port)))
        connection.sock = line
        connection.request("POST", endpoint.path, body, {"Host": endpoint.authority, **headers})
        return stack.enter_context(connection.getresponse()).status


def _connect(endpoint: Endpoint, deadline: float) -> socket.socket:
    failure: OSError = TimeoutError()
    for address in allowed_addresses(endpoint):
        if (left := deadline - time.monotonic()) > 0:
            try:
                return socket.create_connection((address, endpoint.port), min(left, CONNECT_SECONDS))
            except OSError as error:
                failure = error
    raise failure
