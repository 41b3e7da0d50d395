"""Messages between a process and its child: two lengths, a JSON header, then raw bytes."""

import json
import struct
from typing import IO, Any

_LENGTHS = struct.Struct("!IQ")
_CHUNK = 2**18


def send(pipe: IO[bytes], header: dict[str, Any], body: bytes = b"") -> None:
    encoded = json.dumps(header).encode()
    for part in (_LENGTHS.pack(len(encoded), len(body)) + encoded, body):
        rest = memoryview(part)
        while rest:
            rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> tuple[dict[str, Any], bytes]:
    """Raise EOFError if the other end goes away first, or sends what is no message."""
    header_length, body_length = _LENGTHS.unpack(_read(pipe, _LENGTHS.size))
    try:
        header = json.loads(_read(pipe, header_length))
    except (ValueError, RecursionError):
        raise EOFError from None
    if not isinstance(header, dict):
        raise EOFError
    return header, _read(pipe, body_length)


def _read(pipe: IO[bytes], length: int) -> bytes:
    chunks = []
    while length:
        chunk = pipe.read(min(length, _CHUNK))
        if not chunk:
            raise EOFError
        chunks.append(chunk)
        length -= len(chunk)
    return b"".join(chunks)
