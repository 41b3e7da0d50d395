"""Acts that lock the same things in opposite orders. One stops at a lock until the other waits."""

import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from django.db import connection

from core.jobs import drain
from core.units import unit_named
from documents.bin import bin_documents
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import Details, describe_document, receive_document
from documents.models import Document
from documents.review import correct_class, undo_decision
from documents.taxonomy.dividing import divide_class
from documents.taxonomy.editing import merge_class
from documents.units import rename_unit
from models_registry.classes import ensure_class
from models_registry.models import Example
from tests.factories import HOME, POLICY, sample_file, teach
from tests.overlapping import elsewhere, on_postgresql, somebody_waits, uncommitted
from tests.support import eventually

pytestmark = [pytest.mark.django_db(transaction=True), on_postgresql]

ACTS = {
    "correct": lambda at: correct_class(Document.objects.get(), "outros", by=at.by),
    "undo": lambda at: undo_decision(at.document.decisions.earliest("pk"), by=at.by),
    "bin": lambda at: bin_documents([at.document.pk], by=at.by),
    "erase": lambda at: erase_documents([at.document.pk], Way.ERASURE, by=at.by),
    "merge": lambda at: merge_class(at.node, at.other, by=at.by),
    "divide": lambda at: divide_class(at.node, [("parte", [str(at.document.pk)])], by=at.by),
    "rename unit": lambda at: rename_unit(at.unit, "Recife", by=at.by),
}


@pytest.fixture
def at(admin):
    [document] = teach()
    describe_document(document, Details(unit="Filial"), by=admin)
    unit = unit_named("Filial", by=admin)
    return SimpleNamespace(
        by=admin, document=document, node=ensure_class(POLICY), other=ensure_class(HOME), unit=unit
    )


@pytest.mark.parametrize(
    ("first", "second", "template"),
    [
        ("correct", "merge", "outros"),
        ("merge", "correct", "outros"),
        ("divide", "correct", "outros"),
        ("bin", "merge", HOME),
        ("merge", "undo", None),
        ("merge", "erase", "erased"),
        ("rename unit", "erase", "erased"),
    ],
)
def test_the_second_act_waits_for_the_first_and_both_take_effect(at, first, second, template):
    locked, go_on = threading.Event(), threading.Event()

    def stop_at_the_first_lock(execute, sql, *rest):
        result = execute(sql, *rest)
        if "FOR UPDATE" in sql:
            locked.set()
            assert go_on.wait(60)
        return result

    def interrupted():
        with connection.execute_wrapper(stop_at_the_first_lock):
            ACTS[first](at)

    with elsewhere(interrupted) as one:
        assert locked.wait(60)
        with elsewhere(lambda: ACTS[second](at)) as other:
            eventually(somebody_waits)
            go_on.set()
    assert (one.exception(), other.exception()) == (None, None)
    left = Document.with_binned.values_list("template_class__path", flat=True)
    assert list(left) == ([] if template == "erased" else [template])
    assert Example.objects.count() == (template == "outros")


def test_a_new_file_is_taken_in_during_a_long_change(at):
    with uncommitted(lambda: ACTS["merge"](at)):
        document, known = receive_document(sample_file(POLICY, 1), by=at.by)
    drain("read")
    document.refresh_from_db()
    assert (known, document.template_class) == (False, at.other)


def test_a_file_whose_document_is_being_binned_waits_its_turn_and_restores_it(at):
    with ExitStack() as later, uncommitted(lambda: ACTS["bin"](at)):
        upload = later.enter_context(elsewhere(lambda: receive_document(sample_file(POLICY, 900), by=at.by)))
        eventually(somebody_waits)
    document, known = upload.result()
    assert (document, known, document.restored) == (at.document, True, True)
