"""Writing and reading the history of each record's protection."""

from django.db.models import F, QuerySet

from core.inserting import insert_from
from core.models import User
from documents.access import visible
from documents.models import Document
from documents.retention.custody.sharing import of_own_units
from documents.retention.protection.models import Act, Change

PLUS = " + "  # Between the numbers or issuers of a joined dossier.


def note(
    documents: QuerySet[Document],
    act: Act,
    *,
    before: object = None,
    after: object = None,
    cause: str = "",
    reason: str = "",
    by: User | None = None,
) -> int:
    """Add a line to each document's history, and return their number. Call under `lock_custody`."""
    words = {"before": str(before or ""), "after": str(after or ""), "reason": reason}
    return insert_from(Change, documents, document=F("pk"), act=act, cause=cause, by=by and by.pk, **words)


def changes_of(document: Document, viewer: User | None) -> QuerySet[Change]:
    return visible(viewer, Change.objects).filter(document=document).select_related("by")


def as_read_by(viewer: User | None, changes: list[Change]) -> list[Change]:
    """Blank the lines about joined dossiers for a confined viewer, as they may name another unit's numbers.

    Lines written by someone of the viewer's units stay.
    """
    joint = [one for one in changes if one.act == Act.DOSSIER and PLUS in one.before + one.after]
    if joint and viewer and viewer.is_confined:
        colleagues = set(of_own_units(viewer, User.objects.all()).values_list("pk", flat=True))
        for change in joint:
            if change.by_id not in colleagues:
                change.before = change.after = change.reason = ""
    return changes
