"""Whatever people do, in whatever order, no confirmed record goes early or under a hold.

The machine keeps a ledger of its own, with its own arithmetic, and checks each disappearance against it.
"""

import datetime as dt
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from unittest import mock

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from core.errors import RefusedError
from core.jobs import drain
from core.models import Role, User
from documents.bin import bin_documents, restore_documents
from documents.deletion.erasing import erase_documents
from documents.hooks import Way, obstacles
from documents.models import Document
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import place_hold, release_hold
from documents.retention.custody.overrides import override_period
from documents.retention.disposal import batches
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.drafts import draft_batch
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import Batch
from documents.retention.schedule.editing import change_rule
from documents.storage.files import original_name
from tests.documents.retention.records import END, UNSHRUNK, give_rule, make_record, make_rule

START = dt.datetime(2028, 2, 28, 15, tzinfo=dt.UTC)
PAST = dt.date(2020, 2, 29)
picks = st.integers(0, 11)
periods = st.sampled_from([12, 96, 97, 600])
DAYS = [PAST, dt.date(2020, 1, 31), dt.date(2027, 2, 28), dt.date(2040, 1, 1)]
dates = st.sampled_from(DAYS)


@dataclass(eq=False)
class Entry:
    document: Document
    rule: int | None
    events: list = field(default_factory=list)
    dossier: str = ""
    override: tuple | None = None
    binned: bool = False


def whole_months(start, day):
    return (day.year - start.year) * 12 + day.month - start.month - (day.day < start.day)


class Archive(RuleBasedStateMachine):
    outcomes = Counter()

    def __init__(self):
        super().__init__()
        self.now, self.entries, self.holds, self.approved = START, [], {}, []
        self.stack = ExitStack()
        self.stack.enter_context(transaction.atomic())
        self.stack.enter_context(mock.patch.object(timezone, "now", lambda: self.now))
        self.ana, self.rui = (User.objects.create(username=name, role=Role.ARCHIVIST) for name in "ar")
        self.terms = [{"current_months": 12, "destination": "elimination"} for _ in range(2)]
        self.rules = [make_rule(12, notes="Conferir.") for _ in self.terms]

    def teardown(self):
        transaction.set_rollback(True)
        self.stack.close()

    def pick(self, index):
        shown = [entry for entry in self.entries if not entry.binned]
        if not shown:
            self.upload(0, True)
        return shown[index % len(shown)] if shown else self.entries[-1]

    def dossier_of(self, entry):
        return [e for e in self.entries if e is entry or (entry.dossier and e.dossier == entry.dossier)]

    def protection(self, entry):
        mates = self.dossier_of(entry)
        if any(mate in held for held in self.holds.values() for mate in mates):
            return "hold"
        if all(mate.rule is None for mate in mates):
            return None
        events = [day for mate in mates for day in mate.events]
        return None if all(self.has_ended(mate, events) for mate in mates) else "period"

    def basis(self, entry, events):
        """What an override replaces. Once that changes, the override can only lengthen."""
        start = max(events, default=None)
        return entry.rule, start, start and self.terms[entry.rule]["current_months"]

    def has_ended(self, entry, events):
        if entry.rule is None or self.terms[entry.rule]["destination"] == "permanent":
            return False
        yesterday = self.now.date() - dt.timedelta(1)
        if entry.override:
            until, made_against = entry.override
            if until > yesterday or made_against == self.basis(entry, events):
                return until <= yesterday
        return (
            bool(events) and whole_months(max(events), yesterday) >= self.terms[entry.rule]["current_months"]
        )

    def destroying(self, way, targets, act):
        protections = {entry: self.protection(entry) for entry in self.entries}
        act()
        left = set(Document.with_binned.values_list("pk", flat=True))
        for entry in [entry for entry in self.entries if entry.document.pk not in left]:
            assert entry in targets
            assert protections[entry] is None
            assert way == "erasure" or entry.rule is not None
            self.entries.remove(entry)
            for mate in self.dossier_of(entry):
                mate.events += entry.events
            self.outcomes[way] += 1

    @initialize(random=st.randoms(use_true_random=True))
    def begin(self, random):
        """An archive that is already entangled, with a batch approved before some of that happened."""
        for index in range(6):
            self.upload(index % 2, True)
        self.approve_what_is_due(False)
        for index in random.sample(range(6), 3):
            self.join(index, random.choice("112"))
        self.event(random.randrange(6), random.choice(DAYS))
        self.hold(random.randrange(6))
        self.upload(0, False)
        self.event(6, dt.date(2027, 2, 28))  # Today is its last day.

    @rule(chosen=st.sampled_from([0, 1, None]), started=st.booleans())
    def upload(self, chosen, started):
        self.entries.append(
            entry := Entry(make_record(None if chosen is None else self.rules[chosen]), chosen)
        )
        if started:
            record_event([entry.document.pk], PAST, END, by=None)
            entry.events.append(PAST)

    @rule(index=picks, chosen=st.sampled_from([0, 1]))
    def confirm(self, index, chosen):
        give_rule((entry := self.pick(index)).document, self.rules[chosen])
        entry.rule = chosen

    @rule(index=picks, day=dates)
    def event(self, index, day):
        record_event([(entry := self.pick(index)).document.pk], day, END, by=None)
        entry.events.append(day)

    @rule(index=picks, number=st.sampled_from(["1", "1", "2"]))
    def join(self, index, number):
        if not (entry := self.pick(index)).dossier:
            set_dossier(entry.document, number, by=None)
            entry.dossier = number

    @rule(index=picks, day=dates)
    def override(self, index, day):
        with suppress(RefusedError):
            override_period((entry := self.pick(index)).document, day, "Exceção", by=None)
            mates = self.dossier_of(entry)
            entry.override = (day, self.basis(entry, [day for mate in mates for day in mate.events]))

    @rule(index=picks)
    def hold(self, index):
        entry = self.pick(index)
        self.holds[place_hold([entry.document.pk], "Processo", by=None)] = [entry]

    @rule()
    def release(self):
        if self.holds:
            release_hold(self.holds.popitem()[0], "Encerrado", by=None)

    @rule(chosen=st.sampled_from([0, 1]), months=periods, permanent=st.sampled_from([False, False, True]))
    def change(self, chosen, months, permanent):
        self.terms[chosen] = {
            "current_months": months,
            "destination": "permanent" if permanent else "elimination",
        }
        change_rule(self.rules[chosen], self.terms[chosen], None)

    @rule(days=st.sampled_from([1, 2, 46, 400]))
    def wait(self, days):
        self.now += dt.timedelta(days)

    @rule(notice=st.booleans())
    def approve_what_is_due(self, notice):
        with suppress(RefusedError):
            ids = [entry.document.pk for entry in self.entries]
            batch = draft_batch(ids, by=self.ana, with_notice=notice)
            batches.submit_batch(batch, by=self.ana)
            batches.approve_batch(batch, notes_to_acknowledge(batch), by=self.rui)
            if notice:
                batches.publish_notice(batch, timezone.localdate(), "Diário", by=self.ana)
            listed = set(batch.items.values_list("document_id", flat=True))
            earliest = self.now + dt.timedelta(45 * notice)
            self.approved.append((batch, {e for e in self.entries if e.document.pk in listed}, earliest))

    @rule()
    def execute(self):
        for batch, listed, earliest in self.approved:
            with suppress(RefusedError):
                execute_batch(batch, by=self.ana)
                assert self.now >= earliest
                self.destroying("disposal", listed, lambda: drain("read"))
                assert Batch.objects.get(pk=batch.pk).state == Batch.State.DONE

    @rule(index=picks)
    def erase(self, index):
        if self.entries:
            entry = self.entries[index % len(self.entries)]
            self.destroying(
                "erasure", {entry}, lambda: erase_documents([entry.document.pk], Way.ERASURE, by=None)
            )

    @rule(index=picks)
    def bin_or_restore(self, index):
        if self.entries:
            entry = self.entries[index % len(self.entries)]
            if (restore_documents if entry.binned else bin_documents)([entry.document.pk], by=None).moved:
                assert entry.binned or (entry.rule is None and self.protection(entry) != "hold")
                entry.binned = not entry.binned

    @invariant()
    def what_is_protected_could_not_go_now(self):
        documents = list(Document.with_binned.all())
        protected = {entry.document.pk for entry in self.entries if self.protection(entry)}
        unruled = {entry.document.pk for entry in self.entries if entry.rule is None}
        assert obstacles(documents, Way.ERASURE).keys() >= protected
        assert obstacles(documents, Way.DISPOSAL).keys() == protected | unruled

    @invariant()
    def nothing_else_is_lost(self):
        assert set(Document.with_binned.all()) == {entry.document for entry in self.entries}
        assert all(default_storage.exists(original_name(entry.document.sha256)) for entry in self.entries)


def test_no_confirmed_record_goes_early_or_under_a_hold(db):
    options = settings(UNSHRUNK, max_examples=16, stateful_step_count=25)
    run_state_machine_as_test(Archive, settings=options)
    assert Archive.outcomes.keys() == {"disposal", "erasure"}, "a run that destroys nothing shows nothing"
