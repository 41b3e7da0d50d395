"""A ZIP file that is sent as it is written, so that its size costs no memory."""

import io
import zipfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from typing import IO, NamedTuple

from django.http import StreamingHttpResponse
from django.utils import timezone, translation

# Readers look this far back for a directory, and could take that of a member which is itself a ZIP.
_SPOILER = b"\xff" * (2**16 + 22)


class Member(NamedTuple):
    name: str
    file: IO[bytes] | Generator[bytes]  # Closed once it is read.
    size: int = 0  # It tells zipfile whether ZIP64 is needed.


def zip_response(
    name: str, members: Iterable[Member], during: AbstractContextManager[object] | None = None
) -> StreamingHttpResponse:
    """Send `members` as they are read, in the request's language and inside the context `during`.

    An error ends the download inside a member and with no directory, so no reader takes it for whole.
    """
    pieces = _sent(members, translation.get_language() or "en", during or nullcontext())
    response = StreamingHttpResponse(pieces, content_type="application/zip")
    response["Content-Disposition"] = f'attachment; filename="{name}.zip"'
    return response


class _Pipe(io.RawIOBase):
    """Holds what zipfile has written until it is sent."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _sent(
    members: Iterable[Member], language: str, during: AbstractContextManager[object]
) -> Iterator[bytes]:
    try:
        with translation.override(language), during:
            yield from zipped(members)
    except Exception:
        yield _SPOILER
        raise


def zipped(members: Iterable[Member]) -> Iterator[bytes]:
    """Give a ZIP file in pieces. A member's end is held back until the next one has begun."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, file, size in members:
            member = zipfile.ZipInfo(name, timezone.localtime().timetuple()[:6])
            member.file_size = size
            member.compress_type = zipfile.ZIP_DEFLATED  # Some readers refuse streamed, stored members.
            with closing(file), archive.open(member, "w") as target:
                for piece in file if isinstance(file, Generator) else iter(partial(file.read, 2**18), b""):
                    target.write(piece)
                    if written := pipe.take():
                        yield written
    yield pipe.take()
