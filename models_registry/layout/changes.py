"""How a document's outline departs from those of a class's nearest examples.

What all the examples have is taken for fixed. One example cannot tell its values from its fixed wording, so
the class's siblings, the other classes of the same make, lend what they have shown to vary.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import TypeVar

from models_registry.layout.match import Verdict
from models_registry.layout.outline import Outline

OTHER_LABELS_FROM = 0.5
OTHER_PRINT_FROM = 3
OTHER_PAGES_FROM = 0.6

Siblings = Sequence[Sequence[Outline]]
"""The nearest examples of each sibling class."""
Item = TypeVar("Item")


@dataclass(frozen=True)
class Changes:
    """Counts and shares of what is fixed in the class and gone from the document."""

    heading: int = 0
    leading: int = 0
    naming: int = 0
    """Lines that name the issuer or the type: titles, and leading lines that several examples have."""
    identifying: int = 0
    """Heading lines in places where each sibling keeps its own wording."""
    overwritten: float = 0.0
    """Heading lines with something else in their place."""
    own_leading: int = 0
    """Leading lines that no sibling has, and that the document does have."""
    unnamed: bool = False
    """It has none of them, though the class has some, and siblings to be told from."""
    own_logo: bool = False
    other_logo: bool = False
    """One is gone or replaced, or the class has none and the document does."""
    other_edition: bool = False
    lines: float = 0.0
    family_lines: float = 0.0
    """Lines that a sibling has too."""
    moved: float = 0.0
    resized: float = 0.0
    labels: float = 0.0
    """Labels gone, as far as others came in their stead."""
    preprinted: int = 0
    """The same, as a count, for lines in a type that values are not set in."""
    later: float = 0.0
    """The same for the lines of the other pages."""

    @property
    def objection(self) -> Verdict | None:
        """A change that no likeness elsewhere makes up for."""
        if self.other_edition:
            return Verdict.OTHER_EDITION
        if self.naming or self.identifying or ((self.other_logo or self.unnamed) and not self.own_logo):
            return Verdict.OTHER_HEADING
        if self.labels >= OTHER_LABELS_FROM or self.preprinted >= OTHER_PRINT_FROM:
            return Verdict.OTHER_LABELS
        return Verdict.OTHER_PAGES if self.later >= OTHER_PAGES_FROM else None


def compare(document: Outline, examples: Sequence[Outline], siblings: Siblings) -> Changes:
    kin = [example for sibling in siblings for example in sibling]
    places = examples[0].heading
    heading = _fixed(example.heading for example in examples)
    leading = heading.intersection(examples[0].leading)
    # Another program may join or part lines, so only a title must be a whole line.
    gone = {line for line in heading if f" {line} " not in document.text}
    titles = heading.intersection(examples[0].titles)
    gone |= {
        line for line in titles.difference(document.leading) if document.heading.get(line) != places[line]
    }
    steadiness = _steadiness(siblings if gone else ())
    gone = {line for line in gone if steadiness[places[line]] >= 0}

    lines = _firm(attrgetter("lines"), examples, siblings)
    lost = lines.difference(document.lines)
    unprinted = [
        line for line in lost.intersection(examples[0].preprinted) if f" {line} " not in document.text
    ]
    newly_printed = set(document.preprinted).difference(*(example.lines for example in examples))
    family_lines = lines & _seen(one.lines for one in kin) if lost else set()
    own_leading = leading - _seen(one.heading for one in kin)
    own_logos = _seen(example.logos for example in examples) - _seen(one.logos for one in kin)
    return Changes(
        heading=len(gone),
        leading=len(gone & leading),
        naming=len(gone & (leading if len(examples) > 1 else titles)),
        identifying=sum(steadiness[places[line]] > 0 for line in gone & leading),
        overwritten=sum(places[line] in document.heading.values() for line in gone) / (len(heading) + 1),
        own_leading=len(own_leading - gone),
        unnamed=bool(siblings and own_leading) and own_leading <= gone,
        own_logo=not own_logos.isdisjoint(document.logos),
        other_logo=_has_other_logo(document.logos, [example.logos for example in examples]),
        other_edition=is_other_edition(document, examples),
        lines=len(lost) / (len(lines) + 1),
        family_lines=len(family_lines & lost) / (len(family_lines) + 3),
        moved=_restyled(document, examples, 0, 4),
        resized=_restyled(document, examples, 1, 0.4),
        labels=_exchanged(document.labels, [example.labels for example in examples], 1),
        preprinted=min(len(unprinted), len(newly_printed)),
        later=_exchanged(document.later, [example.later for example in examples if example.later], 2),
    )


def first_lost_sentence(document: Outline, examples: Sequence[Outline], siblings: Siblings) -> int | None:
    """The least checksum of the fixed prose that the document lacks: a one-value MinHash of that loss."""
    return min(_firm(attrgetter("prose"), examples, siblings).difference(document.prose), default=None)


def is_other_edition(document: Outline, examples: Sequence[Outline]) -> bool:
    return _is_replaced(document.editions, [example.editions for example in examples])


def is_tied(document: Outline, best: Sequence[Outline], rival: Sequence[Outline]) -> bool:
    """Whether nothing but values would make it the best class's rather than the rival's."""
    fixtures = attrgetter("fixtures")

    def support(examples: Sequence[Outline], others: Sequence[Outline]) -> int:
        telling = _fixed(map(fixtures, examples)) - _seen(map(fixtures, others))
        return len(telling & document.fixtures) - len(telling - document.fixtures)

    return support(best, rival) <= support(rival, best) and not compare(document, rival, [best]).objection


def _has_other_logo(logos: Mapping[str, str], examples: Sequence[Mapping[str, str]]) -> bool:
    is_first = bool(logos) and not any(examples)
    return is_first or not _fixed(examples).issubset(logos) or _is_replaced(logos, examples)


def _is_replaced(marks: Mapping[str, str], examples: Sequence[Mapping[str, str]]) -> bool:
    """Whether an unknown mark stands in a slot of the class's.

    A slot in which two examples each have a mark of their own holds a value, such as a QR code.
    """
    holders = Counter(mark for example in examples for mark in example)
    lone = Counter(
        slot for example in examples for slot in {example[mark] for mark in example if holders[mark] == 1}
    )
    slots = _seen(example.values() for example in examples)
    return any(mark not in holders and slot in slots and lone[slot] < 2 for mark, slot in marks.items())


def _steadiness(siblings: Siblings) -> Counter[str]:
    """For each place in the heading, the siblings that keep its wording less those that vary it."""
    votes: Counter[str] = Counter()
    for sibling in (sibling for sibling in siblings if len(sibling) > 1):
        fixed = _fixed(one.heading for one in sibling)
        for place, steady in {(at, line in fixed) for one in sibling for line, at in one.heading.items()}:
            votes[place] += 1 if steady else -1
    return votes


def _restyled(document: Outline, examples: Sequence[Outline], trait: int, slack: float) -> float:
    """The least share of the lines in common with an example that differ in a trait by over `slack`."""
    least = 1.0
    for example in examples:
        both = [
            (ours, theirs) for line, ours in document.lines.items() if (theirs := example.lines.get(line))
        ]
        differing = [ours for ours, theirs in both if abs(ours[trait] - theirs[trait]) > slack]
        if not differing:
            return 0.0
        least = min(least, len(differing) / (len(both) + 1))
    return least


def _exchanged(document: Collection[str], examples: Sequence[Collection[str]], caution: int) -> float:
    """The lesser of the shares lost and gained. `caution` keeps a few from counting for much."""
    fixed = _fixed(examples)
    lost, gained = fixed.difference(document), set(document).difference(*examples)
    return min(len(lost) / (len(fixed) + caution), len(gained) / (len(document) + caution))


def _firm(
    part: Callable[[Outline], Iterable[Item]], examples: Sequence[Outline], siblings: Siblings
) -> set[Item]:
    """What all the examples have, unless it comes and goes within a sibling."""
    several = (sibling for sibling in siblings if len(sibling) > 1)
    varying = (_seen(map(part, sibling)) - _fixed(map(part, sibling)) for sibling in several)
    return _fixed(map(part, examples)).difference(*varying)


def _fixed(sets: Iterable[Iterable[Item]]) -> set[Item]:
    first, *others = [*sets] or [()]
    return set(first).intersection(*others)


def _seen(sets: Iterable[Iterable[Item]]) -> set[Item]:
    return set(chain.from_iterable(sets))
