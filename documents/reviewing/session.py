"""What a reviewer's session remembers: the decisions that can be undone, and the skipped questions."""

import uuid

from django.db.models import Q

from core.access import Request
from core.web import valid_ids
from documents.access import visible
from documents.disputes.describing import describe_conflict, visible_conflicts
from documents.disputes.models import Conflict
from documents.disputes.standing import open_conflicts
from documents.models import Decision

DECISIONS, JUST_DECIDED, SKIPPED = "decisions", "just_decided", "skipped"
SETTLEMENTS = "settlements"
MOST_UNDOS = 10
MOST_SKIPS = 200


def remember_decision(request: Request, decision: Decision) -> None:
    request.session[DECISIONS] = [*request.session.get(DECISIONS, []), decision.pk][-MOST_UNDOS:]
    request.session[JUST_DECIDED] = True


def remember_settlement(request: Request, conflict: Conflict) -> None:
    request.session[SETTLEMENTS] = [*request.session.get(SETTLEMENTS, []), conflict.pk][-MOST_UNDOS:]
    request.session[JUST_DECIDED] = True


def last_decision(request: Request) -> dict[str, object]:
    """The context of the undo bar: the latest of the recent decisions and settlements that still stands."""
    decision = _latest_decision(request)
    settled = visible_conflicts(request.user).filter(
        pk__in=request.session.get(SETTLEMENTS, []), settled_by=request.user
    )
    if decision:
        settled = settled.filter(settled_at__gt=decision.created_at)
    # A move whose examples have all been decided again cannot be undone.
    undoable = Q(answer=Conflict.Answer.KEEP) | Q(
        parties__move__standing=True, parties__document__binned_at=None
    )
    settlement = settled.filter(undoable).order_by("settled_at").last()
    return {
        "last_decision": decision,
        "last_settlement": settlement and describe_conflict(settlement, request.user),
        "just_decided": request.session.pop(JUST_DECIDED, False),
    }


def conflict_just_met(request: Request) -> Conflict | None:
    """The open conflict, if any, of the decision that the reviewer has just made."""
    if not request.session.get(JUST_DECIDED) or not (decision := _latest_decision(request)):
        return None
    made = [decision.pk, *decision.before.get("others", [])]
    return (
        visible_conflicts(request.user, open_conflicts())
        .filter(parties__decision__in=made)
        .order_by("pk")
        .first()
    )


def _latest_decision(request: Request) -> Decision | None:
    recent = visible(request.user, Decision.objects).filter(
        pk__in=request.session.get(DECISIONS, []), standing=True, document__binned_at=None
    )
    return recent.select_related("document", "template_class").order_by("pk").last()


def skipped_questions(request: Request, *also: uuid.UUID) -> list[uuid.UUID]:
    """What the reviewer has skipped since signing in, the latest last."""
    earlier = [key for key in valid_ids(request.session.get(SKIPPED, [])) if key not in also]
    return [*earlier, *also][-MOST_SKIPS:]
