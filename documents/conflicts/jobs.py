"""The listener that keeps conflicts, and the documents that they hold, in step with other changes."""

from collections.abc import Sequence

from documents.conflicts.holding import HOLD
from documents.conflicts.opening import EXAMINE
from documents.conflicts.settling import reopen
from documents.disputes.models import Conflict, Party
from documents.disputes.standing import FILED, open_conflicts, unheld_documents
from documents.models import Decision, Document, Status


def follow_parties(documents: Sequence[Document]) -> None:
    """Queue the work on conflicts that a change to these documents calls for."""
    if confirmed := [document for document in documents if document.status == Status.CONFIRMED]:
        # One that was decided before it was read is about to be enrolled.
        unread = Decision.objects.filter(
            document__in=confirmed, standing=True, enrolled=False, prediction=None
        )
        EXAMINE.enqueue_all(unread.values_list("document", flat=True))
    parties = list(Party.objects.filter(document__in=documents).select_related("move"))
    # The move of an example can also be undone from its own list of decisions.
    if undone := [party.conflict_id for party in parties if party.move and party.move.undone_at]:
        reopen(undone)
    HOLD.enqueue_all(party.conflict_id for party in parties)
    # A worker may have matched these before a conflict was opened.
    if filed := [document for document in documents if document.reason in FILED]:
        classes = {document.template_class_id for document in filed}
        doubted = Party.objects.filter(conflict__answer="", document__template_class__in=classes)
        for conflict in Conflict.objects.filter(pk__in=doubted.values("conflict")):
            late = unheld_documents(conflict).filter(pk__in=[document.pk for document in filed])
            if open_conflicts().filter(pk=conflict.pk).exists() and late.exists():
                HOLD.enqueue(conflict.pk)
