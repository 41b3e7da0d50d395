"""Exporting what is new, and the history from which an export is repeated."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.exports import Style
from core.models import User
from documents.access import visible
from documents.handover.keeping import catch_up, lock_handover, refresh
from documents.handover.listing import ready_documents
from documents.handover.models import Entry, Export, Handed, Profile, Standing
from documents.handover.profiles import current
from documents.handover.readiness import Finding
from documents.handover.rows import Rows, export_response, grids_for
from documents.handover.sources import field_sources, grown_columns
from documents.listing import Tally, tally
from documents.readers.models import Act
from documents.readers.recording import record_read

EXPORTED = Action("new_documents_exported", _("Exported what was new"))
FETCHED = Action("export_downloaded", _("Downloaded an export"))
NOTED = Action("withdrawal_noted", _("Dealt with a document that was withdrawn after its export"))

MOST_DOCUMENTS = 1000
MOST_ROWS = 20_000  # The first document always fits.


class Outcome(NamedTuple):
    export: Export | None  # None if nothing was new.
    remaining: int


def due_entries(user: User) -> QuerySet[Entry]:
    return visible(user, Entry.objects).filter(stage__in=Entry.DUE, document__binned_at=None)


def new_to_export(user: User) -> Tally:
    """Count the user's documents that wait to be exported. Until there is a profile, all ready ones do."""
    if Profile.objects.exists():
        return tally(due_entries(user).values("document").distinct())
    return tally(ready_documents(user))


@transaction.atomic
def export_new(profile: Profile, *, by: User) -> Outcome:
    """Export the user's documents that are ready, and are new to the profile or corrected since.

    Each is assessed again while its row is locked. The rows are stored in the same transaction, so an answer
    that is lost on its way loses nothing.
    """
    lock_handover()
    catch_up()
    profile = current(profile)
    due = due_entries(by).filter(profile=profile)
    first = list(
        due.order_by("document__uploaded_at", "pk").values_list("document", flat=True)[:MOST_DOCUMENTS]
    )
    findings = {finding.document.pk: finding for finding in refresh(first)}
    stages = dict(due.filter(document__in=first).values_list("document", "stage"))
    going = _fitting(profile, [findings[pk] for pk in first if pk in findings and pk in stages])
    if not going:
        return Outcome(None, due.count())

    export = _open_export(profile, by)
    rows = Rows(profile, going)
    Handed.objects.bulk_create(
        Handed(
            export=export,
            document=finding.document,
            corrected=stages[finding.document.pk] == Entry.Stage.CORRECTED,
            rows=rows.of(finding, stages[finding.document.pk]),
        )
        for finding in going
    )
    marks = Subquery(Standing.objects.filter(pk=OuterRef("document")).values("marks"))
    sent = profile.entries.filter(document__in=[finding.document.pk for finding in going])
    sent.update(stage=Entry.Stage.SENT, marks=marks, exported_at=export.created_at)
    EXPORTED.record(by, export=str(export.pk), profile=profile.pk, documents=len(going))
    return Outcome(export, due.count())


def _fitting(profile: Profile, findings: Sequence[Finding]) -> Sequence[Finding]:
    sizes = {grid.document_id: grid.row_count for grid in grids_for(profile, findings)}
    totals = accumulate(sizes.get(finding.document.pk) or 1 for finding in findings)
    return findings[: max(1, sum(total <= MOST_ROWS for total in totals))]


def _open_export(profile: Profile, by: User) -> Export:
    if (columns := grown_columns(profile, field_sources(profile))) != profile.columns:
        profile.columns = columns
        profile.save(update_fields=["columns"])
    style = Style(profile.separator, profile.decimal, profile.encoding, profile.dates, profile.quoted)
    header = [column["title"] for column in columns]
    return Export.objects.create(
        profile=profile, name=profile.name, header=header, format=profile.format, style=style._asdict(), by=by
    )


@transaction.atomic
def note_withdrawal(entry: Entry, *, by: User) -> None:
    """Take an entry off the list of withdrawn documents, once a person has dealt with it."""
    lock_handover()
    if Entry.objects.filter(pk=entry.pk, stage=Entry.Stage.WITHDRAWN).update(stage=Entry.Stage.NOTED):
        NOTED.record(by, entry.document_id, profile=entry.profile_id)


def exports_for(user: User) -> QuerySet[Export]:
    """The exports that a user may see, newest first: for a confined user, those with a document of theirs."""
    theirs = Exists(visible(user, Handed.objects).filter(export=OuterRef("pk")))
    exports = Export.objects.filter(theirs) if user.is_confined else Export.objects.all()
    return exports.select_related("by").order_by("-created_at", "-pk")


def with_sizes(exports: Sequence[Export], user: User) -> list[dict[str, Any]]:
    """Each export, with how many of its documents the user would get now."""
    rows = visible(user, Handed.objects).filter(export__in=exports).values("export")
    counted = rows.annotate(documents=Count("pk"), corrections=Count("pk", filter=Q(corrected=True)))
    sizes = {row["export"]: row for row in counted}
    return [{"documents": 0, "corrections": 0, **sizes.get(one.pk, {}), "export": one} for one in exports]


def download(request: HttpRequest, export: Export, user: User) -> HttpResponseBase:
    """Answer with an export's file, less the documents that have been erased or that the user may not see."""
    handed = visible(user, export.handed)
    response = export_response(export, handed)
    if request.method != "HEAD":
        record_read(request, list(handed.values_list("document", flat=True)), Act.EXPORTED)
        with transaction.atomic():
            Export.objects.filter(pk=export.pk, by=user).update(fetched=True)
            FETCHED.record(user, export=str(export.pk))
    return response
