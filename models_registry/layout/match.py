"""What every matcher takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from core.redacted import Summary
from models_registry.layout.minhash import Hashes

FEWEST_WORDS = 12
"""With fewer distinct words, a document gets a best candidate but is never accepted."""


class Caution(StrEnum):
    """How sure a matcher must be to accept. Each matcher has its own threshold for each level."""

    BOLD = "bold"
    RELAXED = "relaxed"
    BALANCED = "balanced"
    STRICT = "strict"


class Verdict(StrEnum):
    """The values are public reason codes."""

    MATCHED = "matched"
    WEAK_MATCH = "weak_match"
    SINGLE_EXAMPLE = "single_example"
    OTHER_EDITION = "other_edition"
    OTHER_HEADING = "other_heading"
    OTHER_LABELS = "other_labels"
    OTHER_PAGES = "other_pages"
    CLOSE_CLASSES = "close_classes"
    CONFLICTING_LABELS = "conflicting_labels"
    DISPUTED_EXAMPLE = "disputed_example"  # Given by whoever knows of disputes, never by a matcher.
    TOO_LITTLE_TEXT = "too_little_text"
    NO_MATCH = "no_match"
    EMPTY_BASE = "empty_base"

    @property
    def status(self) -> str:
        if self is Verdict.MATCHED:
            return "accepted"
        return "unknown" if self in (Verdict.NO_MATCH, Verdict.EMPTY_BASE) else "review"


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """A signature, which stays in memory, and the detail that is fetched only for the nearest examples."""

    signature: Hashes
    detail: bytes
    words: int
    scanned: bool = False


@dataclass(frozen=True, slots=True)
class Candidate:
    """A class, with its example nearest to the document."""

    label: int
    example: int
    similarity: float


@dataclass(frozen=True, slots=True)
class Match:
    verdict: Verdict
    confidence: float = 0.0
    candidates: tuple[Candidate, ...] = ()
    deviation: int | None = None
    """Tends to be equal for documents that lack the same fixed wording of the same class."""


FetchDetails = Callable[[Sequence[int]], Mapping[int, bytes]]


class Matcher(Protocol):
    def fingerprint(self, summary: Summary) -> Fingerprint: ...

    def add(self, example: int, label: int, signature: Hashes) -> None: ...

    def match(self, query: Fingerprint, caution: Caution = Caution.BALANCED) -> Match: ...

    def match_summary(self, summary: Summary, caution: Caution = Caution.BALANCED) -> Match:
        """The same as matching its fingerprint."""


def distinct_words(summary: Summary) -> int:
    """Count the different words, or characters in a script without spaces. Masks do not count."""
    text = summary.own().text
    return len(_words_in(text)) + sum(char >= "\u2e80" and char.isalpha() for char in set(text))


def words_up_to_fewest(summary: Summary) -> int:
    """As `distinct_words`, but it stops counting once there are `FEWEST_WORDS`."""
    words: set[str] = set()
    for line in summary.own().lines:
        words |= _words_in(line.text)
        if len(words) >= FEWEST_WORDS:
            return len(words)
    return distinct_words(summary)


def _words_in(text: str) -> set[str]:
    return {word for word in set(text.split()) if any(map(str.isalpha, word))}
