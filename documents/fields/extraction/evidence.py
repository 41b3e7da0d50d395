"""What people's confirmed values say of a field: how each way of reading it has fared, and what is usual."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from core.text import aligned_key
from documents.fields.extraction.values import readings

# A way that failed found its label but no one value. A way whose label was absent has no outcome.
RIGHT, WRONG, FAILED = "right", "wrong", "failed"

Outcomes = Mapping[str, str]
Way = tuple[int, str]  # A rule's position, and the name of one of its ways.

_ADDRESS = re.compile(
    r"^(?:rua|r\.|av|avenida|alameda|al\.|travessa|rodovia|rod\.|estrada|praca|largo|quadra|caixa postal)\W"
    r"|^\d+ .*\b(?:street|st|avenue|ave|road|rd|drive|blvd)\b|\bp\.? ?o\.? box\b"
)
_LONGER = 4
_LARGER = 100
_YEARS = 60
_NEARER = 2


@dataclass(frozen=True)
class Answer:
    """A value that a person confirmed, "" for an absent one, and how each rule fared on that document."""

    value: str
    outcomes: Sequence[Outcomes]


@dataclass(frozen=True)
class Evidence:
    """A field's answers. The one that taught its newest rule comes last."""

    answers: Sequence[Answer] = ()

    def where(self, way: Way, outcome: str) -> set[int]:
        """The indexes of the answers on which a way had this outcome."""
        return self._index.get((way, outcome), set())

    @cached_property
    def _index(self) -> dict[tuple[Way, str], set[int]]:
        index = defaultdict(set)
        for at, answer in enumerate(self.answers):
            for rule, outcomes in enumerate(answer.outcomes):
                for name, outcome in outcomes.items():
                    index[(rule, name), outcome].add(at)
        return index

    @cached_property
    def sound(self) -> set[Way]:
        """The ways that have been right and never wrong."""
        return {way for way, outcome in self._index if outcome == RIGHT and not self.where(way, WRONG)}

    @cached_property
    def values(self) -> list[str]:
        return [answer.value for answer in self.answers if answer.value]

    def gist(self, type: str) -> str:
        """A summary that changes when the evidence may lead to other values.

        Counts enter it by their order of magnitude, so it changes ever more seldom as answers pile up.
        """
        counts = sorted((key, len(own).bit_length()) for key, own in self._index.items())
        return repr((counts, sorted(map(repr, _outline(type, self.values)))))


def is_unusual(type: str, value: str, confirmed: Sequence[str]) -> bool:
    """Whether a value is unlike all the confirmed ones, in its size, its year or its kind of text."""
    if not confirmed:
        return False
    if type == "text":
        lengths = [len(known) for known in confirmed]
        fits = min(lengths) / _LONGER <= len(value) <= max(*lengths, 6) * _LONGER
        return not fits or _kind(value) not in map(_kind, confirmed)
    if type == "date":
        return min(abs(int(value[:4]) - int(known[:4])) for known in confirmed) > _YEARS
    if type in ("money", "number"):
        # Few examples say little of the range. A zero says nothing of it.
        size, sizes = abs(Decimal(value)), [abs(Decimal(known)) for known in confirmed if Decimal(known)]
        factor = _LARGER * (1 if len(sizes) > 2 else 10)
        return bool(size and sizes) and not min(sizes) / factor <= size <= max(sizes) * factor
    return False


def likeliest_date(dates: Sequence[str], confirmed: Sequence[str]) -> str | None:
    """Of one date's possible centuries, the one that is far nearer to the confirmed dates."""
    if not confirmed:
        return None
    gaps = sorted((min(abs(int(date[:4]) - int(known[:4])) for known in confirmed), date) for date in dates)
    return gaps[0][1] if all(gap >= _NEARER * gaps[0][0] for gap, _date in gaps[1:]) else None


def _outline(type: str, confirmed: Sequence[str]) -> set[object]:
    """A coarse summary of what counts as usual, which seldom changes with one more value."""
    if type == "date":
        return {value[:3] for value in confirmed}
    if type in ("money", "number"):
        return {Decimal(value).adjusted() for value in confirmed}
    return {(_kind(value), len(value).bit_length()) for value in confirmed} if type == "text" else set()


def _kind(text: str) -> str:
    folded = aligned_key(text)
    if _ADDRESS.search(folded):
        return "address"
    if re.search(r"\w@\w|www\.|://", folded):
        return "link"
    if readings("date", text) and not text.isdigit():
        return "date"
    if re.search(r"[$€£]|^[\d.,]*[.,]\d\d$", text) and readings("money", text):
        return "amount"
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    return "words" if not digits or (" " in text and letters > 2 * digits) else "code"
