"""Why a document was matched with an example, in lines that a person can check."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.redacted import Summary
from models_registry.layout.features import SCAN_CHANNELS, Channel, describe, line_words

ALIKE_FROM = 0.75


@dataclass(frozen=True)
class Explanation:
    """Redacted lines, the most telling first."""

    matched: list[str]
    missing: list[str]  # The example has them, and the document does not.
    added: list[str]
    differing: list[Channel]


def explain(
    document: Summary, example: Summary, siblings: Sequence[Summary], rival: Summary | None
) -> Explanation:
    """List the lines that a document and an example share, and those that only one has.

    `siblings` are other examples of the class: what they share with `example` is its fixed wording.
    `rival` is the second best class's example: matched wording that it lacks decided the match.
    """
    ours, theirs = _lines(document), _lines(example)
    others = [_lines(sibling) for sibling in siblings]
    rivals = _lines(rival) if rival else {}

    def rarity(key: str) -> int:
        return sum(key not in lines for lines in others)

    matched = sorted((key for key in ours if key in theirs), key=lambda key: (rarity(key), key in rivals))
    missing = sorted((key for key in theirs if key not in ours), key=rarity)
    added = sorted((key for key in ours if key not in theirs), key=rarity, reverse=True)
    mine, its = describe(document), describe(example)
    channels = SCAN_CHANNELS if document.scanned or example.scanned else list(Channel)
    return Explanation(
        [ours[key] for key in matched],
        [theirs[key] for key in missing],
        [ours[key] for key in added],
        [c for c in channels if len(mine[c] & its[c]) < ALIKE_FROM * len(mine[c] | its[c])],
    )


def _lines(summary: Summary) -> dict[str, str]:
    """Each line from the top down, keyed by its words, so that numbers and masks make no difference."""
    lines: dict[str, str] = {}
    for line in sorted(summary.own().lines, key=lambda line: (line.page, line.y)):
        if words := line_words(line):
            lines.setdefault(" ".join(words), line.text)
    return lines
