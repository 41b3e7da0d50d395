"""Keeping the holds in step with what happens to a conflict's documents."""

from collections.abc import Sequence

from django.db.models import Q

from documents.conflicts.holding import HOLD
from documents.conflicts.models import Conflict, Party
from documents.conflicts.opening import EXAMINE
from documents.conflicts.settling import reopen
from documents.conflicts.standing import FILED, open_conflicts, unheld_documents
from documents.hooks import AFTER_CLASSIFICATION
from documents.models import Decision, Document, Status


def _follow(documents: Sequence[Document]) -> None:
    if confirmed := [document for document in documents if document.status == Status.CONFIRMED]:
        # One that was decided before it was read is about to be enrolled.
        unread = Decision.objects.filter(
            document__in=confirmed, standing=True, enrolled=False, prediction=None
        )
        EXAMINE.enqueue_all(unread.values_list("document", flat=True))
    ids = {document.pk for document in documents}
    filed_in = {document.template_class_id for document in documents if document.reason in FILED}
    near = Q(document__in=ids) | Q(conflict__answer="", document__template_class__in=filed_in)
    if not (parties := list(Party.objects.filter(near).select_related("move"))):
        return
    # The move of an example can also be undone from its own list of decisions.
    reopen(Conflict.objects.filter(pk__in=[p.conflict_id for p in parties if p.move and p.move.undone_at]))
    HOLD.enqueue_all(party.conflict_id for party in parties if party.document_id in ids)
    # A worker may have matched these before the conflict was opened.
    for conflict in open_conflicts().filter(pk__in=[party.conflict_id for party in parties]):
        if unheld_documents(conflict).filter(pk__in=ids).exists():
            HOLD.enqueue(conflict.pk)


AFTER_CLASSIFICATION.append(_follow)
