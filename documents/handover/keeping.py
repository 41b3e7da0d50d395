"""Storing documents' assessments, and passing the changes to the feed, the webhooks and the profiles.

All of it happens under `lock_handover`. Its holder waits for no document and no job: it skips those that are
being changed, and leaves a job for them.
"""

import uuid
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from core.locks import lock_until_commit
from core.models import Job, Unit
from core.wakeups import wake
from documents.fields.jobs import PRIORITY
from documents.handover.assessing import assess
from documents.handover.entries import follow_findings
from documents.handover.marks import Marks, digest, marks_of, only_values
from documents.handover.models import Change, Standing, State
from documents.handover.readiness import Finding, disputed_parties
from documents.models import CLASSIFIED, Document, Status
from documents.webhooks.events import announce_ready

BATCH = 200
CAUGHT_UP = 500  # By a request.
AGAIN_AFTER = timedelta(seconds=5)
_LOCK = 0x68616E646F766572

Kind = Change.Kind
_COLUMNS = [field.attname for field in Standing._meta.fields if not field.primary_key]


def lock_handover() -> None:
    lock_until_commit(_LOCK)


def refresh(ids: Collection[uuid.UUID], *, again_after: timedelta = timedelta()) -> list[Finding]:
    """Assess and store documents, and return those that could be locked. Call under `lock_handover`."""
    originals = dict(Standing.objects.filter(pk__in=ids).exclude(original=None).values_list("pk", "original"))
    wanted = Document.with_binned.filter(pk__in={*ids, *originals.values()})
    locked = set(wanted.select_for_update(skip_locked=True, no_key=True).values_list("pk", flat=True))
    busy = set(wanted.exclude(pk__in=locked).values_list("pk", flat=True))
    busy |= {pk for pk, original in originals.items() if original in busy}
    found = assess(locked - busy)
    findings = [finding for pk, finding in found.items() if pk in locked - busy]
    marks = marks_of(findings)
    _store(findings, marks)
    follow_findings(findings, marks)
    # No listener hears when those jobs end.
    _queue(busy | {one.document.pk for one in findings if "rechecking" in one.obstacles}, again_after)
    return findings


def catch_up() -> None:
    """Do the oldest of the waiting assessments now, so that a request sees what has just been changed."""
    pending = Job.objects.filter(kind=ASSESS.name)
    if not pending.exists():
        return
    with transaction.atomic():
        lock_handover()
        jobs = dict(pending.order_by("pk").values_list("pk", "subject")[:CAUGHT_UP])
        free = (
            pending.filter(pk__in=jobs).exclude(state=Job.State.RUNNING).select_for_update(skip_locked=True)
        )
        Job.objects.filter(pk__in=list(free.values_list("pk", flat=True))).delete()
        refresh({uuid.UUID(subject) for subject in jobs.values()})
        follow_disputes()


def follow_disputes() -> None:
    """Queue the documents whose conflict has opened or lapsed through a change to another."""
    now = set(disputed_parties().values_list("document", flat=True))
    _queue(now ^ set(Standing.objects.filter(disputed=True).values_list("pk", flat=True)))


def _store(findings: Sequence[Finding], marks: dict[uuid.UUID, Marks]) -> None:
    pairs = [(finding, _standing(finding, marks[finding.document.pk])) for finding in findings]
    pairs = [(f, new) for f, new in pairs if any(getattr(new, c) != getattr(f.stored, c) for c in _COLUMNS)]
    Standing.objects.bulk_create(
        [new for _finding, new in pairs], update_conflicts=True, unique_fields=["pk"], update_fields=_COLUMNS
    )
    told = [(finding, kind) for finding, new in pairs for kind in _changes(finding.stored, new)]
    left = {finding.stored.unit for finding, kind in told if kind == Kind.MOVED}
    units = dict(Unit.objects.filter(name__in=left).values_list("name", "pk"))
    Change.objects.bulk_create(
        Change(
            kind=kind,
            document_id=f.document.pk,
            unit_id=units.get(f.stored.unit) if kind == Kind.MOVED else None,
        )
        for f, kind in told
    )
    announce_ready(*(finding.document for finding, kind in told if kind == Kind.READY))
    # Those that stood behind a document may now be first, or no longer be allowed to know of it.
    keys = {f.stored.key for f, new in pairs if (f.stored.key, f.stored.unit) != (new.key, new.unit)} - {""}
    behind = Standing.objects.filter(key__in=keys).exclude(pk__in=list(marks)).order_by("place")
    _queue(behind.values_list("pk", flat=True)[: 10 * BATCH])


def _standing(finding: Finding, marks: Marks) -> Standing:
    document, old = finding.document, finding.stored
    content = digest(only_values(marks), finding.issuer_id)
    # A re-read that changes nothing is no news, so neither is the moment that it takes.
    unchanged = finding.state == State.READING and old.announced == content
    template = document.template_class_id if document.status in CLASSIFIED else ""
    return Standing(
        document_id=document.pk,
        state=finding.state,
        disputed=finding.disputed,
        type_id=finding.type_id,
        marks=marks,
        key=finding.key,
        place=finding.place,
        original_id=next(iter(finding.originals), None),
        result=old.result if document.status == Status.QUEUED else f"{document.status} {template}",
        unit=document.unit,
        binned=document.binned_at is not None,
        announced=content if finding.state == State.READY or unchanged else "",
    )


def _changes(old: Standing, new: Standing) -> list[Change.Kind]:
    happened = {
        Kind.RESTORED: old.binned and not new.binned,
        Kind.MOVED: old.state and old.unit != new.unit,
        Kind.CLASSIFIED: old.result != new.result,
        Kind.VALUES: only_values(old.marks) != only_values(new.marks),
        Kind.READY: new.announced and new.announced != old.announced,
        Kind.NOT_READY: old.announced and not new.announced,
        Kind.BINNED: new.binned and not old.binned,
    }
    return [kind for kind, did in happened.items() if did]


def _queue(ids: Iterable[uuid.UUID], delay: timedelta = timedelta()) -> None:
    """Queue assessments. Unlike `enqueue_all`, it never waits for a transaction that has queued the same."""
    same = {"kind": ASSESS.name, "queue": ASSESS.queue, "priority": ASSESS.priority}
    if Job.objects.bulk_create(Job(subject=str(pk), not_before=timezone.now() + delay, **same) for pk in ids):
        transaction.on_commit(lambda: wake(ASSESS.queue))


def _assess(claim: Claim) -> None:
    with claim.completing() as subjects:
        lock_handover()
        refresh(set(map(uuid.UUID, subjects)), again_after=AGAIN_AFTER)
        follow_disputes()


# Behind every job that reads or checks values, so that a document is assessed once, when they are done.
ASSESS = JobKind(
    "assess", _("See whether a document is ready"), _assess, priority=PRIORITY - 3, together=BATCH
)
