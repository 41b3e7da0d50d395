"""Checking afresh whether each of a batch's records may still be eliminated, and why not."""

import uuid
from collections.abc import Collection, Sequence
from copy import copy
from typing import Any

from django.db.models import Count, QuerySet

from core.models import User
from documents.access import visible
from documents.hooks import Way
from documents.retention.custody.doubts import doubts_about
from documents.retention.custody.holds import held_among
from documents.retention.custody.matching import searches
from documents.retention.custody.messages import kept_for_their_messages
from documents.retention.custody.models import Custody
from documents.retention.custody.scheduling import chunks, documents_of, terms_of, with_dossiers
from documents.retention.custody.splits import kept_for_their_pages
from documents.retention.disposal.models import Batch, Item, Line, Spared
from documents.retention.dossiers.mixed import in_mixed_dossier
from documents.retention.models import TERMS, Record, Rule
from documents.retention.protection.questions import undecided


def facts_of(rule: Rule) -> dict[str, Any]:
    """A rule's terms and notes, as an approver sees them.

    A heading's note binds the rules below it, so those notes come too, top first.
    """
    notes: list[list[str]] = []
    above: Rule | None = rule
    while above:
        if above.notes.strip():
            notes.insert(0, [above.code, above.notes])
        above = above.parent
    return {"terms": {name: getattr(rule, name) for name in TERMS}, "notes": notes}


def due_by_override(ids: Collection[uuid.UUID]) -> dict[uuid.UUID, list[Custody]]:
    """Records that would not be due but for an override, with their own or their dossier's overrides."""
    found: dict[uuid.UUID, list[Custody]] = {}
    for chunk in chunks(ids):
        overrides = Custody.objects.filter(document__in=with_dossiers(chunk), override_until__isnull=False)
        stand_ins = {}
        by_group: dict[object, list[Custody]] = {}
        for custody in overrides.select_related("override_rule", "override_by").order_by("pk"):
            if rule := custody.override_rule:
                stand_ins[rule.pk] = copy(rule)
                stand_ins[rule.pk].pk = 0  # Under another rule, an override shortens nothing.
                by_group.setdefault(custody.dossier or custody.pk, []).append(custody)
        if stand_ins:
            actual, plain = terms_of(chunk), terms_of(chunk, stand_ins)
            for pk, dossier in Custody.objects.filter(pk__in=chunk).values_list("pk", "dossier"):
                if pk in actual and pk in plain and actual[pk].is_due and not plain[pk].is_due:
                    found[pk] = by_group.get(dossier or pk, [])
    return found


def why_spared(batch: Batch, items: Sequence[Item]) -> dict[uuid.UUID, Spared]:
    """For each item that may not be eliminated, the reason that the batch's page and certificate give.

    The reasons of `reasons_to_spare` come first, then whatever else a record waits for.
    """
    found = reasons_to_spare(batch, items)
    rest = [item.document_id for item in items if item.document_id not in found]
    waiting = dict.fromkeys(doubts_about(rest, Way.DISPOSAL, searches()), Spared.UNSEARCHED)
    waiting |= dict.fromkeys(kept_for_their_pages(rest), Spared.PAGES)
    waiting |= dict.fromkeys(kept_for_their_messages(rest), Spared.HOLD)
    for chunk in chunks(rest):
        asked = documents_of(chunk).filter(undecided() | in_mixed_dossier())
        waiting |= dict.fromkeys(asked.values_list("pk", flat=True), Spared.QUESTION)
    return waiting | found


def reasons_to_spare(batch: Batch, items: Sequence[Item]) -> dict[uuid.UUID, Spared]:
    """For each item whose own rule, term or hold now keeps it, the reason."""
    ids = [item.document_id for item in items]
    lines = batch.lines.select_related("rule").in_bulk()
    rules = {
        pk: rule
        for chunk in chunks(ids)
        for pk, rule in Record.objects.filter(pk__in=chunk).values_list("pk", "rule")
    }
    held, terms = held_among(ids), terms_of(ids)
    approved = batch.approved_at is not None
    changed = {pk for pk, line in lines.items() if approved and _changed_since_approval(line)}
    overridden = due_by_override(ids) if approved else {}
    found = {}
    for item in items:
        pk, rule_id = item.document_id, lines[item.line_id].rule_id
        if pk not in terms:
            found[pk] = Spared.ERASED
        elif pk in held:
            found[pk] = Spared.HOLD
        elif rule_id is None or rules.get(pk) != rule_id:
            found[pk] = Spared.RULE
        elif item.line_id in changed:
            found[pk] = Spared.TERMS
        elif not terms[pk].is_due:
            found[pk] = Spared.NOT_DUE
        elif pk in overridden and not item.by_override:
            found[pk] = Spared.OVERRIDE
    return found


def _changed_since_approval(line: Line) -> bool:
    """Whether the line's rule has other terms or notes than the approver saw.

    An approval that did not record `suspended_by_holds` is compared without it: due dates show its effect.
    """
    if line.rule is None or line.approved is None:
        return line.rule is not None
    facts = facts_of(line.rule)
    return facts != line.approved | {"terms": facts["terms"] | line.approved["terms"]}


def split_dossiers(batch: Batch, viewer: User | None = None) -> QuerySet[Custody, tuple[str, int]]:
    """The dossiers that have records both in the batch and outside it, with how many are outside."""
    inside = batch.listed().values("document_id")
    dossiers = Custody.objects.filter(pk__in=inside).exclude(dossier="").values("dossier")
    outside = Custody.objects.filter(dossier__in=dossiers, document__binned_at=None).exclude(pk__in=inside)
    return visible(viewer, outside).values_list("dossier").annotate(Count("pk")).order_by("dossier")


def objected_before(batch: Batch) -> set[uuid.UUID]:
    """The ids of the batch's records that were taken out of an earlier batch after an objection."""
    earlier = Item.objects.filter(
        spared=Spared.OBJECTION, document_id__in=batch.listed().values("document_id")
    )
    return set(earlier.values_list("document_id", flat=True))
