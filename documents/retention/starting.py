"""Comparing events' names, to tell which events start a rule's phases."""

import re
from functools import lru_cache

from core.text import fold
from documents.retention.models import Rule

FILING, TRANSFER = "Arquivamento", "transferencia"
# No event, filing and transfer. They mark only a record's own moves, so any event may stand for them.
ROUTINE_EVENTS = ("", "arquivamento", TRANSFER)
_FILLERS = {"apos", "ate", "after", "until", "a", "as", "o", "os", "the"}
_SEVERAL = re.compile(r"(?:mais recente|ultim[oa]|latest|later|last) (?:entre|dentre|of) ")


@lru_cache(maxsize=2048)
def event_key(name: str) -> str:
    """An event's name as it is compared: without case, accents, punctuation or words like "após"."""
    return " ".join(word for word in re.findall(r"\w+", fold(name)) if word not in _FILLERS)


def awaited_keys(rule: Rule) -> tuple[str, str]:
    """The keys of the events that start a rule's two phases.

    The second is empty if the intermediate phase simply follows the current one.
    """
    first, second = event_key(rule.current_event), event_key(rule.intermediate_event)
    return first, "" if second in (*ROUTINE_EVENTS, first) else second


def starts(wanted: str, key: str) -> bool:
    """Whether an event with this `key` starts a phase that waits for `wanted`.

    Any event shows that a record was filed. A rule that says "the latest of…" takes each event it names.
    """
    if wanted in ROUTINE_EVENTS or key == wanted:
        return True
    return bool(_SEVERAL.match(wanted)) and len(key) > 2 and f" {key} " in f"{wanted} "


def starts_whenever(wanted: str, other: str) -> bool:
    """Whether every event that starts `other` also starts `wanted`."""
    if wanted in ROUTINE_EVENTS or wanted == other:
        return True
    return other not in ROUTINE_EVENTS and not _SEVERAL.match(other) and starts(wanted, other)
