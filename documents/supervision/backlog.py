"""The kinds of work that wait for staff, for Supervision, the inbox and the list's `mark` filter."""

from collections.abc import Callable
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from core.models import User
from documents.access import documents_for
from documents.bundles.splitting import suspected_bundles
from documents.fields.desk.queue import queued_documents
from documents.handover.listing import MARKS
from documents.listing import LOCKED, Mark, fitting_filters
from documents.models import UNSURE, Document, Status


class Work(NamedTuple):
    code: str
    heading: str | Promise
    label: str | Promise
    fitting: Callable[[], Q]

    def documents(self, user: User) -> QuerySet[Document]:
        return documents_for(user).filter(self.fitting())


NEEDS_TEMPLATE = Work("needs_template", _("Templates"), _("Needs a template"), lambda: Q(status__in=UNSURE))
NEEDS_PASSWORD = Work(
    "needs_password", _("Locked"), _("Needs a password"), lambda: fitting_filters({"status": LOCKED})
)
NEEDS_COPY = Work(
    "needs_copy",
    pgettext_lazy("files", "Unreadable"),
    _("Cannot be read"),
    lambda: Q(status=Status.UNREADABLE) & ~NEEDS_PASSWORD.fitting(),
)
WORK = (
    NEEDS_TEMPLATE,
    Work("needs_values", _("Values"), _("Has values to review"), lambda: Q(pk__in=queued_documents(None))),
    Work(
        "needs_split",
        _("To split"),
        _("Seems to hold several documents"),
        lambda: Q(pk__in=suspected_bundles()),
    ),
    NEEDS_PASSWORD,
    NEEDS_COPY,
    Work("duplicate", _("Likely duplicates"), _("Likely duplicate"), MARKS["duplicate"].fitting),
)
FILTERS = {work.code: Mark(work.label, "", work.fitting) for work in WORK if work.code not in MARKS}
