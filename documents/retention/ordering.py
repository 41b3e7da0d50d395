"""Which of two rules keeps a record for less time."""

from documents.retention.models import Destination, Rule
from documents.retention.starting import ROUTINE_EVENTS, TRANSFER, awaited_keys, event_key, starts_whenever


def covers(new: Rule, old: Rule) -> bool:
    """Whether no events, dates or holds let a record be erased sooner under `new` than under `old`.

    A rule to complete is covered only by itself or a permanent one. It covers only what its periods would
    cover as they stand, so that completing it does not shorten what came to it from a longer rule.
    """
    if new.destination == Destination.PERMANENT:
        return True
    if old.destination == Destination.PERMANENT or drops_suspension(new, old):
        return False
    if _never_ends(old):
        return new.pk == old.pk and _never_ends(new) and _outlasts(new, old)
    return _outlasts(new, old)


def drops_suspension(new: Rule, old: Rule) -> bool:
    """Whether legal holds suspend the period of `old`, and not that of `new`."""
    return old.suspended_by_holds and not new.suspended_by_holds


def is_shorter(rule: Rule, other: Rule) -> bool | None:
    """Whether `rule` is too short for a record that belongs under `other`; None if that cannot be told.

    It is when a permanent record is given elimination, or a record fewer months from the same events,
    or no more months and no suspension by holds.
    """
    if rule == other or rule.destination == Destination.PERMANENT:
        return False
    if other.destination == Destination.PERMANENT:
        return True if rule.destination == Destination.ELIMINATION else None
    ours, theirs = _months(rule), _months(other)
    if ours is None or theirs is None or _events(rule) != _events(other):
        return None
    if drops_suspension(rule, other):
        return ours <= theirs or None
    return ours < theirs


def may_be_shorter(rule: Rule, other: Rule) -> bool:
    """Whether choosing `rule` in place of `other` needs a reason.

    It does where `rule` is shorter, and where the two cannot be compared but `rule` may well end first.
    """
    if (shorter := is_shorter(rule, other)) is not None:
        return shorter
    if other.destination == Destination.PERMANENT or drops_suspension(rule, other):
        return True
    ours, theirs = _months(rule), _months(other)
    if ours is None or theirs is None:
        return ours is not None
    return ours < theirs or bool(_events(other) - _events(rule))


def length_of(rule: Rule) -> tuple[bool, bool, int, bool]:
    """A key that sorts rules from short to long: by months, then those that await an event, then for ever."""
    for_ever = rule.destination == Destination.PERMANENT
    return for_ever, bool(_events(rule)), _months(rule) or 0, rule.suspended_by_holds


def _never_ends(rule: Rule) -> bool:
    """Whether the rule lacks something that it needs to give a record a final date."""
    unknown = rule.current_months is None and event_key(rule.current_event) in ROUTINE_EVENTS
    return rule.to_complete or not rule.destination or unknown


def _outlasts(new: Rule, old: Rule) -> bool:
    """Whether `new` starts no sooner than `old`, and keeps a record at least as long after any event."""
    (first, second), (old_first, old_second) = awaited_keys(new), awaited_keys(old)
    current, later = new.current_months or 0, new.intermediate_months or 0
    old_current, old_later = old.current_months or 0, old.intermediate_months or 0
    if not starts_whenever(old_first, first):
        return False
    if old_second:
        return second == old_second and later >= old_later and max(current, later) >= old_current
    if second:  # Then a transfer puts nothing off.
        return old_first != TRANSFER and not old_later and later >= old_current
    if (first == TRANSFER) != (old_first == TRANSFER) or later < old_later:
        return False
    if current + later == old_current + old_later:
        # A phase that ends on a day which its month lacks puts the next one off by a day or more.
        return current == old_current or not old_later
    return current + later > old_current + old_later


def _months(rule: Rule) -> int | None:
    """The months of both phases together, or None if a length is not known.

    A phase that ends on an event adds no months.
    """
    if rule.current_months is None and not _events(rule):
        return None
    if rule.intermediate_months is None and event_key(rule.intermediate_event) in ROUTINE_EVENTS[1:]:
        return None  # The phase has a start, and its length is only in a note.
    return (rule.current_months or 0) + (rule.intermediate_months or 0)


def _events(rule: Rule) -> set[str]:
    """The keys of the events that the rule waits for, other than filing and transfer."""
    return {event_key(rule.current_event), event_key(rule.intermediate_event)} - set(ROUTINE_EVENTS)
