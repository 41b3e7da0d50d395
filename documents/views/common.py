"""What several views need."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.contrib import messages

from core.access import Request
from core.errors import RefusedError
from documents.models import Decision

LAST_DECISION = "last_decision"


@contextmanager
def showing_refusal(request: Request) -> Iterator[None]:
    """Turn a refusal into a message on the next page."""
    try:
        yield
    except RefusedError as error:
        messages.error(request, error.message)


def take_last_decision(request: Request) -> Decision | None:
    """The decision just made, once, so that the page after it can offer to undo it."""
    pk = request.session.pop(LAST_DECISION, None)
    return Decision.objects.filter(pk=pk, standing=True).first() if pk else None


def valid_ids(texts: Iterable[str]) -> list[uuid.UUID]:
    ids = []
    for text in texts:
        with suppress(ValueError):
            ids.append(uuid.UUID(text))
    return ids
