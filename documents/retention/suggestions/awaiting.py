"""A page's or a route's short wait for a suggestion that is on its way."""

from collections.abc import Callable
from contextlib import suppress

from core.models import User
from core.operations.heartbeats import live_workers
from core.threads import wait_for
from documents.access import visible
from documents.retention.jobs import SUGGEST, hurry_suggestions
from documents.retention.models import Record
from documents.retention.suggestions.state import correction_on_its_way, unsuggested

PATIENCE_SECONDS = 2.0
SUGGESTION = ("suggested", "source", "confidence", "evidence", "unfamiliar", "behind", "group", "closeness")


def await_suggestion(record: Record) -> bool:
    """Wait briefly for a record's suggestion, and refresh the record. Returns whether it is still to come."""
    if record.rule_id or _is_there(record):
        return False
    hurry_suggestions(record)
    return not _wait_until(lambda: _is_there(record))


def await_corrections(viewer: User | None) -> bool:
    """Wait briefly for suggestions to be renewed after a correction.

    Returns whether some are still to come.
    """
    behind = visible(viewer, unsuggested()).filter(behind=True)
    return not _wait_until(lambda: not (correction_on_its_way() or behind.exists()))


def _is_there(record: Record) -> bool:
    """Reload the record's suggestion, and say whether it is up to date."""
    # Asked first, because a worker marks the alike records in the transaction that ends a correction's news.
    coming = correction_on_its_way()
    with suppress(Record.DoesNotExist):
        record.refresh_from_db(fields=SUGGESTION)
    return not (coming or record.is_awaited)


def _wait_until(ready: Callable[[], bool]) -> bool:
    if ready():
        return True
    working = any(SUGGEST.queue in queues for queues in live_workers().values_list("queues", flat=True))
    return wait_for(False, ready, bool, PATIENCE_SECONDS if working else 0)
