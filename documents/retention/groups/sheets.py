"""Deciding a group of alike records by a sheet: a sample on the page, and close members that go with it."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.access import visible
from documents.figures import counted_apart
from documents.listing import Tally, tally
from documents.retention.custody.scheduling import lock_custody
from documents.retention.decisions import UNDONE_RULE, Seen, confirm_records
from documents.retention.models import LeftOut, Record, Rule
from documents.retention.protection.questions import open_questions
from documents.retention.records import waiting_records
from documents.retention.suggestions.state import correction_on_its_way

CONFIRMED = Action("retention_group_confirmed", gettext_lazy("Confirmed a rule for a group of records"))

_RULE = "r"  # A group's key is this letter and a rule's id, or 32 hexadecimal digits for a kind of text.
LEAST_ALIKE, SHOWN, MOST_AT_ONCE = 14, 20, 200
MOST_GROUPS = 5000
# Only these go with a sample without being seen: near copies of their leader, and sure suggestions.
_LOOSEST = 0.8
_CLOSE = (Q(unfamiliar=True, closeness__gte=_LOOSEST) | Q(closeness__gte=0.9)) & Q(
    behind=False, left_out=None
)


@dataclass(frozen=True)
class Sheet:
    """The records of a group that one decision covers."""

    shown: list[Record]  # The least alike, then some from all through the rest.
    unseen: list[Record]  # They get the rule if nothing is left out of the sample.
    size: int  # It is counted no further than a `Tally`.

    @property
    def total(self) -> Tally:
        return Tally(self.size)

    @property
    def beyond(self) -> int:
        return self.size - len(self.shown) - len(self.unseen)

    def seen(self) -> list[Seen]:
        return [
            Seen(record.pk, record.version, record.suggested_id, unseen=at >= len(self.shown))
            for at, record in enumerate(self.shown + self.unseen)
        ]


@dataclass(frozen=True)
class Outcome:
    batch: uuid.UUID
    held_back: int  # Unseen members that stay, because the sample had a stranger.
    passed_over: int  # Members that had changed since the page was shown.


def rule_key(rule_id: int) -> str:
    """The key of the group of records that have this suggested rule."""
    return f"{_RULE}{rule_id}"


def rule_in(key: str) -> int | None:
    """The id of the rule in a group's key; None for a group of unfamiliar texts."""
    number = key.removeprefix(_RULE)
    return int(number) if key.startswith(_RULE) and number.isascii() and number.isdecimal() else None


def grouped(viewer: User | None) -> QuerySet[Record]:
    """The viewer's waiting records that are in a group.

    A record with a question is decided alone, unless that is only about a decision that was undone.
    """
    asked = open_questions().exclude(detail=UNDONE_RULE).values("document")
    return visible(viewer, waiting_records()).exclude(group="").exclude(pk__in=asked)


def groups_for(viewer: User | None) -> QuerySet[Record, Any]:
    """The `group` key and `size` of each group with two members or more, the largest first."""
    sizes = grouped(viewer).values("group").annotate(size=Count("pk"), oldest=Min("created_at"))
    return sizes.filter(size__gte=2).order_by("-size", "oldest")


@counted_apart
def group_sizes(viewer: User) -> list[Any]:
    """The key and size of each of the largest groups."""
    return [(row["group"], row["size"]) for row in groups_for(viewer)[:MOST_GROUPS]]


def still_waits(key: str, viewer: User) -> bool:
    """Whether a group that was counted a while ago has two members yet."""
    return grouped(viewer).filter(group=key)[1:].exists()


def sheet_of(key: str, viewer: User | None) -> Sheet:
    """Choose a group's next sheet.

    The least alike members go first, because what they teach makes the other suggestions surer.
    """
    members = grouped(viewer).filter(group=key).select_related("document").order_by("closeness", "pk")
    size, untried = tally(members).number, members.filter(left_out=None)
    tried = grouped(viewer).filter(pk__in=LeftOut.objects.filter(record__group=key).values("record"))
    # A few records that other groups left out would spoil every sample, so they wait until they fill a sheet.
    if size > SHOWN and 0 < tally(tried).number < LEAST_ALIKE and untried.exists():
        members = untried
    least, places = list(members[:SHOWN]), SHOWN - LEAST_ALIKE
    close = (
        []
        if correction_on_its_way()
        else list(members.filter(_CLOSE, closeness__gte=_LOOSEST)[:MOST_AT_ONCE])
    )
    rest = [record for record in close if record not in least[:LEAST_ALIKE]][: MOST_AT_ONCE - LEAST_ALIKE]
    if len(rest) <= places or not set(least) & set(close):
        return Sheet(least, [], size)
    spread = [rest[(len(rest) - 1) * step // (places - 1)] for step in range(places)]
    return Sheet(least[:LEAST_ALIKE] + spread, [record for record in rest if record not in spread], size)


@transaction.atomic
def confirm_group(
    sheet: Sequence[Seen], kept: Collection[uuid.UUID], rule: Rule, *, by: User | None, reason: str = ""
) -> Outcome:
    """Give the rule to the `kept` of a sample and, if that is all of it, to the unseen members too."""
    if not any(one.record_id in kept for one in sheet if not one.unseen):
        raise RefusedError("empty_group", _("Every record was left out. Keep at least one."))
    lock_custody()
    members = grouped(by).filter(pk__in=[one.record_id for one in sheet])
    versions = dict(members.values_list("pk", "version"))
    # A correction since the page was shown may have taken an unseen member elsewhere.
    close = dict(members.filter(_CLOSE).values_list("pk", "suggested"))
    fresh = [
        one
        for one in sheet
        if versions.get(one.record_id) == one.version
        and (not one.unseen or close.get(one.record_id, 0) in (one.suggested_id, rule.pk))
    ]
    sample = [one for one in fresh if not one.unseen and one.record_id in kept]
    if not sample:
        raise ConflictError("stale_version", _("Someone else has decided meanwhile. Look again."))
    # The sample vouches for the others only if all of it gets this rule now.
    whole = len(sample) == sum(not one.unseen for one in sheet) and not correction_on_its_way()
    unseen = [one for one in fresh if one.unseen]
    batch = confirm_records(sample + unseen if whole else sample, rule, by=by, reason=reason)
    strangers = [one.record_id for one in fresh if not one.unseen and one.record_id not in kept]
    LeftOut.objects.bulk_create(LeftOut(record_id=pk, rule=rule, batch=batch) for pk in strangers)
    Record.objects.filter(pk__in=strangers).update(group="", suggested_at=None, behind=True)
    outcome = Outcome(batch, 0 if whole else len(unseen), len(sheet) - len(fresh))
    CONFIRMED.record(
        by, batch, rule=rule.code, shown=len(sample), unseen=len(unseen) * whole, left_out=len(strangers)
    )
    return outcome
