"""Finding the examples that a decision contradicts, and opening a conflict over them."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.jobs import Claim, JobKind
from core.redacted import Summary
from documents.classification import score
from documents.conflicts.holding import hold_filed
from documents.disputes.models import Conflict, Party
from documents.disputes.standing import FILED, disputed_examples, open_conflicts, standing_parties
from documents.models import Decision, Prediction, Status
from documents.reasons import DISPUTED
from models_registry.base import base_state
from models_registry.layout.disputes import contradicted
from models_registry.models import Example
from models_registry.rebuilding import locked_state

OPENED = Action("conflict_opened", _("Contradicted an example"))

MOST_EXAMPLES = 25  # They are moved in one request. Any more are asked about next.
NEWEST_COMPARED = 5000  # Of a class's examples.


def examine_decision(decision: Decision) -> None:
    """Open a conflict if a decision that has just been enrolled contradicts an example of another class.

    Call inside its transaction. The document's latest result says where to look; with none, a job does.
    """
    result = decision.document.predictions.order_by("version").last()
    candidates = result.candidates if result else []
    if not candidates:
        EXAMINE.enqueue(decision.document_id)
    rivals = _rivals(candidates, decision)
    if former := _former_class(decision):
        rivals.setdefault(former, None)
    if result and candidates and candidates[0]["document_id"]:
        nearest = uuid.UUID(candidates[0]["document_id"])
        if result.reason == DISPUTED:
            _join(decision, nearest)
        if result.reason in FILED or _was_filed(decision, result):
            rivals |= dict.fromkeys(_rivals(candidates[:1], decision), nearest)
    dispute(decision, rivals, identical_examples(result))


def identical_examples(result: Prediction | None) -> dict[str, int]:
    """Map each candidate example whose features equal the document's to its class."""
    return (
        {c["document_id"]: c["class_id"] for c in result.candidates if c["similarity"] == 1} if result else {}
    )


def dispute(
    decision: Decision, rivals: Mapping[int, uuid.UUID | None], identical: Collection[str] = ()
) -> None:
    """Open or join a conflict over the examples that a decision contradicts.

    `rivals` maps each class to search to the example that misled the matcher, or to None.
    """
    for rival, culprit in rivals.items():
        if rival == decision.template_class_id or not (suspects := _suspects(decision, rival, culprit)):
            continue
        # An example that a person has kept is asked about again only after a new error.
        asked = _asked(decision, suspects).filter(conflict__answer__in=[""] if culprit else ["", "keep"])
        for conflict in open_conflicts().filter(pk__in=asked.values("conflict")):
            _add(conflict, decision, Party.Role.CORRECTION)
        known = set(asked.values_list("document", flat=True))
        if new := [pk for pk in suspects if pk not in known]:
            _open(decision, new, identical)


def _rivals(candidates: Sequence[Mapping[str, Any]], decision: Decision) -> dict[int, uuid.UUID | None]:
    """The classes that the candidates' examples have now."""
    examples = Example.objects.filter(document_id__in=[candidate["document_id"] for candidate in candidates])
    others = examples.exclude(template_class=decision.template_class_id)
    return dict.fromkeys(others.values_list("template_class", flat=True))


def _was_filed(decision: Decision, held: Prediction) -> bool:
    """Whether the document had been accepted into the class that it shows, before a conflict held it."""
    earlier = decision.document.predictions.filter(reason__in=FILED, template_class=held.template_class_id)
    return held.reason == DISPUTED and earlier.exists()


def _former_class(decision: Decision) -> int | None:
    """The class that a person had given the document before."""
    return decision.before["template_class_id"] if decision.before["status"] == Status.CONFIRMED else None


def _suspects(decision: Decision, rival: int, culprit: uuid.UUID | None) -> list[uuid.UUID]:
    """Find the rival class's examples that the decision contradicts, as their documents' ids.

    It compares stored signatures: the shared matcher must not load what this transaction may roll back.
    """
    signatures = base_state().scheme.signatures.values_list("example__document_id", "values")
    members = signatures.filter(example__template_class=rival, example__template_class__archived=False)
    found = dict(members.order_by("-pk")[:NEWEST_COMPARED])
    if culprit:
        found |= dict(members.filter(example__document_id=culprit))
    own = signatures.filter(example__document_id=decision.document_id).first()
    if not found or own is None:
        return []
    ids, table = list(found), np.array([np.frombuffer(values, "<u4") for values in found.values()])
    row = ids.index(culprit) if culprit in found else None
    rows = contradicted(np.frombuffer(own[1], "<u4"), table, row, was_member=rival == _former_class(decision))
    return [ids[row] for row in rows]


def _asked(decision: Decision, suspects: Sequence[uuid.UUID]) -> QuerySet[Party]:
    """The suspects that are already in a conflict with a correction to the same class."""
    alike = standing_parties().filter(
        role=Party.Role.CORRECTION, document__template_class=decision.template_class_id
    )
    live = disputed_examples().filter(conflict__in=alike.values("conflict")).values("conflict")
    return standing_parties().filter(document__in=suspects, conflict__in=live)


def _open(decision: Decision, suspects: Sequence[uuid.UUID], identical: Collection[str]) -> None:
    older = Decision.objects.filter(document__in=suspects, standing=True, pk__lt=decision.pk)
    lessons = sorted(older.select_related("template_class"), key=lambda d: suspects.index(d.document_id))
    if not lessons:
        return
    conflict = Conflict.objects.create()
    _add(conflict, decision, Party.Role.CORRECTION)
    Party.objects.bulk_create(
        Party(
            conflict=conflict,
            role=Party.Role.EXAMPLE if place < MOST_EXAMPLES else Party.Role.BYSTANDER,
            document_id=lesson.document_id,
            decision=lesson,
            identical=str(lesson.document_id) in identical,
        )
        for place, lesson in enumerate(lessons)
    )
    OPENED.record(
        decision.by,
        decision.document_id,
        conflict=conflict.pk,
        document=str(lessons[0].document_id),
        template=lessons[0].template_class.path,
    )
    hold_filed(conflict)


def _join(decision: Decision, nearest: uuid.UUID) -> None:
    """Add a new example to the conflicts that its document waited for, so that it accepts nothing yet."""
    for conflict in open_conflicts().filter(parties__document=nearest).distinct():
        corrections = standing_parties().filter(conflict=conflict, role=Party.Role.CORRECTION)
        agrees = corrections.filter(document__template_class=decision.template_class_id).exists()
        _add(conflict, decision, Party.Role.CORRECTION if agrees else Party.Role.BYSTANDER)


def _add(conflict: Conflict, decision: Decision, role: str) -> None:
    conflict.parties.get_or_create(decision=decision, document_id=decision.document_id, role=role)


def _examine(claim: Claim) -> None:
    for example in Example.objects.filter(document_id__in=[job.subject for job in claim.jobs]):
        candidates = score(Summary.from_json(example.summary)).candidates
        with transaction.atomic():
            locked_state()  # As an enrolment does, so that two decisions at once open one conflict.
            if decision := Decision.objects.filter(document=example.document_id, standing=True).first():
                dispute(decision, _rivals(candidates, decision))


EXAMINE = JobKind(
    "examine_example", _("Compare a new example with other templates"), _examine, priority=-1, together=24
)
