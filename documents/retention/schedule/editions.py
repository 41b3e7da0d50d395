"""Moving records to another edition through reviewed equivalences, and retiring the old one."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.models import Document
from documents.retention import jobs
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import catch_up, lock_custody, mark_rules_outdated
from documents.retention.models import ClassRule, Edition, Equivalence, Record, Rule, RuleChange
from documents.retention.ordering import covers, drops_suspension
from documents.retention.protection.history import note
from documents.retention.protection.models import Act, Cause, Question
from documents.retention.protection.questions import close, documents_in, open_questions
from documents.retention.schedule.editing import count_uses
from documents.retention.schedule.hierarchy import code_order
from documents.retention.schedule.proposals import match_wording
from documents.retention.schedule.rules import usable_rules
from models_registry.models import TrainingText

REVIEWED = Action("equivalence.reviewed", gettext_lazy("Reviewed an equivalence"))
MOVED = Action("equivalence.applied", gettext_lazy("Moved records to another edition"))
RETIRED = Action("edition.retired", gettext_lazy("Retired an edition"))
RESTORED = Action("edition.restored", gettext_lazy("Brought back an edition"))

_NAMING_A_RULE = (Cause.TEMPLATE, Cause.FORMER)


@dataclass
class Line:
    """A rule in use, and the rule of the new edition that its records would get."""

    old: Rule
    uses: dict[str, int]
    new: Rule | None
    by_wording: bool
    reviewed_by: User | None
    others: list[Rule]

    @property
    def shorter(self) -> bool:
        return self.new is not None and not covers(self.new, self.old)

    @property
    def unsuspends(self) -> bool:
        return self.new is not None and drops_suspension(self.new, self.old)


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
    """Store which new rule takes an old one's records. Without a reviewer it is only a proposal."""
    lock_custody()
    if new.edition_id == old.edition_id or not usable_rules().filter(pk=new.pk).exists():
        raise RefusedError("bad_rule", _("Choose a rule of the new edition that is not a heading."))
    values = {"new": new, "reviewed_by": reviewed_by, "applied_at": None}
    Equivalence.objects.update_or_create(old=old, edition=new.edition, defaults=values)
    if reviewed_by:
        REVIEWED.record(reviewed_by, old.pk, to=new.pk, may_be_shorter=not covers(new, old))


def reviewed_pairs(old: Edition, new: Edition) -> QuerySet[Equivalence]:
    """The equivalences that a move would apply."""
    pairs = Equivalence.objects.filter(old__edition=old, new__in=usable_rules().filter(edition=new))
    return pairs.filter(reviewed_by__isnull=False, applied_at=None).select_related("old__edition", "new")


@transaction.atomic
def move_records(old: Edition, new: Edition, by: User | None, reason: str = "") -> Counter[str]:
    """Move records, approvals and training texts to the new edition, and count them.

    What has no reviewed equivalence stays where it is.
    """
    require_every_unit(by)
    reason = cleaned_reason(reason, required=False)
    lock_custody()
    if not (pairs := list(reviewed_pairs(old, new))):
        raise ConflictError("nothing_reviewed", _("Review at least one equivalence first."))
    mark_rules_outdated([pair.old_id for pair in pairs])
    total: Counter[str] = Counter()
    for pair in pairs:
        total.update(_apply(pair, new, by, reason))
    catch_up()
    jobs.refresh_suggestions()
    return total


def set_retired(edition: Edition, retired: bool, by: User | None) -> None:
    require_every_unit(by)
    with transaction.atomic():
        lock_custody()
        if retired and count_uses(edition.rules.values("pk")):
            raise ConflictError("edition_in_use", _("This edition is in use. Move its records first."))
        if retired and not usable_rules().exclude(edition=edition).exists():
            raise ConflictError("last_edition", _("No other edition has rules. Import one first."))
        if Edition.objects.filter(pk=edition.pk, retired=not retired).update(retired=retired):
            (RETIRED if retired else RESTORED).record(by, edition.pk)
    jobs.refresh_suggestions()


def _apply(pair: Equivalence, edition: Edition, by: User | None, reason: str) -> dict[str, int]:
    old, new = pair.old, pair.new
    assert new is not None
    before, after = f"{old} ({old.edition})", f"{new} ({edition})"
    records = Document.with_binned.filter(record__rule=old)
    note_move = partial(note, act=Act.EDITION, before=before, after=after, reason=reason, by=by)
    note_move(records)
    asked = open_questions().filter(rule=old)
    for cause in _NAMING_A_RULE:
        note_move(documents_in(asked.filter(cause=cause)), cause=cause)
    # Whoever has such a record open saw a question about another rule.
    Record.objects.filter(pk__in=asked.values("document")).update(version=F("version") + 1)
    Question.objects.filter(rule=old).update(rule=new)
    moved = {
        "records": Record.objects.filter(rule=old).update(rule=new, version=F("version") + 1),
        "classes": ClassRule.objects.filter(rule=old).update(rule=new),
        "texts": TrainingText.objects.filter(label=old.pk).update(label=new.pk),
    }
    for cause in _NAMING_A_RULE:  # Where two rules became one, nothing is left to ask.
        close(Document.with_binned.filter(record__rule=new), cause, rule=new)
    pair.applied_at = timezone.now()
    pair.save(update_fields=["applied_at"])
    RuleChange.objects.create(rule=old, by=by, changes={"moved": [before, after]}, reason=reason)
    MOVED.record(by, old.pk, to=new.pk, may_be_shorter=not covers(new, old), **moved)
    return moved
