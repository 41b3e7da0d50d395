"""Whatever people and workers do, in whatever order: once, and again only when corrected."""

import random
from contextlib import suppress
from decimal import Decimal

import pytest

from core.errors import RefusedError
from core.jobs import drain
from documents.bin import bin_documents, restore_documents
from documents.fields.desk.oversight import set_oversight
from documents.fields.doctypes.editing import save_member
from documents.fields.models import Lesson, Value
from documents.fields.undoing import undo_lesson
from documents.handover.assessing import assess
from documents.handover.duplicates import reopen_duplicate, settle_duplicate
from documents.handover.models import Standing
from documents.intake import Details, describe_document
from documents.review import correct_class, undo_decision
from tests.documents.handover import office

pytestmark = pytest.mark.django_db


class Desk:
    def __init__(self, seed, staff):
        self.random, self.staff, self.south = random.Random(seed), staff, office.confined("Sul")
        self.documents = [
            office.taught(unit="Sul"),
            office.policy(note="2ª via", unit="Sul"),
            office.policy("B-200", unit="Norte"),
        ]
        self.profile = office.csv_profile()
        self.theirs = {}  # What the other system has, by document.

    def act(self):
        choose, by = self.random.choice, self.staff
        one = choose(self.documents)
        one.refresh_from_db()
        lesson = Lesson.objects.filter(document=one, standing=True).exclude(state="taught").last()
        decision = one.decisions.filter(standing=True).last()
        acts = [
            *[lambda: office.correct(one, "Prêmio", choose(["1.200,50", "7,00"]))] * 3,
            lambda: office.correct(one, "Número", choose(["A-100", "B-200", "C-300"])),
            lambda: lesson and undo_lesson(lesson, by=by),
            lambda: office.approve_all(one, by),
            lambda: bin_documents([one.pk], by=by),
            *[lambda: restore_documents([one.pk for one in self.documents], by=by)] * 2,
            lambda: set_oversight(choose([0.5, 0.9]), 0, by=None),
            lambda: save_member(office.policy_type(), "Placa", "plate", required=choose([1, 0, 0]), by=None),
            lambda: decision and undo_decision(decision, by=by),
            lambda: correct_class(one, office.PATH, by=by),
            lambda: describe_document(one, Details(unit=choose(["Sul", "Norte"])), by=by),
            lambda: settle_duplicate(one, is_copy=choose([True, False]), by=by),
            lambda: reopen_duplicate(one, by=by),
            *[lambda: drain("read", choose([1, 2, 50]))] * 4,
            *[lambda: self.export(choose([self.staff, self.south]))] * 5,
        ]
        with suppress(RefusedError):
            choose(acts)()

    def ready(self):
        """The number and the premium of each document that is ready at this moment."""
        found = assess([one.pk for one in self.documents])
        values = {(row.document_id, row.name): row.value for row in Value.objects.all()}
        ready = [pk for pk in found if found[pk].state == "ready"]
        return {str(pk): (values[pk, "Número"], Decimal(values[pk, "Prêmio"])) for pk in ready}

    def export(self, user):
        rows = office.exported(self.profile, user, "Document id", "New or corrected", "Número", "Prêmio")
        ready = self.ready()
        for pk, change, number, premium in rows:
            given = number, Decimal(premium.replace(",", "."))
            assert given == ready.get(pk), "it was not ready, or not up to date"
            assert given != self.theirs.get(pk), "it went out twice"
            assert change == ("corrected" if pk in self.theirs else "new")
            self.theirs[pk] = given

    def settle(self):
        office.work()
        found = assess([one.pk for one in self.documents])
        assert dict(Standing.objects.values_list("pk", "state")) == {pk: found[pk].state for pk in found}
        self.export(self.staff)
        assert self.ready().items() <= self.theirs.items(), "a ready document was left out"


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 12))])
def test_once_and_again_only_when_corrected(seed, staff):
    desk = Desk(seed, staff)
    for _round in range(4):
        for _step in range(12):
            desk.act()
        desk.settle()
    assert desk.theirs
