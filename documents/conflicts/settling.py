"""A person's answer to a conflict, and its undoing."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError
from core.models import User
from documents.conflicts.holding import AT_ONCE, hold_filed, release_held
from documents.conflicts.opening import MOST_EXAMPLES, dispute
from documents.disputes.describing import Case, describe_conflict
from documents.disputes.models import Conflict, Party
from documents.disputes.standing import held_documents, open_conflicts, standing_parties
from documents.hooks import after_checking
from documents.models import Decision, Document
from documents.rescoring import score_again
from documents.review import correct_class, undo_decision
from models_registry.classes import refuse_archived

SETTLED = {
    Conflict.Answer.MOVE: Action("conflict_moved", gettext_lazy("Moved a contradicted example")),
    Conflict.Answer.KEEP: Action("conflict_kept", gettext_lazy("Kept a contradicted example")),
}
REOPENED = Action("conflict_reopened", gettext_lazy("Undid the answer to a conflict"))


def settle_conflict(conflict: Conflict, answer: Conflict.Answer, *, by: User) -> None:
    """Move a conflict's examples to the corrected class, or keep them where they are.

    What they filed, and whatever else waited, is scored again: a few documents now, and the rest by a job.
    """
    with transaction.atomic():
        _lock(conflict)
        case = describe_conflict(conflict)
        if case.state != "open" or case.correction is None:
            raise ConflictError("not_open", _("That conflict has been settled, or has lapsed."))
        conflict.answer, conflict.filed = answer, case.filed
        conflict.settled_by, conflict.settled_at = by, timezone.now()
        conflict.save()
        release_held(conflict)
        after_checking(conflict.parties.values_list("document", flat=True))
        if answer == Conflict.Answer.MOVE:
            _move(case, case.correction, by)
        SETTLED[answer].record(
            by,
            case.correction.document_id,
            conflict=conflict.pk,
            document=str(case.examples[0].document_id),
            template=case.correction.template_class.path,
            documents=case.filed,
        )
    for document in held_documents(conflict).filter(base_revision=0)[:AT_ONCE]:
        score_again(document)


@transaction.atomic
def undo_settlement(conflict: Conflict, *, by: User) -> None:
    """Open the conflict again. An example that was moved goes back, unless it has been decided since."""
    _lock(conflict)
    moved = conflict.parties.filter(move__standing=True, document__binned_at=None)
    moves = list(Decision.objects.filter(pk__in=moved.values("move")))
    if not conflict.answer or (conflict.answer == Conflict.Answer.MOVE and not moves):
        raise ConflictError("not_standing", _("That decision was already undone or replaced by a later one."))
    reopen([conflict.pk])
    after_checking(conflict.parties.values_list("document", flat=True))
    conflict.refresh_from_db()
    for move in moves:
        undo_decision(move, by=by)
    if open_conflicts().filter(pk=conflict.pk).exists():
        hold_filed(conflict)
    correction = describe_conflict(conflict).correction
    REOPENED.record(by, correction.document_id if correction else "", conflict=conflict.pk)


def reopen(ids: Sequence[int]) -> None:
    Conflict.objects.filter(pk__in=ids).update(answer="", settled_by=None, settled_at=None, filed=0)
    Party.objects.filter(conflict__in=ids).update(move=None)


def _lock(conflict: Conflict) -> None:
    """Lock the conflict's examples, then the conflict."""
    examples = conflict.parties.filter(role=Party.Role.EXAMPLE).values("document")
    list(Document.with_binned.select_for_update().filter(pk__in=examples).order_by("pk").only("pk"))
    conflict.refresh_from_db(from_queryset=Conflict.objects.select_for_update(no_key=True))


def _move(case: Case, correction: Decision, by: User) -> None:
    refuse_archived(correction.template_class)
    origin = case.examples[0].decision.template_class_id
    for party in case.examples:
        party.move = correct_class(party.document, correction.template_class, by=by, examine=False)
        party.save(update_fields=["move"])
    # Alike examples that stayed behind are the next question.
    behind = standing_parties().filter(conflict=case.conflict, document__template_class=origin).first()
    overflowed = behind is not None and len(case.examples) == MOST_EXAMPLES
    dispute(correction, {origin: behind.document_id if behind and overflowed else None})
