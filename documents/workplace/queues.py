"""The kinds of work in the inbox, in the order in which the desk leads through them."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery, UUIDField
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.timesince import timesince
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

from core.models import User
from documents.access import visible
from documents.bundles.splitting import suspected_bundles
from documents.disputes.describing import visible_conflicts
from documents.disputes.models import Conflict, Party
from documents.disputes.standing import open_conflicts
from documents.fields.desk.queue import queued_documents
from documents.fields.desk.weighing import waiting_lessons
from documents.fields.models import Lesson
from documents.handover.listing import likely_duplicates
from documents.listing import COUNT_UP_TO, Tally, tally
from documents.mail.attention import messages_to_check
from documents.supervision.backlog import NEEDS_COPY, NEEDS_PASSWORD, NEEDS_TEMPLATE


@dataclass(frozen=True)
class Queue:
    key: str
    label: str | Promise
    asks: str | Promise  # What a person is to do with one item.
    sentence: Any  # How many wait; a lazy plural.
    rows: Callable[[User], QuerySet[Any]]
    route: str = "document"  # Where one item is settled.
    arguments: tuple[str, ...] = ("pk",)  # That route's, as columns of a row.
    document: str = "pk"  # The column of the document to show.
    since: str = "uploaded_at"
    why: str | Promise = ""  # Without it, the document's own message explains.
    loop: str = ""  # The route that hands out one item after another, if there is one.

    def oldest(self, user: User) -> list["Item"]:
        rows = self.rows(user).order_by(self.since, "pk")[: COUNT_UP_TO + 1]
        return [
            Item(self, since, document, arguments)
            for since, document, *arguments in rows.values_list(self.since, self.document, *self.arguments)
        ]


@dataclass(frozen=True)
class Item:
    """One thing that is asked. A document may be asked about in several queues."""

    queue: Queue
    since: datetime
    document: uuid.UUID
    arguments: list[object]

    @property
    def address(self) -> str:
        return reverse(self.queue.route, args=self.arguments)

    @property
    def age(self) -> str:
        return timesince(self.since, depth=1)


@dataclass(frozen=True)
class Waiting:
    queue: Queue
    count: Tally

    @property
    def sentence(self) -> str:
        return self.queue.sentence % {"number": self.count.number, "shown": self.count}


def _conflicts(user: User) -> QuerySet[Conflict]:
    corrections = Party.objects.filter(conflict=OuterRef("pk"), role=Party.Role.CORRECTION)
    first = corrections.filter(document__binned_at=None).order_by("pk").values("document")[:1]
    return visible_conflicts(user, open_conflicts()).annotate(corrected=Subquery(first, UUIDField()))


QUEUES = (
    Queue(
        "conflicts",
        _("Conflicts to settle"),
        _("Say which template is right"),
        ngettext_lazy(
            "%(shown)s correction contradicts an example",
            "%(shown)s corrections contradict examples",
            "number",
        ),
        _conflicts,
        why=_("A correction contradicts an example"),
        route="conflict",
        document="corrected",
        since="created_at",
    ),
    Queue(
        "templates",
        _("Templates to choose"),
        _("Choose the template"),
        ngettext_lazy("%(shown)s document needs a template", "%(shown)s documents need a template", "number"),
        NEEDS_TEMPLATE.documents,
        loop="review",
    ),
    Queue(
        "values",
        _("Values to review"),
        _("Check the values"),
        ngettext_lazy(
            "%(shown)s document has values to review", "%(shown)s documents have values to review", "number"
        ),
        queued_documents,
        loop="values-next",
    ),
    Queue(
        "lessons",
        _("Lessons to confirm"),
        _("Say whether a correction applies to other documents"),
        ngettext_lazy(
            "%(shown)s lesson waits for confirmation", "%(shown)s lessons wait for confirmation", "number"
        ),
        lambda user: waiting_lessons(user).exclude(state=Lesson.State.WEIGHING),
        why=_("A lesson that changes other documents"),
        route="lesson",
        arguments=("document", "pk"),
        document="document",
        since="created_at",
    ),
    Queue(
        "bundles",
        _("Files to split"),
        _("Split it, or say that it is one document"),
        ngettext_lazy(
            "%(shown)s file seems to hold several documents",
            "%(shown)s files seem to hold several documents",
            "number",
        ),
        lambda user: visible(user, suspected_bundles()),
        why=_("It seems to hold several documents."),
        route="bundle-split",
    ),
    Queue(
        "duplicates",
        _("Likely duplicates"),
        _("Say whether it is a copy"),
        ngettext_lazy(
            "%(shown)s document is a likely duplicate", "%(shown)s documents are likely duplicates", "number"
        ),
        likely_duplicates,
        why=_("Another document has the same issuer, type and key values."),
        route="duplicate",
    ),
    Queue(
        "messages",
        _("Messages to look at"),
        _("See what was not taken from the message"),
        ngettext_lazy(
            "%(shown)s message has attachments that were not taken",
            "%(shown)s messages have attachments that were not taken",
            "number",
        ),
        messages_to_check,
        why=_("A document may lie unread in it."),
    ),
    Queue(
        "locked",
        _("Locked files"),
        _("Type the password"),
        ngettext_lazy("%(shown)s file needs a password", "%(shown)s files need a password", "number"),
        NEEDS_PASSWORD.documents,
    ),
    Queue(
        "unreadable",
        _("Unreadable files"),
        _("Get another copy, or choose the template by hand"),
        ngettext_lazy("%(shown)s file cannot be read", "%(shown)s files cannot be read", "number"),
        NEEDS_COPY.documents,
    ),
)


def count_queues(user: User) -> list[Waiting]:
    return [Waiting(queue, tally(queue.rows(user))) for queue in QUEUES if user.reviews_templates]


def total(counted: Iterable[Waiting]) -> Tally:
    return Tally(sum(waiting.count.number for waiting in counted))
