"""A ZIP file that is sent as it is written, so that its size costs no memory."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from django.http import StreamingHttpResponse
from django.utils import timezone, translation


class Member(NamedTuple):
    name: str
    file: IO[bytes]  # Closed once it is read.
    size: int = 0  # It tells zipfile whether ZIP64 is needed.


def zip_response(name: str, members: Iterable[Member]) -> StreamingHttpResponse:
    """`members` is read while the response is sent, in the request's language."""
    pieces = filter(None, _zipped(members, translation.get_language() or "en"))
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


def _zipped(members: Iterable[Member], language: str) -> Iterator[bytes]:
    pipe = _Pipe()
    with translation.override(language), zipfile.ZipFile(pipe, "w") as archive:
        for name, file, size in members:
            member = zipfile.ZipInfo(name, timezone.localtime().timetuple()[:6])
            member.file_size = size
            member.compress_type = zipfile.ZIP_DEFLATED  # Some readers refuse streamed, stored members.
            with file, archive.open(member, "w") as target:
                while piece := file.read(2**18):
                    target.write(piece)
                    yield pipe.take()
    yield pipe.take()
