"""Keeping a sketch of each waiting document."""

from collections.abc import Sequence

from documents.hooks import AFTER_CLASSIFICATION
from documents.jobs import SKETCH
from documents.models import UNSURE, Document
from documents.waiting.models import Sketch


def _follow(documents: Sequence[Document]) -> None:
    SKETCH.enqueue_all(document.pk for document in documents if document.status in UNSURE)
    if settled := [document.pk for document in documents if document.status not in UNSURE]:
        Sketch.objects.filter(pk__in=settled).delete()


AFTER_CLASSIFICATION.append(_follow)
