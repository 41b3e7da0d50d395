"""Entries as a spreadsheet whose hashes anyone can check without Triagem."""

from django.db.models import Max, QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.auditing.hashes import content
from core.auditing.linking import link_entries
from core.auditing.wording import NOBODY, action_label, readable_details
from core.cursors import every_row
from core.exports import table_response
from core.models import AuditEntry, User

EXPORTED = Action("audit_exported", gettext_lazy("Exported the audit log"))


def export_entries(
    entries: QuerySet[AuditEntry], format: str, by: User | None, *, whole: bool = True
) -> StreamingHttpResponse:
    """Give the entries as a download, oldest first.

    The export is recorded before it is written, so a whole log ends with its own export.
    """
    EXPORTED.record(by, format=format)
    link_entries()
    last = AuditEntry.objects.aggregate(last=Max("sequence"))["last"] or 0
    linked = entries.filter(sequence__lte=last).select_related("actor")
    header = [_("Number"), _("When"), _("Who"), _("Action"), _("Subject"), _("Details")]
    header += [_("Row id"), _("Hashed content"), _("Previous hash"), _("Hash")]
    rows = map(_row, every_row(linked, ["sequence", "id"]))
    return table_response(f"audit-{timezone.localdate()}", header, rows, format, whole=whole)


def _row(entry: AuditEntry) -> list[object]:
    details = " · ".join(f"{name}: {value}" for name, value in readable_details(entry))
    shown = [entry.sequence, entry.at, entry.actor or NOBODY, action_label(entry), entry.subject, details]
    return [*shown, entry.pk, content(entry), entry.previous, entry.hash]
