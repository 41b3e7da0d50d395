"""Previewing what a change of rules would do to records. Many records are counted in the background."""

import hashlib
import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import TypeAdapter

from core.errors import ConflictError
from core.jobs import Claim, JobKind
from documents.models import Document
from documents.retention.custody.impact import HARMFUL, Impact, changes_in, impact_of
from documents.retention.custody.models import Custody
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import and_dossiers, dossiers_of, with_dossiers
from documents.retention.models import TERMS, Record, Rule, Tally
from documents.retention.ordering import covers, drops_suspension
from documents.retention.schedule.editing import count_uses, terms_key

AT_ONCE = 3000  # Records that a request, or one step of the job, reads.
FRESH_FOR = timedelta(minutes=15)
_IMPACT = TypeAdapter(Impact)


@dataclass(frozen=True)
class Preview:
    key: str  # Stands for the rules' terms, before and after.
    impact: Impact | None  # None until `tally` has counted every record.
    tally: Tally | None = None
    shortens: bool = False  # Some record could end sooner, if only once it has a date.
    unsuspends: bool = False

    @property
    def needs_reason(self) -> bool:
        return self.shortens or bool(self.impact and self.impact.harmful)

    @property
    def token(self) -> str:
        """A digest of the change and of the harm that is shown, which the confirming form posts back."""
        return _digest(self.key, [self.impact.counts[name] if self.impact else 0 for name in HARMFUL])

    def check(self, token: str, reason: str) -> None:
        """Refuse a change if its author saw another preview, or if it shortens terms and has no reason."""
        if self.needs_reason and self.impact is None:
            raise ConflictError("counting", _("The records are being counted. Wait for the result."))
        if token != self.token and (token or self.needs_reason):
            message = _("What this would do has changed since you saw it. Check it again.")
            raise ConflictError("stale_preview", message)
        cleaned_reason(reason, required=self.needs_reason)


def preview_of(changes: Mapping[Rule, Rule], place: str) -> Preview | None:
    """Preview replacing each rule in `changes` with its value. None if that concerns no record.

    `place` names the page that asks, whose count of any other change is dropped.
    """
    if not (pairs := concerning_records(changes)):
        return None
    key = _digest(sorted([old.pk, terms_key(old), new.pk, terms_key(new)] for old, new in pairs))
    shortened = [(old, new) for old, new in pairs if not covers(new, old)]
    unsuspends = any(drops_suspension(new, old) for old, new in shortened)
    instead = {old.pk: new for old, new in pairs}
    total = _records(instead).count()
    if total <= AT_ONCE and and_dossiers(_records(instead)).count() <= AT_ONCE:
        return Preview(key, impact_of(instead), None, bool(shortened), unsuspends)
    # A count is made again once more or fewer of the records have a date.
    key = _digest(key, _records(instead).exclude(custody__ends_on=None).count())
    tally = _tally(place, key, instead, total)
    return Preview(key, _counted(tally), tally, bool(shortened), unsuspends)


def concerning_records(changes: Mapping[Rule, Rule]) -> list[tuple[Rule, Rule]]:
    """The pairs of old and new rule that matter to records.

    They differ in terms or are different rules, and a record has the old one or a question names it.
    """
    uses = count_uses([old.pk for old in changes])
    guarding = {pk for pk, kinds in uses.items() if kinds["records"] or kinds["questions"]}
    pairs = [(old, new) for old, new in changes.items() if old.pk in guarding]
    return [(old, new) for old, new in pairs if old != new or terms_key(old) != terms_key(new)]


def tallied(tally: Tally) -> Preview:
    """The preview as far as its count has come."""
    return Preview(tally.key, _counted(tally), tally)


def _counted(tally: Tally) -> Impact | None:
    return _IMPACT.validate_python(tally.impact) if tally.finished else None


def _records(instead: Mapping[int, Rule]) -> QuerySet[Document]:
    return Document.with_binned.filter(record__rule__in=list(instead))


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


@transaction.atomic
def _tally(place: str, key: str, instead: Mapping[int, Rule], total: int) -> Tally:
    """Find the background count of this change, or start it. Stale counts are deleted."""
    stale = Q(updated_at__lt=timezone.now() - FRESH_FOR) | (Q(place=place) & ~Q(key=key))
    Tally.objects.filter(stale).delete()
    names = ("id", "to_complete", *TERMS)
    rules = {pk: {name: getattr(rule, name) for name in names} for pk, rule in instead.items()}
    tally, new = Tally.objects.get_or_create(place=place, key=key, defaults={"rules": rules, "total": total})
    if new:
        COUNT.enqueue(tally.pk)
    return tally


def _count(claim: Claim) -> None:
    row = Tally.objects.filter(pk=claim.subject)
    if (tally := row.first()) is None:
        return
    instead = {int(pk): Rule(**values) for pk, values in tally.rules.items()}
    ids, uncounted = _next_records(list(instead), tally.last or uuid.UUID(int=0))
    impact = _IMPACT.validate_python(tally.impact)
    impact.add(changes_in(with_dossiers(uncounted), instead))
    with claim.completing():
        row.update(
            impact=_IMPACT.dump_python(impact, mode="json"),
            done=tally.done + len(ids),
            last=ids[-1] if ids else tally.last,
            finished=len(ids) < AT_ONCE,
            updated_at=timezone.now(),
        )
        if len(ids) == AT_ONCE:
            COUNT.enqueue(tally.pk)


def _next_records(rules: list[int], last: uuid.UUID) -> tuple[list[uuid.UUID], list[uuid.UUID]]:
    """The next records by id, and those of them whose dossier was not counted with an earlier one."""
    # Adding 0 keeps the database off the rules' index, by which every step would read every record.
    records = Record.objects.alias(ruled=F("rule") + 0).filter(ruled__in=rules)
    ids = list(records.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:AT_ONCE])
    dossiers = dossiers_of(ids)
    earlier = Exists(records.filter(pk=OuterRef("pk"), pk__lte=last))
    members = Custody.objects.filter(earlier, dossier__in=set(dossiers.values()))
    counted = set(members.values_list("dossier", flat=True).distinct())
    return ids, [pk for pk in ids if dossiers.get(pk) not in counted]


def _give_up(subject: str) -> None:
    Tally.objects.filter(pk=subject).delete()


# A person waits for it, so it goes before the reading of uploads.
COUNT = JobKind(
    "count_impact",
    gettext_lazy("Count what a change of rules would do"),
    _count,
    priority=1,
    on_failure=_give_up,
)
