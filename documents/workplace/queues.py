"""The kinds of work in the inbox, in the order in which the desk leads through them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

from core.models import User
from documents.access import documents_for, visible
from documents.bundles.splitting import suspected_bundles
from documents.disputes.describing import visible_conflicts
from documents.disputes.standing import open_conflicts
from documents.fields.desk.queue import queued_documents
from documents.fields.desk.weighing import waiting_lessons
from documents.fields.models import Lesson
from documents.listing import Tally, tally
from documents.models import UNSURE, Status
from documents.reading import Problem

_LOCKED = Problem.PASSWORD_NEEDED.value


@dataclass(frozen=True)
class Queue:
    key: str
    label: str | Promise
    asks: str | Promise  # What a person is to do with one item.
    sentence: Any  # How many wait; a lazy plural.
    rows: Callable[[User], QuerySet[Any]]
    route: str = "document"  # Where one item is settled.
    arguments: tuple[str, ...] = ("pk",)  # That route's, as a row's columns.
    since: str = "uploaded_at"
    loop: str = ""  # The route that hands out one item after another, if there is one.

    def oldest(self, user: User) -> QuerySet[Any, tuple[Any, ...]]:
        """For each item, since when it has waited and its route's arguments."""
        return self.rows(user).order_by(self.since, "pk").values_list(self.since, *self.arguments)


@dataclass(frozen=True)
class Waiting:
    queue: Queue
    count: Tally

    @property
    def sentence(self) -> str:
        return self.queue.sentence % {"number": self.count.number, "shown": self.count}


QUEUES = (
    Queue(
        "conflicts",
        _("Conflicts"),
        _("Say which template is right"),
        ngettext_lazy(
            "%(shown)s correction contradicts an example",
            "%(shown)s corrections contradict examples",
            "number",
        ),
        lambda user: visible_conflicts(user, open_conflicts()),
        route="conflict",
        since="created_at",
    ),
    Queue(
        "templates",
        _("Templates"),
        _("Choose the template"),
        ngettext_lazy("%(shown)s document needs a template", "%(shown)s documents need a template", "number"),
        lambda user: documents_for(user).filter(status__in=UNSURE),
        loop="review",
    ),
    Queue(
        "values",
        _("Values"),
        _("Check the values"),
        ngettext_lazy(
            "%(shown)s document has values to review", "%(shown)s documents have values to review", "number"
        ),
        queued_documents,
        loop="values-next",
    ),
    Queue(
        "lessons",
        _("Lessons"),
        _("Say whether a correction applies to other documents"),
        ngettext_lazy(
            "%(shown)s lesson waits for confirmation", "%(shown)s lessons wait for confirmation", "number"
        ),
        lambda user: waiting_lessons(user).exclude(state=Lesson.State.WEIGHING),
        route="lesson",
        arguments=("document", "pk"),
        since="created_at",
    ),
    Queue(
        "bundles",
        _("To split"),
        _("Split it, or say that it is one document"),
        ngettext_lazy(
            "%(shown)s file seems to hold several documents",
            "%(shown)s files seem to hold several documents",
            "number",
        ),
        lambda user: visible(user, suspected_bundles()),
        route="bundle-split",
    ),
    Queue(
        "locked",
        _("Locked"),
        _("Type the password"),
        ngettext_lazy("%(shown)s file needs a password", "%(shown)s files need a password", "number"),
        lambda user: documents_for(user).filter(reason=_LOCKED),
    ),
    Queue(
        "unreadable",
        _("Unreadable files"),
        _("Get another copy, or choose the template by hand"),
        ngettext_lazy("%(shown)s file cannot be read", "%(shown)s files cannot be read", "number"),
        lambda user: documents_for(user).filter(status=Status.UNREADABLE).exclude(reason=_LOCKED),
    ),
)


def count_queues(user: User) -> list[Waiting]:
    return [Waiting(queue, tally(queue.rows(user))) for queue in QUEUES if user.reviews_templates]


def total(counted: list[Waiting]) -> Tally:
    return Tally(sum(waiting.count.number for waiting in counted))


def start_of(queue: Queue, user: User) -> str:
    """The address at which work on the queue begins."""
    if queue.loop:
        return reverse(queue.loop)
    first = queue.oldest(user).first()
    return reverse(queue.route, args=first[1:]) if first else reverse("inbox")
