"""Somebody erases a document after another's request has loaded what it will act on."""

import pytest

from core.errors import ConflictError
from documents.deletion.erasing import erase_documents
from documents.fields.models import Lesson
from documents.fields.undoing import undo_lesson
from documents.hooks import Way
from documents.models import Decision, Document
from documents.rescoring import score_again
from documents.review import undo_decision
from tests.factories import teach


@pytest.fixture
def erased(admin):
    """The document and its decision, as loaded before the erasure."""
    teach()
    document, decision = Document.objects.get(), Decision.objects.get()
    assert erase_documents([document.pk], Way.ERASURE, by=admin).gone
    return document, decision


def test_undoing_is_refused(erased, admin):
    document, decision = erased
    with pytest.raises(ConflictError, match="erased"):
        undo_decision(decision, by=admin)
    with pytest.raises(ConflictError):
        undo_lesson(Lesson(document_id=document.pk), by=admin)


def test_scoring_again_passes_it_over(erased):
    score_again(erased[0])
    assert not Document.with_binned.exists()
