"""No sequence of acts makes a record erasable sooner, but for an archivist's decision on that record.

Real PDFs go through the real jobs, which run only when drawn. After each act the clock is moved to the last
protected day of some records, where erasing it must still be refused. Each act is drawn with the roles that
tests/test_routes.py lets do it.
"""

import datetime as dt
import random
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import cache
from unittest import mock

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from hypothesis import note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from core.access import ADMINS, ARCHIVISTS, EVERYONE, REVIEWERS
from core.errors import RefusedError
from core.jobs import drain
from core.models import Role, User
from documents.bin import bin_documents, restore_documents
from documents.bundles.splitting import split_bundle
from documents.bundles.undoing import undo_split
from documents.curation.examples import remove_example
from documents.curation.rebuild import start_rebuild
from documents.deletion.erasing import erase_documents
from documents.hooks import Way, obstacles
from documents.intake import Details, receive_document
from documents.models import CLASSIFIED, Decision, Document
from documents.retention import decisions
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import open_hold, place_hold, release_hold
from documents.retention.custody.scheduling import with_dossiers
from documents.retention.custody.standing import stand_for
from documents.retention.models import ClassRule, Record, RetentionDecision
from documents.retention.protection.answering import Matter, answer_questions
from documents.retention.protection.models import Cause
from documents.retention.protection.questions import open_questions
from documents.review import correct_class, undo_decision
from documents.samples import make_sample
from documents.taxonomy import editing
from documents.taxonomy.dividing import divide_class
from models_registry.classes import ensure_class
from models_registry.models import TemplateClass
from tests.documents.retention.protection.ledger import NEVER, Held, Ledger, latest
from tests.documents.retention.records import END, UNSHRUNK, make_rule
from tests.documents.scans.signed import joined
from tests.factories import HOME, LIFE, POLICY, teach

START = dt.datetime(2028, 2, 10, 15, tzinfo=dt.UTC)
EVENT = dt.date(2025, 3, 10)
PERSON = "Zuleica Tavares"
TAUGHT = (POLICY, HOME, LIFE)
DATES = (None, dt.date(2001, 1, 5), dt.date(2027, 6, 5))
PROCESSES = ("", "", "", "23000.000001/2024-11", "23000.000002/2024-11")
luck = st.randoms(use_true_random=True)


@cache
def pdf(path, number):
    data = make_sample(path, number).data
    return joined(data, make_sample(HOME, 500 + number).data) if number % 3 == 0 else data


class Office(RuleBasedStateMachine):
    done = Counter()

    def __init__(self):
        super().__init__()
        self.now, self.ledger, self.files = START, Ledger(), {}
        self.stack = ExitStack()
        self.stack.enter_context(transaction.atomic())
        self.stack.enter_context(mock.patch.object(timezone, "now", lambda: self.now))
        self.users = {role: User.objects.create(username=role, role=role) for role in Role}
        self.rules = [make_rule(12), make_rule(120, suspended_by_holds=True), make_rule(240)]
        self.rules.append(make_rule(12, destination="permanent"))

    def teardown(self):
        transaction.set_rollback(True)
        self.stack.close()

    @contextmanager
    def act(self, name, roles):
        """An act may be refused, or find nothing to act on."""
        self.now += dt.timedelta(seconds=1)
        try:
            with transaction.atomic():
                yield (by := self.users[self.random.choice(roles)])
            self.done[name] += 1
            note(f"{name} by {by}")
        except (RefusedError, NothingError):
            pass
        self.ledger.observe()

    def any(self, rows):
        return self.random.choice(list(rows.order_by("pk")) or nothing())

    def document(self, rows=Document.objects, **filters):
        return self.any(rows.filter(**filters))

    def node(self):
        return self.any(TemplateClass.objects.filter(archived=False))

    def receive(self, data, details, by, named=False):
        name = f"{PERSON if named else 'arquivo'} {len(self.files)}.pdf"
        document, duplicate = receive_document(ContentFile(data, name), details, by=by)
        self.files[document.pk] = data
        self.ledger.entries[document.pk].named |= named and not duplicate

    @initialize(dice=luck)
    def begin(self, dice):
        """Three templates with different rules, whose documents' periods have started."""
        self.random = random.Random(dice.random())
        for path, chosen in zip(TAUGHT, self.random.sample(self.rules, 3), strict=True):
            teach(path)
            decisions.approve_class_rule(node := ensure_class(path), chosen, by=None)
            self.ledger.approved[node.pk] = chosen
            self.receive(pdf(path, 1), Details(date=DATES[2], process=self.random.choice(PROCESSES)), None)
        self.receive(pdf(POLICY, 3), Details(date=DATES[2]), None, named=True)
        drain("read")
        record_event(Document.objects.values_list("pk", flat=True), EVENT, END, by=None)
        for pk in Document.objects.values_list("pk", flat=True):
            self.ledger.entries[pk].event = EVENT
        self.ledger.observe()

    @rule(dice=luck)
    def someone_acts(self, dice):
        """Hypothesis would dwell on a few rules in each run, and the faults lie between different acts."""
        self.random = random.Random(dice.random())
        getattr(self, self.random.choice(ACTS))()
        if self.random.random() < 0.4:
            drain("read")
            self.ledger.observe()

    def upload(self):
        with self.act("upload", EVERYONE) as by:
            data = pdf(self.random.choice(TAUGHT), self.random.randrange(2, 8))
            details = Details(date=self.random.choice(DATES), process=self.random.choice(PROCESSES))
            self.receive(data, details, by, named=self.random.random() < 0.5)

    def send_again(self):
        with self.act("send_again", EVERYONE) as by:
            document = self.document(Document.with_binned, pk__in=self.files)
            details = Details(date=self.random.choice(DATES), process=self.random.choice(PROCESSES))
            self.receive(self.files[document.pk], details, by)

    def bin(self):
        with self.act("bin", EVERYONE) as by:
            bin_documents([self.document().pk], by=by).moved or nothing()

    def restore(self):
        with self.act("restore", EVERYONE) as by:
            restore_documents([self.document(Document.with_binned, binned_at__isnull=False).pk], by=by)

    def correct(self):
        with self.act("correct", REVIEWERS) as by:
            correct_class(self.document(), self.random.choice([self.node(), self.node(), "nova/v1"]), by=by)

    def undo_correction(self):
        with self.act("undo_correction", REVIEWERS) as by:
            undo_decision(self.any(Decision.objects.filter(standing=True, document__binned_at=None)), by=by)

    def merge(self):
        with self.act("merge", REVIEWERS) as by:
            editing.merge_class(self.node(), self.node(), by=by)

    def move(self):
        with self.act("move", REVIEWERS) as by:
            editing.move_class(self.node(), self.random.choice([None, self.node()]), by=by)

    def divide(self):
        with self.act("divide", REVIEWERS) as by:
            document = self.document(status__in=CLASSIFIED)
            divide_class(document.template_class, [("parte", [str(document.pk)])], by=by)

    def split(self):
        with self.act("split", REVIEWERS) as by:
            whole = self.document(page_count__gt=1, split=None)
            for part in split_bundle(whole, [whole.page_count], by=by):
                self.ledger.entries[part.pk].inherit(self.ledger.entries[whole.pk])

    def undo_split(self):
        with self.act("undo_split", REVIEWERS) as by:
            whole = self.document(split__isnull=False)
            for part in undo_split(whole, by=by):
                self.ledger.entries[whole.pk].inherit(self.ledger.entries[part.pk])

    def forget_example(self):
        with self.act("forget_example", ADMINS) as by:
            remove_example(self.document(status="confirmed").pk, by=by)

    def rebuild(self):
        with self.act("rebuild", ADMINS) as by:
            start_rebuild("profile", by=by)

    def erase(self):
        with self.act("erase", ADMINS) as by:
            for pk in self.random.sample(list(self.ledger.entries), min(3, len(self.ledger.entries))):
                if erase_documents([pk], Way.ERASURE, by=by).gone:
                    assert (self.ledger.last_day(pk) or dt.date.min) < self.now.date()
                    self.ledger.forget(pk)
                    self.done["erased"] += 1

    def approve(self):
        """As the key `t` does: one record is decided, and its template approved with it."""
        with self.act("approve", ARCHIVISTS) as by:
            document, chosen = self.document(status__in=CLASSIFIED), self.random.choice(self.rules)
            batch = decisions.confirm_retention(document.record, chosen, by=by, reason="Conferido")
            decisions.approve_class_rule(document.template_class, chosen, by=by, batch=batch)
            self.ledger.approved[document.template_class_id] = chosen
            self.ledger.decided(document.pk, rules=True)

    def withdraw(self):
        with self.act("withdraw", ARCHIVISTS) as by:
            approval = self.any(ClassRule.objects.all())
            decisions.withdraw_class_rule(approval, by=by)
            del self.ledger.approved[approval.template_class_id]

    def undo_retention(self):
        with self.act("undo_retention", ARCHIVISTS) as by:
            batch = self.any(RetentionDecision.objects.filter(standing=True)).batch
            nodes = list(ClassRule.objects.filter(batch=batch).values_list("template_class", flat=True))
            decisions.undo_retention(batch, by=by)
            for node in nodes:
                del self.ledger.approved[node]

    def hold(self):
        with self.act("hold", ARCHIVISTS) as by:
            held = Held(self.now.date(), standing=self.random.random() < 0.5)
            if held.standing:
                stand_for(hold := open_hold("Ação", by=by), people=[PERSON], by=by)
            else:
                hold = place_hold([pk := self.document(Document.with_binned).pk], "Ação", by=by)
                self.ledger.entries[pk].holds.add(held)
            self.ledger.holds[hold] = held

    def release(self):
        self.now += dt.timedelta(self.random.choice([1, 200]))
        with self.act("release", ARCHIVISTS) as by:
            hold = (
                next((hold for hold, held in self.ledger.holds.items() if not held.last), None) or nothing()
            )
            release_hold(hold, "Encerrada", by=by)
            self.ledger.holds[hold].last = self.now.date()

    def event(self):
        with self.act("event", ARCHIVISTS) as by:
            record_event([pk := self.document(record__isnull=False).pk], EVENT, END, by=by)
            for mate in with_dossiers([pk]):
                self.ledger.entries[mate.pk].event = latest(self.ledger.entries[mate.pk].event, EVENT)

    def decide(self):
        with self.act("decide", ARCHIVISTS) as by:
            record = self.document(record__isnull=False).record
            decisions.confirm_retention(record, self.random.choice(self.rules), by=by, reason="Conferido")
            self.ledger.decided(record.pk, rules=True)

    def answer(self):
        with self.act("answer", ARCHIVISTS) as by:
            question, accept = self.any(open_questions()), self.random.random() < 0.6
            pk, cause = question.document_id, Cause(question.cause)
            record = Record.objects.filter(pk=pk).first()
            matter = Matter(cause, record and record.rule, question.rule)
            answer_questions(
                matter, open_questions().filter(pk=question.pk), accept=accept, reason="Sim", by=by
            )
            self.ledger.decided(
                pk,
                rules=cause in (Cause.TEMPLATE, Cause.FORMER) or (accept and cause == Cause.BINNED),
                date=accept and cause in (Cause.DATE, Cause.BINNED),
                dossier=accept and cause in (Cause.NUMBER, Cause.BINNED),
            )

    def kept_on(self, day, way):
        noon = dt.datetime.combine(day, START.timetz())
        with transaction.atomic(), mock.patch.object(timezone, "now", lambda: noon):
            kept = obstacles(list(Document.with_binned.all()), way)
            transaction.set_rollback(True)  # Asking must not mend what the act left undone.
        return kept.keys()

    @invariant()
    def each_is_kept_to_its_last_day(self):
        """One of the days, since protection that was lost stays lost."""
        last = {pk: day for pk in self.ledger.entries if (day := self.ledger.last_day(pk))}
        if days := sorted({day for day in last.values() if day >= self.now.date()}):
            day = self.random.choice(days)
            kept = self.kept_on(day, self.random.choice([Way.ERASURE, Way.ERASURE, Way.DISPOSAL]))
            assert kept >= {pk for pk in last if last[pk] >= day}
            self.done["free after its period"] += day < NEVER and not kept >= last.keys()


class NothingError(Exception):
    pass


def nothing():
    raise NothingError


OFTEN = ["upload", "correct", "correct", "answer", "bin", "split", "undo_split", "release", "undo_retention"]
ACTS = [
    *OFTEN,
    *OFTEN,
    *("send_again", "restore", "undo_correction", "merge", "move", "divide", "forget_example", "rebuild"),
    *("erase", "approve", "approve", "withdraw", "hold", "event", "decide"),
]


@pytest.mark.parametrize("runs", [5, pytest.param(15, marks=pytest.mark.long)])
def test_only_an_archivists_decision_makes_a_record_erasable_sooner(db, runs, monkeypatch):
    monkeypatch.setattr("uuid.os", mock.Mock(urandom=random.Random(runs).randbytes))  # Ids decide the order.
    Office.done.clear()
    wanted, limits = (
        {*ACTS, "erased", "free after its period"},
        settings(UNSHRUNK, max_examples=runs, stateful_step_count=35),
    )
    for number in range(
        4
    ):  # Any change to the product changes the draws, so an act may need a further round.
        run_state_machine_as_test(seed(number)(lambda: Office()), settings=limits)
        if (+Office.done).keys() == wanted:
            break
    assert (+Office.done).keys() == wanted
