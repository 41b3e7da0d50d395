"""Entries as a spreadsheet whose hashes anyone can check without Triagem."""

from typing import cast

from django.db.models import QuerySet
from django.http import FileResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.auditing.hashes import content
from core.auditing.linking import link_entries
from core.auditing.wording import NOBODY, action_label, readable_details
from core.errors import TooLargeError
from core.exports import table_response
from core.models import AuditEntry, User

EXPORTED = Action("audit_exported", gettext_lazy("Exported the audit log"))
MOST_XLSX_ENTRIES = 1_000_000  # A sheet has 1,048,576 rows.


def export_entries(entries: QuerySet[AuditEntry], format: str, by: User | None) -> FileResponse:
    """Oldest first. The export is recorded before it is written, so a whole log ends with its own export."""
    if format == "xlsx" and entries.count() > MOST_XLSX_ENTRIES:
        raise TooLargeError("too_many_entries", _("So many entries do not fit in XLSX. Export them as CSV."))
    EXPORTED.record(by, format=format)
    link_entries()
    linked = entries.exclude(sequence=None).select_related("actor").order_by("sequence", "id")
    header = [_("Number"), _("When"), _("Who"), _("Action"), _("Subject"), _("Details")]
    header += [_("Row id"), _("Hashed content"), _("Previous hash"), _("Hash")]
    rows = map(_row, linked.iterator(chunk_size=500))
    return cast(FileResponse, table_response(f"audit-{timezone.localdate()}", header, rows, format))


def _row(entry: AuditEntry) -> list[object]:
    details = " · ".join(f"{name}: {value}" for name, value in readable_details(entry))
    shown = [entry.sequence, entry.at, entry.actor or NOBODY, action_label(entry), entry.subject, details]
    return [*shown, entry.pk, content(entry), entry.previous, entry.hash]
