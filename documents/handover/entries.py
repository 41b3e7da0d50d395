"""Keeping each profile's account of what is new, what was corrected and what was withdrawn."""

import uuid
from collections.abc import Mapping, Sequence

from documents.handover.marks import Marks, table_source
from documents.handover.models import Entry, Profile, State
from documents.handover.readiness import Finding
from documents.handover.sources import watched_source

Stage = Entry.Stage


def follow_findings(findings: Sequence[Finding], marks: Mapping[uuid.UUID, Marks]) -> None:
    """Bring each profile's entries for these documents in line with their new assessments."""
    profiles = list(Profile.objects.all())
    if not profiles:
        return
    rows = Entry.objects.filter(document__in=[finding.document.pk for finding in findings])
    known = {(entry.profile_id, entry.document_id): entry for entry in rows}
    changed, gone = [], []
    for profile in profiles:
        watched = {watched_source(profile, column["source"]) for column in profile.columns}
        watched |= {table_source(profile.table)} if profile.table else set()
        for finding in findings:
            pk = finding.document.pk
            due = finding.state == State.READY and profile.covers(finding.type_id)
            if (entry := known.get((profile.pk, pk))) is None:
                changed += [Entry(profile=profile, document_id=pk, stage=Stage.NEW)] if due else []
            elif entry.stage == Stage.NEW:
                gone += [] if due else [entry.pk]
            elif (now := _followed(entry, finding, due, marks[pk], watched)) != (entry.stage, entry.marks):
                changed.append(Entry(profile=profile, document_id=pk, stage=now[0], marks=now[1]))
    Entry.objects.filter(pk__in=gone).delete()
    Entry.objects.bulk_create(
        changed,
        update_conflicts=True,
        unique_fields=["document", "profile"],
        update_fields=["stage", "marks"],
    )


def _followed(
    entry: Entry, finding: Finding, due: bool, marks: Marks, watched: set[str]
) -> tuple[str, Marks]:
    """Work out the new stage and marks of an entry that has been exported."""
    if due:
        corrected = any(entry.marks.get(source) != marks.get(source) for source in watched)
        # What the profile leaves out is kept up to date, so that adding a column corrects nothing.
        kept = {source: mark for source, mark in marks.items() if source not in watched}
        kept |= {source: mark for source, mark in entry.marks.items() if source in watched}
        return Stage.CORRECTED if corrected else Stage.SENT, kept
    if entry.stage in (Stage.WITHDRAWN, Stage.NOTED):
        return entry.stage, entry.marks
    passing = finding.state == State.READING
    return Stage.SENT if passing or not entry.exported_at else Stage.WITHDRAWN, entry.marks
