"""Giving one rule to all the records of a dossier, and undoing that. Large dossiers are finished by jobs."""

import uuid
from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.errors import ConflictError, RefusedError
from core.jobs import Claim, JobKind
from core.models import Job, User
from documents.access import seen_by, visible
from documents.models import Document
from documents.retention.custody.dossiers import locked_custody
from documents.retention.custody.numbers import documents_of_dossier, members_of
from documents.retention.custody.scheduling import dossiers_of, lock_custody
from documents.retention.custody.sharing import other_units_among
from documents.retention.decisions import Seen, confirm_records, refuse_shorter, undo_retention
from documents.retention.models import Record, RetentionDecision, Rule
from documents.retention.protection.questions import open_questions
from documents.retention.records import update_records

AT_ONCE = 100


@transaction.atomic
def decide_dossier(document: Document, rule: Rule, *, by: User | None, reason: str = "") -> uuid.UUID:
    """Give the rule to the user's records in a dossier that are outside the bin. Returns the batch."""
    members = documents_of_dossier(locked_custody(document).dossier).filter(binned_at=None)
    records = visible(by, Record.objects).filter(document__in=members)
    if (first := records.exclude(rule=rule, by_class_rule=False).first() or records.first()) is None:
        raise ConflictError("not_read", _("None of this dossier’s records has been read yet."))
    batch = confirm_records([Seen(first.pk, first.version, None)], rule, by=by, reason=reason)
    extend_to_dossier(batch)
    return batch


@transaction.atomic
def extend_to_dossier(batch: uuid.UUID) -> None:
    """Make the decision on one record cover its dossier: the first members now, and the rest by a job.

    Undoing the batch undoes it for all. Call in the decision's transaction, which a refusal takes back.
    """
    lock_custody()
    decision = RetentionDecision.objects.filter(batch=batch).earliest("pk")
    dossier = _dossier_of(decision)
    shared = other_units_among(decision.by, documents_of_dossier(dossier)).exists()
    # Someone else's decision may have yet to reach another unit's records.
    replaced = Q(by=decision.by) if shared else Q()
    for earlier in _under_way(dossier, replaced).values_list("subject", flat=True):
        COVER.cancel(earlier)
    left = _left(decision)
    asked = open_questions().filter(document__in=left).values("rule")
    others = Rule.objects.filter(Q(pk__in=left.values("record__rule")) | Q(pk__in=asked))
    if not decision.reason:
        refuse_shorter(decision.rule, others)
    _cover(decision, list(left.filter(record__isnull=False)[:AT_ONCE]))


@transaction.atomic
def undo_in_steps(batch: uuid.UUID, *, by: User | None, only: Sequence[uuid.UUID] = ()) -> list[Record]:
    """Undo a batch of any size: its first decisions now, and the rest by a job. Returns the first records."""
    decisions = visible(by, RetentionDecision.objects, "record__document")
    standing = decisions.filter(batch=batch, standing=True).order_by("pk")
    first = only or list(standing.values_list("record", flat=True)[:AT_ONCE])
    records = undo_retention(batch, by=by, only=first)
    if not only:
        COVER.cancel(batch)
        if standing.exists():
            UNCOVER.enqueue(f"{batch}:{by.pk if by else 0}")
    return records


def is_being_decided(dossier: str, viewer: User | None = None) -> bool:
    """Whether a job is still giving a rule to the dossier's records."""
    return _under_way(dossier, seen_by(viewer, "record__document")).exclude(state=Job.State.FAILED).exists()


def _under_way(dossier: str, among: Q) -> QuerySet[Job]:
    decisions = RetentionDecision.objects.filter(among, record__in=members_of(dossier).values("pk"))
    batches = map(str, decisions.order_by().values_list("batch", flat=True).distinct())
    return Job.objects.filter(kind=COVER.name, subject__in=batches)


def _dossier_of(decision: RetentionDecision) -> str:
    return dossiers_of([decision.record_id]).get(decision.record_id, "")


def _left(decision: RetentionDecision) -> QuerySet[Document]:
    """The members that a dossier's decision has yet to reach, those with a rule first.

    They are the ones that the decider could see at the time, and on which nobody has decided since.
    """
    dossier = _dossier_of(decision)
    own = visible(decision.by, documents_of_dossier(dossier))
    members = own.filter(binned_at=None, uploaded_at__lte=decision.created_at)
    done = Q(pk__gte=decision.pk) | Q(standing=True, rule=decision.rule_id, record__by_class_rule=False)
    decided = RetentionDecision.objects.filter(done, record__document__custody__dossier=dossier)
    return members.exclude(pk__in=decided.values("record")).order_by(
        F("record__rule").asc(nulls_last=True), "pk"
    )


def _cover(decision: RetentionDecision, documents: list[Document]) -> None:
    """Give the decision's rule to these documents, in its batch, and queue the rest."""
    records = Record.objects.filter(document__in=documents)
    # Apart, or the date that comes with the last member's first rule would seem to shorten the others' terms.
    for group in (records.exclude(rule=None), records.filter(rule=None)):
        if seen := [Seen(pk, version, None) for pk, version in group.values_list("pk", "version")]:
            batch = confirm_records(seen, decision.rule, by=decision.by, reason=decision.reason)
            RetentionDecision.objects.filter(batch=batch).update(batch=decision.batch)
    if _left(decision).exists():
        COVER.enqueue(decision.batch)


def _cover_more(claim: Claim) -> None:
    made = RetentionDecision.objects.filter(batch=claim.subject).order_by("pk")
    with claim.completing():
        if (decision := made.first()) is None:
            return
        ids = list(_left(decision).values_list("pk", flat=True)[:AT_ONCE])
        update_records(list(Document.objects.select_for_update().filter(pk__in=ids).order_by("pk")))
        # A rule that has been retired, or would need a reason by now, leaves the rest as they are.
        with suppress(RefusedError), transaction.atomic():
            if made.filter(pk=decision.pk, undone_at=None).exists():
                _cover(decision, list(_left(decision).filter(pk__in=ids)))


def _undo_more(claim: Claim) -> None:
    batch, _colon, by = claim.subject.partition(":")
    with claim.completing(), suppress(ConflictError):  # The rest were decided again meanwhile.
        undo_in_steps(uuid.UUID(batch), by=User.objects.filter(pk=by).first())


UNCOVER = JobKind("undo_dossier", gettext_lazy("Undo a dossier’s decision"), _undo_more, priority=-2)
COVER = JobKind(
    "decide_dossier", gettext_lazy("Give a dossier’s records their rule"), _cover_more, priority=-2
)
