"""One decision for a whole group."""

import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.access import visible
from documents.conflicts.opening import identical_examples
from documents.groups.grouping import fingerprint_of, groupable_documents
from documents.groups.likeness import most_diverse
from documents.mistyped import class_and_new_levels
from documents.models import NEVER_OUTDATED, Decision, Document, Prediction
from documents.review import correct_class, is_stale, undo_decision

GROUP_CONFIRMED = Action("group_confirmed", gettext_lazy("Confirmed a group"))
GROUP_UNDONE = Action("group_undone", gettext_lazy("Undid a group’s decision"))

MOST_EXAMPLES = 5


@dataclass(frozen=True)
class GroupOutcome:
    lead: Decision
    passed_over: int


def confirm_group(
    group: uuid.UUID, choice: str, *, shown: Mapping[uuid.UUID, int], kept: Collection[uuid.UUID], by: User
) -> GroupOutcome:
    """Class the `kept` among the documents `shown`, each given with the version that the reviewer saw.

    The first decision lists the others and what was left out, for `undo_group`.
    """
    ticked = [pk for pk in shown if pk in kept]
    if not ticked:
        raise RefusedError("empty_group", _("Every document was left out. Keep at least one."))
    members = visible(by, groupable_documents()).filter(group=group, pk__in=shown)
    # Made before the transaction, which on SQLite holds up every other writer.
    fingerprints = {document.pk: fingerprint_of(document) for document in members}
    with transaction.atomic():
        fresh = {
            document.pk: document
            for document in members.filter(pk__in=fingerprints).select_for_update()
            if not is_stale(document, shown[document.pk], rescored_is_fresh=True)
        }
        confirmed = {pk: fingerprints[pk] for pk in ticked if pk in fresh}
        if not confirmed:
            raise ConflictError("stale_version", _("These documents changed after you opened them."))
        chosen, created = class_and_new_levels(choice)
        examples = {*most_diverse(confirmed, MOST_EXAMPLES), *_copies_of_rivals(confirmed, chosen.pk)}
        lead, *others = [
            correct_class(fresh[pk], chosen, by=by, group=group, enrol=pk in examples) for pk in confirmed
        ]
        strangers = [pk for pk in fresh if pk not in confirmed]
        # The matcher took them for this template once, and scoring again would accept them into it.
        Document.objects.filter(pk__in=strangers).update(
            group=uuid.uuid4(), base_revision=NEVER_OUTDATED, claimed_by=None, claimed_until=None
        )
        lead.before["others"] = [other.pk for other in others]
        lead.before["left_out"] = [str(pk) for pk in strangers]
        if created:
            lead.before["created"] = created
        lead.save(update_fields=["before"])
        outcome = GroupOutcome(lead, len(ticked) - len(confirmed))
        GROUP_CONFIRMED.record(
            by,
            lead.document_id,
            template=chosen.path,
            confirmed=len(confirmed),
            enrolled=sum(decision.enrolled for decision in (lead, *others)),
            left_out=len(strangers),
            passed_over=outcome.passed_over,
        )
    return outcome


def _copies_of_rivals(members: Collection[uuid.UUID], chosen: int) -> Collection[uuid.UUID]:
    """Pick the members that are identical to an example of another class, one for each such example.

    They must be enrolled, or that example would go on accepting their copies.
    """
    latest = {p.document_id: p for p in Prediction.objects.filter(document__in=members).order_by("version")}
    copies = {
        example: member
        for member, result in latest.items()
        for example, class_id in identical_examples(result).items()
        if class_id != chosen
    }
    return copies.values()


@transaction.atomic
def undo_group(lead: Decision, *, by: User) -> int:
    """Undo those of a group's decisions that nobody has replaced since, and return how many."""
    decisions = visible(by, Decision.objects).filter(
        pk__in=[lead.pk, *lead.before["others"]], document__binned_at=None
    )
    standing = list(decisions.filter(standing=True))
    if not standing:
        raise ConflictError("not_standing", _("That decision was already undone or replaced by a later one."))
    for decision in standing:
        undo_decision(decision, by=by)
    strangers = visible(by, groupable_documents()).filter(pk__in=lead.before["left_out"])
    strangers.update(group=lead.before["group"], base_revision=0)
    GROUP_UNDONE.record(by, lead.document_id, undone=len(standing))
    return len(standing)
