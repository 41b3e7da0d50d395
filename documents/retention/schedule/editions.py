"""Moving records to another edition through reviewed equivalences, and retiring the old one."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.retention import jobs
from documents.retention.custody.scheduling import reschedule_rule
from documents.retention.models import ClassRule, Destination, Edition, Equivalence, Record, Rule
from documents.retention.ordering import may_be_shorter
from documents.retention.schedule.editing import count_uses
from documents.retention.schedule.hierarchy import code_order
from documents.retention.schedule.proposals import match_wording
from documents.retention.schedule.rules import usable_rules
from models_registry.models import TrainingText

REVIEWED = Action("equivalence.reviewed", gettext_lazy("Reviewed an equivalence"))
MOVED = Action("equivalence.applied", gettext_lazy("Moved records to another edition"))
RETIRED = Action("edition.retired", gettext_lazy("Retired an edition"))
RESTORED = Action("edition.restored", gettext_lazy("Brought back an edition"))


@dataclass
class Line:
    """A rule in use, and where it would go."""

    old: Rule
    uses: dict[str, int]
    new: Rule | None
    by_wording: bool
    reviewed_by: User | None
    others: list[Rule]

    @property
    def shorter(self) -> bool:
        return self.new is not None and _may_shorten(self.old, self.new)


def equivalence_lines(old: Edition, new: Edition) -> list[Line]:
    uses = count_uses(old.rules.values("pk"))
    rules = sorted((rule for rule in old.rules.all() if rule.pk in uses), key=lambda r: code_order(r.code))
    pairs = Equivalence.objects.filter(old__edition=old, edition=new, new__heading=False)
    stored = {pair.old_id: pair for pair in pairs.select_related("new", "reviewed_by")}
    alike = match_wording(rules, list(new.rules.filter(heading=False)))
    lines = []
    for rule in rules:
        pair, matches = stored.get(rule.pk), alike.get(rule.pk, [])
        target = pair.new if pair else next(iter(matches), None)
        reviewer = pair.reviewed_by if pair and not pair.applied_at else None
        others = [match for match in matches if match != target]
        lines.append(Line(rule, dict(uses[rule.pk]), target, pair is None, reviewer, others))
    return lines


@transaction.atomic
def set_equivalence(old: Rule, new: Rule, reviewed_by: User | None) -> None:
    """Without a reviewer it is only a proposal."""
    if new.edition_id == old.edition_id or not usable_rules().filter(pk=new.pk).exists():
        raise RefusedError("bad_rule", _("Choose a rule of the new edition that is not a heading."))
    values = {"new": new, "reviewed_by": reviewed_by, "applied_at": None}
    Equivalence.objects.update_or_create(old=old, edition=new.edition, defaults=values)
    if reviewed_by:
        REVIEWED.record(reviewed_by, old.pk, to=new.pk, may_be_shorter=_may_shorten(old, new))


def move_records(old: Edition, new: Edition, by: User | None) -> Counter[str]:
    """The one way records change edition. What has no reviewed equivalence stays where it is."""
    total: Counter[str] = Counter()
    with transaction.atomic():
        pairs = Equivalence.objects.select_for_update().filter(
            old__in=old.rules.all(),
            new__in=usable_rules().filter(edition=new),
            reviewed_by__isnull=False,
            applied_at=None,
        )
        if not pairs:
            raise ConflictError("nothing_reviewed", _("Review at least one equivalence first."))
        for pair in pairs:
            records = Record.objects.filter(rule=pair.old_id)
            moved = {
                "records": records.update(rule=pair.new_id, version=F("version") + 1),
                "classes": ClassRule.objects.filter(rule=pair.old_id).update(rule=pair.new_id),
                "texts": TrainingText.objects.filter(label=pair.old_id).update(label=pair.new_id),
            }
            pair.applied_at = timezone.now()
            pair.save(update_fields=["applied_at"])
            MOVED.record(by, pair.old_id, to=pair.new_id, **moved)
            total.update(moved)
        for rule_id in {pair.new_id for pair in pairs if pair.new_id}:
            reschedule_rule(rule_id)
    jobs.refresh_suggestions()
    return total


def set_retired(edition: Edition, retired: bool, by: User | None) -> None:
    with transaction.atomic():
        if retired and count_uses(edition.rules.values("pk")):
            raise ConflictError("edition_in_use", _("This edition is in use. Move its records first."))
        if retired and not usable_rules().exclude(edition=edition).exists():
            raise ConflictError("last_edition", _("No other edition has rules. Import one first."))
        if Edition.objects.filter(pk=edition.pk, retired=not retired).update(retired=retired):
            (RETIRED if retired else RESTORED).record(by, edition.pk)
    jobs.refresh_suggestions()


def _may_shorten(old: Rule, new: Rule) -> bool:
    """What a rule to complete lacks may be its longest phase."""
    return may_be_shorter(new, old) or (old.to_complete and new.destination == Destination.ELIMINATION)
