import subprocess
import sys

import pytest

from core.jobs import drain
from core.models import Job
from documents import jobs, rescoring
from documents.curation.caution import set_caution
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.models import Document
from documents.review import correct_class, undo_decision
from documents.reviewing.queue import claim_next_document
from documents.samples import text_pdf
from documents.waiting.models import Band, Sketch
from models_registry.base import base_state
from models_registry.layout.match import Caution
from models_registry.models import BaseState
from tests.factories import HOME, LIFE, POLICY, POLICY_TWIN, teach, upload, upload_bytes

pytestmark = pytest.mark.django_db


@pytest.fixture
def scored(monkeypatch):
    """The ids that workers score again."""
    ids = []

    def noting(document, **options):
        ids.append(document.pk)
        rescoring.score_again(document, **options)

    monkeypatch.setattr(jobs, "score_again", noting)
    return ids


def states(documents):
    return [(d.status, d.reason) for d in (Document.objects.get(pk=one.pk) for one in documents)]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_correction_scores_only_the_documents_like_it(staff, scored, is_first):
    if not is_first:
        correct_class(upload_bytes(text_pdf(["Minutes of the yearly meeting"])), "minutes", by=staff)
    first, *alike = (upload(POLICY, seed) for seed in range(3))
    others = [upload(HOME, seed) for seed in range(2)]
    correct_class(first, POLICY, by=staff)
    drain("read")
    assert sorted(scored) == sorted(document.pk for document in alike)
    assert states([*alike, *others]) == [("accepted", "matched")] * 2 + [("unknown", "no_match")] * 2


def test_undo_and_a_second_correction_leave_the_rest_alone_too(staff, scored):
    first, alike, other = upload(POLICY, 0), upload(POLICY, 1), upload(HOME)
    correct_class(first, "mistyped", by=staff)
    drain("read")
    decision = correct_class(first, POLICY, by=staff)
    drain("read")
    assert Document.objects.get(pk=alike.pk).template_class.path == POLICY
    undo_decision(decision, by=staff)
    drain("read")
    assert Document.objects.get(pk=alike.pk).template_class.path == "mistyped"
    assert other.pk not in scored


def test_a_removal_ends_a_tie(admin):
    teach(POLICY)
    (rival,) = teach(POLICY_TWIN)
    waiting = upload(POLICY, 1)
    Document.objects.filter(pk=waiting.pk).update(status="review", reason="close_classes")
    erase_documents([rival.pk], Way.ERASURE, by=admin)
    drain("read")
    assert states([waiting]) == [("accepted", "matched")]


def test_a_change_to_the_whole_base_reaches_every_waiting_document(admin, scored):
    teach(LIFE)
    waiting = [upload(POLICY), upload(HOME)]
    set_caution(Caution.BOLD, 0, by=admin)
    drain("read")
    assert sorted(scored) == sorted(document.pk for document in waiting)


def test_a_document_that_was_not_indexed_in_time_is_not_missed(staff):
    first, late = upload(POLICY, 0), upload(POLICY, 1)
    Sketch.objects.filter(pk=late.pk).delete()
    jobs.SKETCH.enqueue(late.pk)
    correct_class(first, POLICY, by=staff)
    drain("read")
    assert states([late]) == [("accepted", "matched")]


def test_documents_of_an_earlier_version_are_scored_and_indexed(staff):
    first, alike, other = upload(POLICY, 0), upload(POLICY, 1), upload(HOME)
    Sketch.objects.all().delete()
    BaseState.objects.update(overhauled=base_state().revision + 1)  # As the migration leaves it.
    correct_class(first, POLICY, by=staff)
    drain("read")
    assert states([alike]) == [("accepted", "matched")]
    assert list(Sketch.objects.values_list("pk", flat=True)) == [other.pk]


def test_many_examples_are_followed_in_turns(monkeypatch):
    monkeypatch.setattr(rescoring, "EXAMPLES_FOLLOWED", 1)
    waiting = [upload(path) for path in (POLICY, HOME, LIFE)]
    for path in (POLICY, HOME, LIFE):
        teach(path, seeds=(900, 901))
    drain("read")
    assert states(waiting) == [("accepted", "matched")] * 3
    assert not Job.objects.filter(queue="read").exists()


def test_the_desk_brings_an_unaffected_document_up_to_date(staff):
    waiting = upload(HOME)
    teach(POLICY)
    drain("read")
    assert claim_next_document(staff).base_revision == base_state().revision > waiting.base_revision


def test_a_sketch_goes_with_its_document_or_its_question(staff, admin):
    decided, erased = upload(POLICY), upload(HOME)
    assert Sketch.objects.count() == 2
    correct_class(decided, POLICY, by=staff)
    erase_documents([erased.pk], Way.ERASURE, by=admin)
    assert (Sketch.objects.count(), Band.objects.count()) == (0, 0)


def test_the_site_does_not_import_datasketch():
    code = (
        "import sys, django; django.setup(); import classifier_site.urls; print('datasketch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
