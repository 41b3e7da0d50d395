"""Which of two rules keeps a record for less time."""

from core.text import fold
from documents.retention.models import Destination, Rule

# Events that only mark a record's own moves, so they start the clock when any other rule's would.
ROUTINE_EVENTS = ("", "arquivamento", "transferencia")


def is_shorter(rule: Rule, other: Rule) -> bool | None:
    """Whether `rule` is too short for a record that belongs under `other`; None if that cannot be told.

    It is when a permanent record is given elimination, or a record fewer months from the same events.
    """
    if rule == other or rule.destination == Destination.PERMANENT:
        return False
    if other.destination == Destination.PERMANENT:
        return True if rule.destination == Destination.ELIMINATION else None
    ours, theirs = _months(rule), _months(other)
    if ours is None or theirs is None or _events(rule) != _events(other):
        return None
    return ours < theirs


def may_be_shorter(rule: Rule, other: Rule) -> bool:
    """For asking a person why: also where the two cannot be compared, but `rule` may well end first."""
    if (shorter := is_shorter(rule, other)) is not None:
        return shorter
    if other.destination == Destination.PERMANENT:
        return True
    ours, theirs = _months(rule), _months(other)
    if ours is None or theirs is None:
        return ours is not None
    return ours < theirs or bool(_events(other) - _events(rule))


def length_of(rule: Rule) -> tuple[bool, bool, int]:
    """A key that sorts rules from short to long: by months, then those that await an event, then for ever."""
    return rule.destination == Destination.PERMANENT, bool(_events(rule)), _months(rule) or 0


def _months(rule: Rule) -> int | None:
    """A phase that ends on an event adds no months to it. Without months or an event, it is not known."""
    if rule.current_months is None and not _events(rule):
        return None
    if rule.intermediate_months is None and _plain(rule.intermediate_event) in ROUTINE_EVENTS[1:]:
        return None  # The phase has a start, and its length is only in a note.
    return (rule.current_months or 0) + (rule.intermediate_months or 0)


def _events(rule: Rule) -> set[str]:
    return {_plain(rule.current_event), _plain(rule.intermediate_event)} - set(ROUTINE_EVENTS)


def _plain(event: str) -> str:
    return " ".join(fold(event).split())
