"""Opening e-mail messages, in the child."""

from collections.abc import Callable

from core.decoding import decode_text
from documents.reading.kinds import Kind


def message_lines(data: bytes, kind: Kind) -> list[str]:
    return (decode_text(data) or "").splitlines()


OPERATIONS: dict[str, Callable[..., bytes]] = {}
