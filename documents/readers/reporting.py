"""The record of reads for administrators: with names in place of ids, counted by user, and exported."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, Max, Q, QuerySet
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.cursors import every_row
from core.errors import TooLargeError
from core.exports import table_response
from core.models import ApiToken, User
from documents.access import visible
from documents.models import Document
from documents.readers.models import ON_A_PAGE, Act, Read

EXPORTED = Action("reads_exported", gettext_lazy("Exported the record of reads"))
MOST_EXPORTED = 500_000
BATCH = 500


class Line(NamedTuple):
    at: datetime
    user: str
    act: str
    channel: str
    document_id: UUID
    filename: str | None  # None: the document has been erased or eliminated.
    unit: str | None


def described(reads: Iterable[Read], viewer: User) -> Iterator[Line]:
    users = dict(User.objects.values_list("pk", "username"))
    channels = {t.pk: f"API: {t.label} {t}" if t.label else f"API: {t}" for t in ApiToken.objects.all()}
    channels[ON_A_PAGE] = _("Browser")
    acts, rest = {act.value: str(act.label) for act in Act}, iter(reads)
    while batch := list(islice(rest, BATCH)):
        documents = visible(viewer, Document.with_binned).filter(pk__in={read.document_id for read in batch})
        names = {pk: (name, unit) for pk, name, unit in documents.values_list("pk", "filename", "unit")}
        for read in batch:
            user, channel = users.get(read.user_id, str(read.user_id)), channels.get(read.token_id, "API")
            name, unit = names.get(read.document_id, (None, None))
            yield Line(read.at, user, acts.get(read.act, read.act), channel, read.document_id, name, unit)


def by_user(reads: QuerySet[Read]) -> QuerySet[Any, Any]:
    """Count each user's documents: all that they read, and those that they took in a table or as a file."""

    def documents(**only: Act) -> Count:
        return Count("document_id", distinct=True, filter=Q(**only))

    figures = {"exported": documents(act=Act.EXPORTED), "downloaded": documents(act=Act.DOWNLOADED)}
    users = reads.values("user", "user__username").annotate(documents=documents(), last=Max("at"), **figures)
    return users.order_by("-documents", "user__username")


def export_reads(reads: QuerySet[Read], *, by: User) -> HttpResponseBase:
    if (count := reads.count()) > MOST_EXPORTED:
        message = _("An export takes at most %(limit)s reads. Choose fewer days.")
        raise TooLargeError(
            "too_many", message % {"limit": number_format(MOST_EXPORTED, force_grouping=True)}
        )
    header = [_("When"), _("Who"), _("Action"), _("Channel"), _("Id"), _("File"), _("Unit")]
    lines = described(every_row(reads.filter(at__lte=timezone.now()), ["at", "pk"]), by)
    response = table_response(f"triagem-reads-{timezone.localdate()}", header, lines, "csv")
    EXPORTED.record(by, records=count)
    return response
