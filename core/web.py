"""What many views need: refusals as messages, the way back, and posted ids."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.contrib import messages
from django.utils.http import url_has_allowed_host_and_scheme

from core.access import Request
from core.errors import RefusedError


@contextmanager
def showing_refusal(request: Request) -> Iterator[None]:
    """Turn a refusal into a message on the next page."""
    try:
        yield
    except RefusedError as error:
        messages.error(request, error.message)


def way_back(request: Request) -> str:
    """Give the address that a form posted as `next`, or "" unless it is one of this site."""
    back = request.POST.get("next", "")
    return back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else ""


def valid_ids(texts: Iterable[str]) -> list[uuid.UUID]:
    ids = []
    for text in texts:
        with suppress(ValueError):
            ids.append(uuid.UUID(text))
    return ids
