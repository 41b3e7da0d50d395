"""How each way of reading a field has fared on the documents whose values people confirmed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from documents.fields.extraction.usual import outline

# A way that failed found its label but no one value. A way whose label was absent has no outcome.
RIGHT, WRONG, FAILED = "right", "wrong", "failed"

Outcomes = Mapping[str, str]
Way = tuple[int, str]  # A rule's position, and the name of one of its ways.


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
        """A summary that changes when the verdicts may, but ever more seldom as answers merely pile up."""
        counts = sorted((key, len(own).bit_length()) for key, own in self._index.items())
        return repr((counts, sorted(map(repr, outline(type, self.values)))))
