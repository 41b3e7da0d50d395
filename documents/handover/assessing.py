"""Assessing whether documents are ready: their own obstacles, then whether they duplicate an earlier one."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db.models import Max, Q, Window
from django.db.models.functions import RowNumber

from core.models import Unit
from documents.handover.keys import keys_of
from documents.handover.marks import FIELD, field_marks, named_values
from documents.handover.models import Standing, State, Verdict
from documents.handover.readiness import Finding, examine
from documents.models import Document

MOST_COMPARED = 20  # Of the documents with one key, the first.


class Holder(NamedTuple):
    """A document in the line of those that share a key. The lowest place is the original."""

    place: int
    pk: uuid.UUID
    unit: str


def assess(ids: Collection[uuid.UUID]) -> dict[uuid.UUID, Finding]:
    """Assess documents as they are now, together with the originals that they were last marked against."""
    stored = Standing.objects.in_bulk(ids)
    originals = {row.original_id for row in stored.values() if row.original_id} - set(ids)
    stored |= Standing.objects.in_bulk(originals)
    documents = Document.with_binned.filter(pk__in=[*ids, *originals]).select_related("template_class")
    findings = {one.document.pk: one for one in examine(list(documents), stored)}
    _give_keys(findings)
    keyed = [finding for finding in findings.values() if finding.key]
    if kept := [one for one in findings.values() if one.state != State.ASIDE]:
        _mark(kept, _line_up(keyed, findings) if keyed else {})
    return findings


def _give_keys(findings: Mapping[uuid.UUID, Finding]) -> None:
    """Set each finding's key. One with values in doubt keeps its old key, or its copy would be exported."""
    settled = [finding for finding in findings.values() if not finding.obstacles]
    fresh = keys_of(settled) if settled else {}
    for pk, finding in findings.items():
        finding.key = "" if finding.state == State.ASIDE else fresh.get(pk, finding.stored.key)
    for finding in findings.values():
        original = findings.get(finding.stored.original_id) if finding.stored.original_id else None
        behind = original and original.obstacles and original.key == finding.stored.key
        if behind and finding.key and not _was_corrected(finding):
            finding.key = finding.stored.key  # A new field or lesson has reached only one of the two.


def _was_corrected(finding: Finding) -> bool:
    old, new = finding.stored.marks, field_marks(finding)
    given = [FIELD + name for name, row in named_values(finding).items() if row.by_person]
    return any(source in old and old[source] != new.get(source) for source in given)


def _line_up(keyed: Sequence[Finding], assessed: Collection[uuid.UUID]) -> dict[str, list[Holder]]:
    """List, by key, the documents that have it, oldest first. A document that takes a new key comes last."""
    rows = Standing.objects.filter(key__in={finding.key for finding in keyed}).annotate(
        rank=Window(RowNumber(), partition_by="key", order_by="place"),
        last=Window(Max("place"), partition_by="key"),
    )
    lines: dict[str, list[Holder]] = defaultdict(list)
    ends: dict[str, int] = defaultdict(int)
    first = rows.filter(rank__lte=MOST_COMPARED).values_list("key", "last", "place", "pk", "document__unit")
    for key, last, place, pk, unit in first:
        ends[key] = last
        if pk not in assessed:
            lines[key].append(Holder(place, pk, unit))
    for finding in sorted(keyed, key=lambda f: (not f.stored.key, f.stored.place, f.document.uploaded_at)):
        finding.place = finding.stored.place
        if finding.key != finding.stored.key:
            finding.place = ends[finding.key] = ends[finding.key] + 1
        lines[finding.key].append(Holder(finding.place, finding.document.pk, finding.document.unit))
    return {key: sorted(line)[:MOST_COMPARED] for key, line in lines.items()}


def _mark(findings: Sequence[Finding], lines: Mapping[str, list[Holder]]) -> None:
    """Mark the findings that are likely duplicates or confirmed copies.

    A document is compared only with those that all its readers may see. One that a person called a copy stays
    one, even when its original is corrected.
    """
    ids = [finding.document.pk for finding in findings]
    verdicts = Verdict.objects.filter(Q(document__in=ids) | Q(other__in=ids))
    copies, apart, cleared = {}, set(), set()
    for one, other, unit, is_copy in verdicts.values_list("document", "other", "other__unit", "is_copy"):
        apart |= {(one, other), (other, one)}
        if is_copy:
            copies[one] = other, unit
        else:
            cleared |= {one, other}
    closed = _closed_units(finding.document.unit for finding in findings) if lines or copies else set()
    for finding in findings:
        pk, unit = finding.document.pk, finding.document.unit
        earlier = [
            holder.pk
            for holder in lines.get(finding.key, ())
            if holder.place < finding.place and (holder.unit == unit or unit not in closed)
        ]
        finding.originals = [other for other in earlier if (pk, other) not in apart]
        finding.answered = pk in copies or (pk in cleared and finding.originals != earlier)
        if pk in copies:
            original, its_unit = copies[pk]
            finding.obstacles["copy"] = []
            finding.originals = [original] if original and (its_unit == unit or unit not in closed) else []
        elif finding.originals and not finding.obstacles:
            finding.obstacles["duplicate"] = []


def _closed_units(names: Iterable[str]) -> set[str]:
    """Of these units, the ones to which some user is confined."""
    return set(Unit.objects.filter(name__in=set(names), users__isnull=False).values_list("name", flat=True))
