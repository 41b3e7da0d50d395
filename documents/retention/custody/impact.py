"""What a change of rule or schedule would do to the records, before it is made."""

import datetime
import uuid
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext_lazy as _

from documents.models import Document
from documents.retention.custody.scheduling import terms_of
from documents.retention.custody.terms import Term
from documents.retention.models import Destination, Record, Rule

SHOWN = 10
# The harmful ones first.
EFFECTS = {
    "newly_due": _("Become due for elimination at once"),
    "to_elimination": _("Lose permanent custody"),
    "earlier": _("End earlier"),
    "dated": _("Get a date"),
    "later": _("End later"),
    "undated": _("Lose their date"),
    "to_permanent": _("Go to permanent custody"),
}


@dataclass
class Impact:
    records: int = 0  # Under the rules, or in a dossier with one that is.
    counts: Counter[str] = field(default_factory=Counter)
    changes: list[tuple[uuid.UUID, Term, Term]] = field(default_factory=list)  # The most harmful few.

    def effects(self) -> list[tuple[object, int]]:
        return [(label, self.counts[name]) for name, label in EFFECTS.items() if self.counts[name]]

    def examples(self) -> list[tuple[Document, Term, Term]]:
        documents = Document.objects.in_bulk([pk for pk, _before, _after in self.changes])
        return [(documents[pk], before, after) for pk, before, after in self.changes if pk in documents]


def impact_of(instead: Mapping[int, Rule]) -> Impact:
    """The effect of putting other rules in the place of those with these ids. Stores nothing."""
    ids = list(Record.objects.filter(rule__in=instead).values_list("pk", flat=True))
    before, after = terms_of(ids), terms_of(ids, instead)
    impact, ranked = Impact(len(after)), []
    for pk in after.keys() & before.keys():
        if effects := list(_effects(before[pk], after[pk])):
            impact.counts.update(effects)
            ranked.append((list(EFFECTS).index(effects[0]), after[pk].ends_on or datetime.date.max, pk))
    impact.changes = [(pk, before[pk], after[pk]) for _rank, _date, pk in sorted(ranked)[:SHOWN]]
    return impact


def _effects(before: Term, after: Term) -> Iterator[str]:
    was_kept, is_kept = (term.destination == Destination.PERMANENT for term in (before, after))
    if after.is_due and not before.is_due:
        yield "newly_due"
    if was_kept and not is_kept:
        yield "to_elimination"
    if before.ends_on and after.ends_on and before.ends_on != after.ends_on:
        yield "earlier" if after.ends_on < before.ends_on else "later"
    if bool(before.ends_on) != bool(after.ends_on):
        yield "dated" if after.ends_on else "undated"
    if is_kept and not was_kept:
        yield "to_permanent"
