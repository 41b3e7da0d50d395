"""What each record has gained, kept apart from the product and with arithmetic of its own."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass, field

from documents.models import CLASSIFIED, Document
from documents.retention.custody.models import Event
from documents.retention.protection.questions import open_questions

NEVER = dt.date(2199, 1, 1)


@dataclass(eq=False)
class Held:
    first: dt.date
    last: dt.date | None = None
    standing: bool = False


@dataclass(eq=False)
class Entry:
    named: bool = False  # Its name mentions the person whom standing holds are for.
    rules: set = field(default_factory=set)
    waived: set = field(default_factory=set)
    event: dt.date | None = None
    date: dt.date | None = None
    holds: set = field(default_factory=set)
    mates: set = field(default_factory=set)

    def inherit(self, other):
        if not self.rules or (self.event and other.event):
            self.event = latest(self.event, other.event)
        self.rules |= other.rules
        self.holds |= other.holds


def latest(*days):
    return max(filter(None, days), default=None)


class Ledger:
    """Nothing is struck from it but by `decided`."""

    def __init__(self):
        self.entries, self.approved, self.holds = defaultdict(Entry), {}, {}

    def observe(self):
        """Note what the documents' templates, dates and dossiers give them now."""
        dossiers, waiting = defaultdict(set), {e for e in self.entries.values() if e.rules and not e.event}
        for document in Document.with_binned.select_related("record__rule", "custody", "template_class"):
            entry, record = self.entries[document.pk], getattr(document, "record", None)
            entry.date = latest(document.date, entry.date if entry.rules or entry.event else None)
            if record and record.rule:
                entry.rules.add(record.rule)
            if record and (record.by_class_rule or not (record.rule or document.binned_at)):
                entry.rules |= self.approved_for(document) - entry.waived
            if entry.named:
                entry.holds |= {held for held in self.holds.values() if held.standing and not held.last}
            if dossier := getattr(document, "custody", None) and document.custody.dossier:
                dossiers[dossier].add(entry)
        for members in dossiers.values():
            event = latest(*(entry.event for entry in members))
            for entry in members:
                entry.mates |= members
                entry.event = None if entry in waiting else event

    def approved_for(self, document):
        node = document.template_class if document.status in CLASSIFIED else None
        while node and node.pk not in self.approved:
            node = node.parent
        return {self.approved[node.pk]} if node else set()

    def decided(self, pk, *, rules=False, date=False, dossier=False):
        """An archivist has chosen: what the record has now is what it must keep."""
        entry, document = self.entries[pk], Document.with_binned.select_related("record__rule").get(pk=pk)
        if rules:
            kept = {document.record.rule, *(one.rule for one in open_questions().filter(document=pk))}
            entry.waived |= entry.rules | self.approved_for(document)
            entry.rules &= kept
        if date:
            entry.date = document.date
        if dossier:
            parted = entry.mates | {entry}
            for key, one in self.entries.items():
                if one in parted:
                    one.mates.clear()
                    one.event = latest(*Event.objects.filter(document=key).values_list("date", flat=True))
            self.observe()
            self.share_events()

    def share_events(self):
        for entry in self.entries.values():
            entry.event = latest(entry.event, *(mate.event for mate in entry.mates))

    def forget(self, pk):
        gone = self.entries.pop(pk)
        for entry in self.entries.values():
            entry.mates.discard(gone)

    def last_day(self, pk):
        """The last day on which the document must not be erased; None if nothing protects it."""
        case = self.entries[pk].mates | {self.entries[pk]}
        holds = {held for entry in case for held in entry.holds}
        if any(held.last is None for held in holds):
            return NEVER
        return latest(*(_end(rule, entry, holds) for entry in case for rule in entry.rules))


def _end(rule, entry, holds):
    if rule.destination == "permanent" or entry.event is None:
        return NEVER
    start = latest(entry.event, entry.date)
    end = start.replace(year=start.year + rule.current_months // 12)
    days = {held.first + dt.timedelta(n) for held in holds for n in range((held.last - held.first).days + 1)}
    return end + dt.timedelta(sum(start < day <= end for day in days) if rule.suspended_by_holds else 0)
